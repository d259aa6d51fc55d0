"""`train`, `evaluate` and `reclassify`."""

import asyncio
import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from denyut.clock import Clock
from denyut_app.extras import require_extra
from denyut_app.options import Data, Files, ModelName, OutputFormat
from denyut_app.output import Format, write_records
from denyut_app.terminal import progress

log = logging.getLogger(__name__)

_FINE_TUNING = "Fine-tuning a transformer"
_STUDY = "The published study"


class Family(StrEnum):
    SVM = "svm"
    TRANSFORMER = "transformer"


class Classical(StrEnum):
    SVM = "svm"
    RANDOM_FOREST = "random-forest"
    BERNOULLI_NB = "bernoulli-nb"
    MULTINOMIAL_NB = "multinomial-nb"


def train(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE...", help="With `kind` and `sectors` columns."),
    ] = None,
    model: Annotated[
        Family | None,
        typer.Option(help="An SVM, unless a fine-tuning option is given.", case_sensitive=False),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Where to write it: svm.npz, or the folder my-model."),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="indobert (the default), indobert-large, mbert, a Hugging Face name or a folder.",
            rich_help_panel=_FINE_TUNING,
        ),
    ] = None,
    from_archive: Annotated[
        bool,
        typer.Option(
            "--from-archive",
            help="Learn the shipped model's view of your articles. Files are your corrections.",
            rich_help_panel=_FINE_TUNING,
        ),
    ] = False,
    validation: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Rows to calibrate on; else a tenth is held out.",
            rich_help_panel=_FINE_TUNING,
        ),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, max=100, rich_help_panel=_FINE_TUNING)
    ] = None,
    learning_rate: Annotated[
        float | None, typer.Option(min=1e-8, max=0.1, rich_help_panel=_FINE_TUNING)
    ] = None,
    batch_size: Annotated[int | None, typer.Option(min=1, rich_help_panel=_FINE_TUNING)] = None,
    data: Data = None,
) -> None:
    """Train an SVM, or fine-tune a transformer. Run it again to resume."""
    from denyut.settings import load_settings
    from denyut_app.training import train_svm, train_transformer
    from denyut_classifier.transformer.recipe import DEFAULT_PRESET, recipe_for

    if not (files or from_archive):
        raise typer.BadParameter("name a labelled file, or give --from-archive")
    fine_tunes = any((base, from_archive, validation, epochs, learning_rate, batch_size))
    if fine_tunes and model is Family.SVM:
        raise typer.BadParameter("an SVM takes no fine-tuning options", param_hint="--model")
    if fine_tunes or model is Family.TRANSFORMER:
        recipe = recipe_for(
            base or DEFAULT_PRESET,
            epochs=epochs,
            learning_rate=learning_rate,
            batch_size=batch_size,
        )
        archive = load_settings(data=data).data if from_archive else None
        train_transformer(
            files or [], validation or [], archive, recipe, output or Path("my-model")
        )
    else:
        train_svm(files or [], output or Path("svm.npz"))


def evaluate(
    files: Files,
    model: ModelName = None,
    form: OutputFormat = Format.TABLE,
    study: Annotated[
        bool,
        typer.Option(
            "--study", help="Train and compare its methods on these rows.", rich_help_panel=_STUDY
        ),
    ] = False,
    method: Annotated[
        list[Classical] | None,
        typer.Option(help="Only this one. Repeatable.", rich_help_panel=_STUDY),
    ] = None,
    base: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A transformer. Repeatable.", rich_help_panel=_STUDY),
    ] = None,
    sample: Annotated[
        int | None,
        typer.Option(min=1, help="Draw so many, balanced by sector.", rich_help_panel=_STUDY),
    ] = None,
    one_split: Annotated[
        bool,
        typer.Option("--one-split", help="80/10/10 once, not five folds.", rich_help_panel=_STUDY),
    ] = False,
    plots: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write plots.", rich_help_panel=_STUDY),
    ] = None,
    data: Data = None,
) -> None:
    """Score a model on labelled files that it was not trained on, or run the published study."""
    if not any((study, method, base, sample, one_split, plots)):
        return _score(files, model, form)
    if model:
        raise typer.BadParameter("the study trains its own models", param_hint="--model")
    require_extra("study")
    if base:
        require_extra("train")
    from denyut_app.studying import run_study

    classical = [one.value for one in method or ()]
    return run_study(files, classical, base or (), sample, plots, form, once=one_split)


def _score(files: list[Path], model: str | None, form: Format) -> None:
    from denyut.settings import load_settings
    from denyut_app.examples import read_examples
    from denyut_classifier import evaluation
    from denyut_classifier.stage import load_model

    loaded = load_model(load_settings(model=model).model)
    examples = read_examples(files)
    with progress("Judging") as update:
        pairs = evaluation.judge_examples(examples, loaded, update)
    scores = (score._asdict() for score in evaluation.evaluate(pairs))
    write_records(scores, form, evaluation.Score._fields)


def reclassify(model: ModelName = None, data: Data = None) -> None:
    """Judge every stored article again with a model, and replace its vote. Resumes."""
    from denyut.settings import load_settings
    from denyut_app.pipeline import reclassify_archive
    from denyut_app.state import uses_kafka
    from denyut_classifier.stage import load_model

    settings = load_settings(data=data, model=model)
    loaded, now = load_model(settings.model), Clock().now()
    with progress("Reclassifying") as update:
        if uses_kafka(settings):
            from denyut_app.distributed.reclassifying import reclassify_topic

            replaced, total = asyncio.run(reclassify_topic(settings, loaded, now, update))
        else:
            replaced, total = reclassify_archive(settings.data, loaded, now, update)
    log.info("%s judged %s of %s articles again.", loaded.name, f"{replaced:,}", f"{total:,}")
