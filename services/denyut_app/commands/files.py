"""`clean`, `classify` and `ingest`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

import typer

from denyut_app.options import Data, Files, ModelName, Order, OutputFormat
from denyut_app.output import Format, write_records

if TYPE_CHECKING:
    from denyut.messages import RawArticle
    from denyut_app.reading import Reading

T = TypeVar("T")

CLEAN_COLUMNS = (
    *("id", "url", "title", "text", "published_at", "set_aside"),
    *("story", "outlet", "channel", "author", "dateline"),
)
CLASSIFIED_COLUMNS = (
    *CLEAN_COLUMNS,
    *("kind", "scores", "sectors", "subsectors", "timing", "basis", "evidence", "model"),
)
TAGGED_COLUMNS = (*CLASSIFIED_COLUMNS, "regions", "period")


def clean(
    files: Files, form: OutputFormat = Format.TABLE, date_order: Order = None, data: Data = None
) -> None:
    """Show each article's title, text and time, without boilerplate. Stores nothing."""
    from denyut_app.reading import Reading
    from denyut_cleaner import stage

    brief = ("published_at", "set_aside", "title", "text")
    reading = Reading(files, date_order)
    records = (one.model_dump(mode="json") for one in _through(stage.clean, reading))
    write_records(records, form, CLEAN_COLUMNS, brief)
    reading.finish()


def classify(
    files: Files,
    model: ModelName = None,
    form: OutputFormat = Format.TABLE,
    date_order: Order = None,
    data: Data = None,
) -> None:
    """Show each article's kind, sectors and evidence. Stores nothing."""
    from denyut.aliases import read_aliases, tagger_of
    from denyut.catalogue import tags_of
    from denyut.settings import load_settings
    from denyut_app.pipeline import judge
    from denyut_app.reading import Reading
    from denyut_classifier.fallback import ModelWithFallback

    settings, reading = load_settings(data=data, model=model), Reading(files, date_order)
    loaded, tagger = ModelWithFallback(settings.model), tagger_of(read_aliases(settings.data))
    judged = _through(lambda batch: judge(batch, loaded), reading)
    records = (one.model_dump(mode="json") | tags_of(one, tagger) for one in judged)
    brief = ("kind", "subsectors", "timing", "basis", "evidence")
    write_records(records, form, TAGGED_COLUMNS, brief)
    reading.finish()


def _through(
    stage: Callable[[Sequence["RawArticle"]], Iterable[T]], reading: "Reading"
) -> Iterator[T]:
    for _, rows in reading.batches():
        yield from stage([row.article for row in rows])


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
