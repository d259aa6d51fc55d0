"""Following the signals and alerts, for `denyut subscribe` and for other programs."""

import asyncio
import logging
from collections.abc import AsyncIterator

from denyut.alerts import Alert
from denyut.errors import OutageError
from denyut.kafka import topics
from denyut.kafka.decoding import decode_usable
from denyut.kafka.reader import Offsets, Reader
from denyut.settings import Settings, load_settings
from denyut.signals import SignalUpdate

log = logging.getLogger(__name__)

_RETRY_S = 2


async def signals(
    settings: Settings | None = None, *, follow: bool = True
) -> AsyncIterator[SignalUpdate]:
    """The present signal of every sector and window, then each change. Stale ones are dropped."""
    revisions: dict[tuple[str, str], int] = {}
    newest: dict[tuple[str, str], SignalUpdate] = {}
    async for values, is_current in _read(settings or load_settings(), topics.SIGNALS, follow):
        for update in decode_usable(values, SignalUpdate):
            key = update.sector, update.window
            if update.revision > revisions.get(key, -1):
                revisions[key], newest[key] = update.revision, update
        if is_current:
            for update in newest.values():
                yield update
            newest.clear()


async def alerts(settings: Settings | None = None, *, follow: bool = True) -> AsyncIterator[Alert]:
    """The alerts that stand now, then each one as it is raised or cleared. Repeats are dropped."""
    seen: set[tuple[str, str]] = set()
    waiting: dict[str, Alert] = {}
    is_live = False
    async for values, is_current in _read(settings or load_settings(), topics.ALERTS, follow):
        for alert in decode_usable(values, Alert):
            if (alert.id, alert.state) not in seen:
                seen.add((alert.id, alert.state))
                waiting[alert.id] = alert
        if is_current:
            for alert in waiting.values():
                if is_live or alert.state == "raised":
                    yield alert
            waiting.clear()
            is_live = True


async def _read(
    settings: Settings, topic: str, follow: bool
) -> AsyncIterator[tuple[list[bytes | None], bool]]:
    """Batches of values, each with whether the topic's past has now been read."""
    position: Offsets | None = None
    while True:
        try:
            async with Reader(settings, topic, position) as reader:
                position = reader.position
                async for records in reader.to_end():
                    yield [record.value for record in records], False
                yield [], True
                while follow:
                    yield [record.value for record in await reader.poll()], True
                return
        except OutageError as error:
            if position is None or not follow:
                raise
            log.warning("%s; trying again", error)
            await asyncio.sleep(_RETRY_S)
