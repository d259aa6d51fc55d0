"""Where the counts and the scraper's memory are kept: SQLite, or Redis beside Kafka."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple

from denyut.database import Database
from denyut.errors import DenyutError, InputError
from denyut.settings import Settings
from denyut.signals import Signal, days_needed, signal_history
from denyut.sqlite_stores import SqliteLedger, SqliteMemory
from denyut.stores import Ledger, Memory
from denyut.windows import Window
from denyut_app.extras import require_extra

_MENDING_S = 10


class State(NamedTuple):
    ledger: Ledger
    memory: Memory
    advice_when_empty: str
    is_whole: Callable[[], bool] = lambda: True
    """False while Redis may hold only part of the counts, after a loss."""


@contextmanager
def open_state(settings: Settings, *, create: bool = True) -> Iterator[State]:
    if settings.kafka or settings.redis:
        require_extra("kafka")
        from denyut.redis_stores import RedisLedger, RedisMemory, RedisServer

        with RedisServer(settings) as server:
            ledger = RedisLedger(server)

            def is_whole() -> bool:
                return server.checkpoint().is_whole or ledger.span() is None

            advice = "Redis holds no counts. If it has lost them, run `denyut rebuild`."
            yield State(ledger, RedisMemory(server), advice, is_whole)
    else:
        with Database(settings.data, create=create) as database:
            advice = f"{settings.data} has no news yet. Try `denyut run` or `denyut ingest`."
            yield State(SqliteLedger(database), SqliteMemory(database), advice)


def signals_of(
    state: State,
    settings: Settings,
    window: Window,
    days: Sequence[date],
    timing: str | None,
    region: str | None,
) -> list[list[Signal]]:
    """A region's are counted from the archive, since only that knows of regions."""
    if not days:
        return []
    if not region:
        _wait_until_whole(state)
        counts = state.ledger.counts(*days_needed(window, *days))
        return list(signal_history(counts, window, days, timing))
    from denyut.archive import Archive

    with Database(settings.data, create=False) as database:
        archive = Archive(database)
        place = archive.region(region)
        if settings.kafka and not archive.span():
            raise InputError(
                f"a region's signals need the archiver's folder; {settings.data} is empty"
            )
        return list(archive.signals(window, days, timing, place and place.code))


def _wait_until_whole(state: State) -> None:
    deadline = time.monotonic() + _MENDING_S
    while not state.is_whole():
        if time.monotonic() > deadline:
            raise DenyutError(
                "Redis was emptied or restarted, so its counts may be short. A running aggregator "
                "is mending them now; without one, run `denyut rebuild`."
            )
        time.sleep(0.2)


def uses_kafka(settings: Settings) -> bool:
    """Whether articles go onto Kafka, and not through the embedded pipeline."""
    if settings.redis and not settings.kafka:
        # They would land in SQLite, while `signals` went on reading Redis.
        raise InputError("DENYUT_REDIS is set but DENYUT_KAFKA is not; set both, or neither")
    if settings.kafka:
        require_extra("kafka")
    return bool(settings.kafka)
