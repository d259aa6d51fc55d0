"""The chosen model, with the shipped SVM standing by."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from denyut import metrics
from denyut.identity import FALLBACK
from denyut.messages import ClassifiedArticle, CleanArticle, Judgement
from denyut_classifier.stage import (
    SHIPPED_SVM,
    Model,
    is_transformer,
    judge_again,
    load_model,
    locate,
)
from denyut_classifier.svm.model import SvmModel

log = logging.getLogger(__name__)

MEND_EVERY_S = 10
"""How often a long-running process looks for articles that were judged in fallback."""

_FIRST_RETRY_S, _LONGEST_RETRY_S = 2.0, 300.0


class ModelWithFallback:
    """A model that fails is loaded afresh, less and less often. A missing one is a typo."""

    def __init__(self, chosen: str, *, unattended: bool = False) -> None:
        """A user's SVM fails only if its file is damaged, which a person at hand should be told."""
        self.beyond_mending: set[str] = set()
        """The ids of articles that the model fails on, though it works on others."""
        self._chosen = chosen
        self._has_stand_in = locate(chosen) != SHIPPED_SVM if unattended else is_transformer(chosen)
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
            except Exception as error:  # Whatever it was, the articles must still be judged.
                self._give_way(error)
            else:
                self._wait_s = _FIRST_RETRY_S
                return judgements
        judgements = _stand_in().judge(articles)
        metrics.FALLBACKS.inc(len(articles))
        return judgements

    def mend(self, articles: Sequence[ClassifiedArticle]) -> list[ClassifiedArticle] | None:
        """The chosen model's versions of what the SVM stood in for. None if it is not working."""
        if not (model := self._working_model()):
            return None
        try:
            return self._mend([one for one in articles if one.id not in self.beyond_mending], model)
        except Exception as error:
            self._give_way(error)
            return None

    def _mend(self, articles: Sequence[ClassifiedArticle], model: Model) -> list[ClassifiedArticle]:
        """By halves, so that one article that breaks the model does not hold up the rest."""
        try:
            return judge_again(articles, model, None)
        except Exception:
            plain = articles[0].model_copy(update={"title": "Panen naik", "text": ""})
            model.judge([plain])  # If this fails too, the fault is the model's.
        if half := len(articles) // 2:
            return self._mend(articles[:half], model) + self._mend(articles[half:], model)
        log.warning("The model fails on %s, so the SVM's judgement stays", articles[0].id)
        self.beyond_mending.add(articles[0].id)
        return []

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
