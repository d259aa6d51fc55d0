"""`train`, `evaluate` and `reclassify`."""

import asyncio
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from denyut.clock import Clock
from denyut.dates import DateOrder
from denyut.errors import InputError
from denyut_app.options import Data, Files, ModelName, OutputFormat
from denyut_app.output import Format, write_records
from denyut_app.terminal import progress

if TYPE_CHECKING:
    from denyut_classifier.labels import Example

log = logging.getLogger(__name__)


def train(
    files: Files,
    output: Annotated[Path, typer.Option(metavar="PATH", help="Where to write the model.")] = Path(
        "svm.npz"
    ),
    data: Data = None,
) -> None:
    """Train an SVM on labelled files, which have `kind` and `sectors` columns."""
    from denyut_classifier import training

    if output.is_dir():
        raise InputError(f"{output} is a folder; name a file, such as {output / 'svm.npz'}")
    if output.exists() and output.suffix != ".npz":
        raise InputError(f"{output} exists and is not a model; name a file that ends in .npz")
    output.parent.mkdir(parents=True, exist_ok=True)
    examples = [example for batch in _examples(files) for example in batch]
    with progress(f"Training on {len(examples):,} rows") as update:
        model = training.train(examples, Clock().now(), update)
    model.save(output)
    log.info("Wrote %s. Use it with --model %s", model.name, output)


def evaluate(
    files: Files, model: ModelName = None, form: OutputFormat = Format.TABLE, data: Data = None
) -> None:
    """Score a model on labelled files that it was not trained on."""
    from denyut.settings import load_settings
    from denyut_classifier import evaluation
    from denyut_classifier.stage import classify, load_model

    loaded = load_model(load_settings(model=model).model)
    pairs: list[evaluation.Pair] = []
    for batch in _examples(files):
        judged = classify([example.article for example in batch], loaded)
        pairs += zip((example.labels for example in batch), judged, strict=True)
    if not pairs:
        raise InputError("no row has a label")
    scores = (score._asdict() for score in evaluation.evaluate(pairs))
    write_records(scores, form, evaluation.Score._fields)


def _examples(files: list[Path]) -> Iterator[list["Example"]]:
    from denyut.tables import BadRow
    from denyut_app.reading import Reading
    from denyut_classifier.labels import LABEL_COLUMNS, Example, read_labels
    from denyut_cleaner.stage import clean

    # A model never reads dates, so their order cannot matter here.
    reading = Reading(files, DateOrder.DAY_FIRST, LABEL_COLUMNS)
    for path, rows in reading.batches():
        if not any("kind" in row.cells for row in rows):
            raise InputError(f"{path}: no column is named kind")
        examples = []
        for row, article in zip(rows, clean([row.article for row in rows]), strict=True):
            try:
                examples.append(Example(article, read_labels(row.cells)))
            except ValueError as error:
                reading.reject(path, BadRow(row.place, str(error)))
        yield examples
    reading.finish()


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
