"""`topics`, `service`, `subscribe`, `dead`, `rebuild` and `schema`."""

import asyncio
import logging
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from denyut.errors import DenyutError, InputError
from denyut_app.options import Data, ModelName, OutputFormat, SourcesFile, WindowOption
from denyut_app.output import Format, write_records
from denyut_app.terminal import progress, run_until_stopped, set_up_logging

if TYPE_CHECKING:
    from denyut.messages import DeadLetter
    from denyut.settings import Settings

log = logging.getLogger(__name__)

topics = typer.Typer(help="Set Kafka up, and see how far each stage is.", no_args_is_help=True)
dead = typer.Typer(
    help="List and replay messages that a stage could not use.", no_args_is_help=True
)


class Service(StrEnum):
    SCRAPER = "scraper"
    CLEANER = "cleaner"
    CLASSIFIER = "classifier"
    AGGREGATOR = "aggregator"
    ARCHIVER = "archiver"


def _settings(**options: object) -> "Settings":
    from denyut.settings import load_settings
    from denyut_app.extras import require_extra

    require_extra("kafka")
    from denyut.kafka.connection import client_options

    settings = load_settings(**options)
    client_options(settings)
    return settings


@topics.command()
def create(
    partitions: Annotated[
        int, typer.Option(min=1, max=1000, help="The most workers a stage can use.")
    ] = 6,
    replicas: Annotated[
        int | None, typer.Option(min=1, help="Else 3, or fewer with fewer brokers.")
    ] = None,
    form: OutputFormat = Format.TABLE,
    data: Data = None,
) -> None:
    """Create the topics, with the right retention and compaction. Safe to repeat."""
    settings = _settings()
    from denyut.kafka.topics import create_topics

    done = asyncio.run(create_topics(settings, partitions, replicas))
    write_records(
        ({"topic": name, "result": what} for name, what in done.items()), form, ("topic", "result")
    )


@topics.command()
def lag(form: OutputFormat = Format.TABLE, data: Data = None) -> None:
    """Show how many messages wait for each stage."""
    settings = _settings()
    from denyut.kafka.groups import position_of
    from denyut.kafka.topics import SOURCE_OF

    records = [
        {"stage": stage, "waiting": asyncio.run(position_of(settings, stage)).lag}
        for stage in SOURCE_OF
    ]
    write_records(records, form, ("stage", "waiting"))


def service(
    name: Service,
    sources: SourcesFile = None,
    once: Annotated[bool, typer.Option("--once", help="The scraper stops when caught up.")] = False,
    model: ModelName = None,
    data: Data = None,
) -> None:
    """Run one stage on Kafka. Start more cleaners, classifiers or aggregators to scale."""
    if once and name is not Service.SCRAPER:
        raise typer.BadParameter("only the scraper takes it", param_hint="--once")
    settings = _settings(sources=sources, model=model, data=data)
    from denyut.health import serve_metrics
    from denyut_app.distributed import services

    set_up_logging(timestamps=True)
    jobs = {
        Service.SCRAPER: lambda settings: services.scraper(settings, once=once),
        Service.CLEANER: services.cleaner,
        Service.CLASSIFIER: services.classifier,
        Service.AGGREGATOR: services.aggregator,
        Service.ARCHIVER: services.archiver,
    }
    with serve_metrics(name, settings):
        if not run_until_stopped(jobs[name](settings)) and once:
            raise DenyutError("stopped before it had caught up; the next run goes on from here")


