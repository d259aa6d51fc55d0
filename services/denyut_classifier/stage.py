"""The classifier's stage function, and the choice of model."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Protocol

from denyut.errors import InputError
from denyut.messages import ClassifiedArticle, CleanArticle, Judgement
from denyut_classifier.svm import SvmModel

SHIPPED_SVM = Path(__file__).parent / "models" / "svm.npz"


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def judge(self, articles: Sequence[CleanArticle]) -> list[Judgement]: ...


def classify(batch: Sequence[CleanArticle], model: Model) -> list[ClassifiedArticle]:
    """Articles that are set aside are judged too, so that users can see what they held."""
    return [
        ClassifiedArticle.model_validate({**vars(article), **vars(judgement)})
        for article, judgement in zip(batch, model.judge(batch), strict=True)
    ]


def judge_again(
    articles: Sequence[ClassifiedArticle], model: Model, now: datetime
) -> list[ClassifiedArticle]:
    """New versions of those that another model judged. They win even if `model` is the older."""
    stale = (article for article in articles if article.model != model.name)
    return classify([one.model_copy(update={"reclassified_at": now}) for one in stale], model)


def load_model(name: str) -> Model:
    """`svm` for the shipped model, or the path of one that `denyut train` made."""
    if name == "svm":
        return SvmModel.load(SHIPPED_SVM)
    if not Path(name).is_file():
        raise InputError(f"no model {name!r}: name 'svm', or a file that `denyut train` made")
    return SvmModel.load(Path(name))
