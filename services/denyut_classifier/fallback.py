"""The model of a process that runs for months: it is measured, and the shipped SVM backs it up."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

from denyut import metrics
from denyut.errors import InputError
from denyut.messages import CleanArticle, Judgement
from denyut_classifier.stage import Model, load_model

log = logging.getLogger(__name__)

_RETRY_EVERY_S = 60


class ModelWithFallback:
    """A model that is damaged is tried again every minute. One that is not there is a typo."""

    def __init__(self, chosen: str) -> None:
        self._chosen = chosen
        self._retry_at: float | None = None
        self._model = self._load()

    @property
    def name(self) -> str:
        return self._model.name

    def judge(self, articles: Sequence[CleanArticle]) -> list[Judgement]:
        if self._retry_at is not None and time.monotonic() >= self._retry_at:
            self._model = self._load()
        judgements = self._model.judge(articles)
        if self._retry_at is not None:
            metrics.FALLBACKS.inc(len(articles))
        return judgements

    def _load(self) -> Model:
        try:
            model = load_model(self._chosen)
            self._retry_at = None
        except InputError as error:
            if self._retry_at is None and not Path(self._chosen).is_file():
                raise
            model = load_model("svm")
            log.error(
                "%s. The shipped SVM judges until it loads; then run `denyut reclassify`.", error
            )
            self._retry_at = time.monotonic() + _RETRY_EVERY_S
        metrics.MODEL.clear()
        metrics.MODEL.labels(model.name).set(1)
        return model
