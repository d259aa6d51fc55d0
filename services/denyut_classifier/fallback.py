"""The chosen model, with the shipped SVM standing by."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from denyut import metrics
from denyut.identity import FALLBACK
from denyut.messages import CleanArticle, Judgement
from denyut_classifier.stage import SHIPPED_SVM, Model, load_model, locate
from denyut_classifier.svm.model import SvmModel

log = logging.getLogger(__name__)

MEND_EVERY_S = 10
"""How often a long-running process looks for articles that were judged in fallback."""

_FIRST_RETRY_S, _LONGEST_RETRY_S = 2.0, 300.0


class ModelWithFallback:
    """A model that fails is loaded afresh, less and less often. A missing one is a typo."""

    def __init__(self, chosen: str) -> None:
        self._chosen = chosen
        self._has_stand_in = locate(chosen) != SHIPPED_SVM
        self._model: Model | None = None
        self._retry_at, self._wait_s = 0.0, _FIRST_RETRY_S
        self._turn = threading.Lock()
        self._working_model()

    @property
    def name(self) -> str:
        return (self._model or _stand_in()).name

    def is_working(self) -> bool:
        return self._working_model() is not None

    def judge(self, articles: Sequence[CleanArticle]) -> list[Judgement]:
        if model := self._working_model():
            try:
                judgements = model.judge(articles)
            except Exception as error:  # onnxruntime's errors share no narrower class.
                self._give_way(error)
            else:
                self._wait_s = _FIRST_RETRY_S
                return judgements
        judgements = _stand_in().judge(articles)
        metrics.FALLBACKS.inc(len(articles))
        return judgements

    def _working_model(self) -> Model | None:
        with self._turn:
            if self._model is None and time.monotonic() >= self._retry_at:
                try:
                    self._model = load_model(self._chosen)
                except Exception as error:
                    self._give_way(error)
                else:
                    if self._retry_at:
                        log.info("%s is loaded, and takes over from the SVM", self.name)
                    self._show()
            return self._model

    def _give_way(self, error: Exception) -> None:
        if not self._has_stand_in:
            raise error
        self._model, self._retry_at = None, time.monotonic() + self._wait_s
        self._wait_s = min(2 * self._wait_s, _LONGEST_RETRY_S)
        cause = str(error).partition("\n")[0] or type(error).__name__
        log.error("The model failed, so the shipped SVM stands in for now: %s", cause)
        self._show()

    def _show(self) -> None:
        metrics.MODEL.clear()
        metrics.MODEL.labels(self.name).set(1)


@cache
def _stand_in() -> Model:
    svm = SvmModel.load(SHIPPED_SVM)
    return replace(svm, name=svm.name.replace("svm", FALLBACK, 1))