def subscribe(
    alerts: Annotated[bool, typer.Option("--alerts", help="Alerts, in place of signals.")] = False,
    sector: Annotated[list[str] | None, typer.Option(metavar="CODE", help="Repeatable.")] = None,
    window: WindowOption = None,
    once: Annotated[bool, typer.Option("--once", help="Print the present state and stop.")] = False,
    form: OutputFormat = Format.JSONL,
    data: Data = None,
) -> None:
    """Print the present signals from Kafka, then every change."""
    from denyut.sectors import NAMES
    from denyut.windows import STANDARD_WINDOWS

    sectors = {code.upper() for code in sector or NAMES}
    if not sectors <= NAMES.keys():
        raise typer.BadParameter(f"choose from {', '.join(NAMES)}", param_hint="--sector")
    if window and window not in STANDARD_WINDOWS:
        raise typer.BadParameter(
            "only 7d, 30d, 90d and quarter are published", param_hint="--window"
        )
    settings = _settings()
    from denyut_app.distributed.printing import print_subscription

    run_until_stopped(
        print_subscription(settings, form, sectors, window, alerts=alerts, follow=not once)
    )


def rebuild(
    archive: Annotated[
        bool, typer.Option("--archive", help="The archive, in place of Redis.")
    ] = False,
    data: Data = None,
) -> None:
    """Restore the counts in Redis from the topics. The services may keep running."""
    settings = _settings(data=data)
    from denyut.database import Database
    from denyut.redis_stores import RedisServer
    from denyut_app.distributed.recovery import (
        catch_up,
        keeping,
        replay_corrections,
        replay_history,
    )
    from denyut_app.pipeline import correct, record

    with progress("Rebuilding") as update:
        if archive:
            with Database(settings.data) as database:
                asyncio.run(replay_corrections(settings, lambda batch: correct(batch, database)))
                asyncio.run(
                    replay_history(settings, keeping(lambda batch: record(batch, database)), update)
                )
        else:
            with RedisServer(settings) as server:
                asyncio.run(catch_up(settings, server, update, from_start=True))
    log.info("The %s now holds all of news.classified.", "archive" if archive else "count in Redis")


Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Else all of them.")]


@dead.command("list")
def list_dead(form: OutputFormat = Format.TABLE, data: Data = None) -> None:
    """Show each dead letter's origin and reason. JSON and CSV hold the message too."""
    from denyut.messages import DeadLetter

    records = ({"id": one.id, **one.model_dump(mode="json")} for one in _letters(_settings(), None))
    brief = ("id", "topic", "failed_at", "size", "reason")
    write_records(records, form, ("id", *DeadLetter.model_fields), brief)


@dead.command()
def replay(ids: Ids = None, data: Data = None) -> None:
    """Put dead letters back on their topics. One that still fails comes back."""
    settings = _settings()
    from denyut_app.distributed import dead_letters

    letters = _letters(settings, ids)
    kept = [letter for letter in letters if letter.payload is not None]
    asyncio.run(dead_letters.replay(settings, kept))
    log.info("Replayed %d dead letters.", len(kept))
    if too_large := len(letters) - len(kept):
        log.warning("%d are over the size limit, which no stage would accept.", too_large)


@dead.command()
def discard(ids: Annotated[list[str], typer.Argument(metavar="ID...")], data: Data = None) -> None:
    """Strike off dead letters that are junk."""
    settings = _settings()
    from denyut_app.distributed import dead_letters

    asyncio.run(dead_letters.discard(settings, _letters(settings, ids)))


def _letters(settings: "Settings", ids: list[str] | None) -> list["DeadLetter"]:
    from denyut_app.distributed.dead_letters import read_dead_letters

    letters = {letter.id: letter for letter in asyncio.run(read_dead_letters(settings))}
    if unknown := [one for one in ids or () if one not in letters]:
        raise InputError(f"no dead letter is named {unknown[0]}; see `denyut dead list`")
    return [letters[one] for one in ids or letters]


def schema(topic: Annotated[str, typer.Argument(help="Such as gdp.signals.")]) -> None:
    """Print the JSON Schema of a topic's messages."""
    from denyut.schemas import MESSAGE_OF, schema_text

    if topic not in MESSAGE_OF:
        raise typer.BadParameter(f"choose from {', '.join(MESSAGE_OF)}", param_hint="TOPIC")
    print(schema_text(topic), end="")
