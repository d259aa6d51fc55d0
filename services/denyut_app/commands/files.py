"""`clean`, `classify` and `ingest`."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

import typer

from denyut_app.options import Data, Files, ModelName, Order, OutputFormat
from denyut_app.output import Format, write_records

if TYPE_CHECKING:
    from denyut.messages import CleanArticle, RawArticle
    from denyut_app.reading import Reading


CLEAN_COLUMNS = (
    *("id", "url", "title", "text", "published_at", "set_aside"),
    *("story", "outlet", "channel", "author", "dateline"),
)
JUDGED_COLUMNS = (
    *CLEAN_COLUMNS,
    *("kind", "scores", "sectors", "subsectors", "timing", "basis", "evidence", "model"),
)


def clean(
    files: Files, form: OutputFormat = Format.TABLE, date_order: Order = None, data: Data = None
) -> None:
    """Show each article's title, text and time, without boilerplate. Stores nothing."""
    from denyut_app.reading import Reading
    from denyut_cleaner import stage

    brief = ("published_at", "set_aside", "title", "text")
    _show(Reading(files, date_order), stage.clean, form, CLEAN_COLUMNS, brief)


def classify(
    files: Files,
    model: ModelName = None,
    form: OutputFormat = Format.TABLE,
    date_order: Order = None,
    data: Data = None,
) -> None:
    """Show each article's kind, sectors and evidence. Stores nothing."""
    from denyut.settings import load_settings
    from denyut_app.pipeline import judge
    from denyut_app.reading import Reading
    from denyut_classifier.fallback import ModelWithFallback

    loaded = ModelWithFallback(load_settings(model=model).model)
    brief = ("kind", "subsectors", "timing", "basis", "evidence")
    _show(
        Reading(files, date_order), lambda batch: judge(batch, loaded), form, JUDGED_COLUMNS, brief
    )


def _show(
    reading: "Reading",
    stage: Callable[[Sequence["RawArticle"]], Iterable["CleanArticle"]],
    form: Format,
    columns: Sequence[str],
    brief: Sequence[str],
) -> None:
    batches = (stage([row.article for row in rows]) for _, rows in reading.batches())
    records = (article.model_dump(mode="json") for article in chain.from_iterable(batches))
    write_records(records, form, columns, brief)
    reading.finish()


def ingest(
    files: Files,
    data: Data = None,
    model: ModelName = None,
    form: OutputFormat = Format.TABLE,
    date_order: Order = None,
) -> None:
    """Put files through the pipeline, and count them. Safe to repeat."""
    from denyut.settings import load_settings
    from denyut_app.ingesting import ingest_embedded, ingest_onto_kafka
    from denyut_app.reading import Reading
    from denyut_app.state import uses_kafka

    settings, reading = load_settings(data=data, model=model), Reading(files, date_order)
    if model and settings.kafka:
        raise typer.BadParameter(
            "on Kafka the classifier service has the model", param_hint="--model"
        )
    (ingest_onto_kafka if uses_kafka(settings) else ingest_embedded)(reading, settings, form)
    reading.finish()
