"""The classifier's stage function, and the choice of model."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Protocol

from denyut.errors import InputError
from denyut.messages import ClassifiedArticle, CleanArticle, Judgement
from denyut_classifier.svm.model import SvmModel
from denyut_classifier.transformer.folder import MANIFEST

SHIPPED_TRANSFORMER = Path(__file__).parent / "model"
SHIPPED_SVM = SHIPPED_TRANSFORMER / "svm.npz"
_SHIPPED = {"transformer": SHIPPED_TRANSFORMER, "svm": SHIPPED_SVM}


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
    articles: Sequence[ClassifiedArticle], model: Model, asked_at: datetime | None
) -> list[ClassifiedArticle]:
    """New versions of those that another model judged.

    Given the time when a user asked, they win even if `model` is the older. Without it they are
    just what `model` would have said at first.
    """
    stale = [one for one in articles if one.model != model.name]
    if asked_at:
        stale = [article.model_copy(update={"reclassified_at": asked_at}) for article in stale]
    return classify(stale, model)


def locate(name: str) -> Path:
    """`transformer` or `svm` for a shipped model, or the path of one that `denyut train` made."""
    if name not in _SHIPPED and not Path(name).exists():
        raise InputError(
            f"no model {name!r}: name 'transformer', 'svm', or a model that `denyut train` made"
        )
    if name not in _SHIPPED and Path(name).is_dir() and not Path(name, MANIFEST).exists():
        raise InputError(
            f"{name} has no {MANIFEST}, so it is not a Denyut model. "
            "To fine-tune a Hugging Face model, use `denyut train --base`"
        )
    return _SHIPPED.get(name, Path(name))


def is_transformer(name: str) -> bool:
    return locate(name).is_dir()


def load_model(name: str) -> Model:
    if not is_transformer(name):
        return SvmModel.load(locate(name))
    # Imported late, so that the SVM works on a machine where onnxruntime does not.
    from denyut_classifier.transformer.model import TransformerModel

    return TransformerModel.load(locate(name))
