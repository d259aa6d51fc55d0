"""Bringing Redis or the archive back from the topics, which are the record."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence

from denyut.alerts import Alert
from denyut.corrections import Correction
from denyut.errors import OutageError
from denyut.kafka import topics
from denyut.kafka.decoding import decode_usable, process_isolating
from denyut.kafka.groups import committed_offsets
from denyut.kafka.reader import Offsets, Reader, latest_by_key
from denyut.messages import ClassifiedArticle
from denyut.redis_stores import RedisLedger, RedisMemory, RedisServer
from denyut.settings import Settings
from denyut.signals import SignalUpdate
from denyut_aggregator.stage import aggregate, apply_corrections
from denyut_app.notifications import as_announced

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]
Batch = Sequence[ClassifiedArticle]
Keep = Callable[[Batch], object]


async def replay_history(
    settings: Settings,
    handle: Callable[[Batch], Awaitable[object]],
    progress: Progress,
    start: Mapping[int, int] | None = None,
) -> Offsets:
    """Hands over every classified article up to the topic's present end, which it returns."""
    async with Reader(settings, topics.CLASSIFIED, start) as reader:
        total = reader.remaining()
        async for records in reader.to_end():
            await handle(decode_usable((record.value for record in records), ClassifiedArticle))
            progress(total - reader.remaining(), total)
        return reader.end


async def replay_corrections(
    settings: Settings, apply: Callable[[Sequence[Correction]], object], *, follow: bool = False
) -> None:
    """Always from the start: people make few, and one that is known changes nothing."""
    async with Reader(settings, topics.CORRECTIONS) as reader:
        while follow or reader.remaining():
            values = [record.value for record in await reader.poll()]
            corrections = decode_usable(values, Correction)
            if skipped := len(values) - len(corrections):
                log.warning("%d messages on %s are not corrections", skipped, topics.CORRECTIONS)
            if corrections:
                await asyncio.to_thread(apply, corrections)


def as_stage(keep: Keep) -> Callable[[Batch], Batch]:
    def process(batch: Batch) -> Batch:
        keep(batch)
        return batch

    return process


def keeping(keep: Keep) -> Callable[[Batch], Awaitable[object]]:
    """`keep` as a handler that passes over what the live stage made a dead letter."""
    return lambda batch: asyncio.to_thread(process_isolating, as_stage(keep), batch)


async def catch_up(
    settings: Settings, server: RedisServer, progress: Progress, *, from_start: bool = False
) -> None:
    """Counts all that Redis may have lost. Workers may go on meanwhile: nothing counts twice."""
    checkpoint = await asyncio.to_thread(server.checkpoint)
    if not checkpoint.stored:
        # Something to lose, so that a second loss in the course of this is noticed.
        await asyncio.to_thread(server.save_checkpoint, checkpoint, {}, is_whole=False)
        checkpoint = await asyncio.to_thread(server.checkpoint)
    ledger = RedisLedger(server)
    await replay_corrections(settings, lambda batch: apply_corrections(batch, ledger))
    count = keeping(lambda batch: aggregate(batch, ledger))
    end = await replay_history(
        settings, count, progress, None if from_start else checkpoint.offsets
    )
    if not checkpoint.is_whole:
        await _restore_publisher(settings, RedisMemory(server), all_lost=not checkpoint.offsets)
    await asyncio.to_thread(server.save_checkpoint, checkpoint, end, is_whole=True)
    if not (await asyncio.to_thread(server.checkpoint)).is_whole:
        raise OutageError("Redis was emptied or restarted again during the rebuild")


async def _restore_publisher(settings: Settings, memory: RedisMemory, *, all_lost: bool) -> None:
    """So that no alert is raised twice, and revisions go on from where they were."""
    alerts = decode_usable((await latest_by_key(settings, topics.ALERTS)).values(), Alert)
    signals = decode_usable((await latest_by_key(settings, topics.SIGNALS)).values(), SignalUpdate)
    notes = {
        "alerts": {alert.sector: alert.model_dump_json() for alert in alerts},
        "publisher": {"revision": str(max((signal.revision for signal in signals), default=0))},
    }
    await asyncio.to_thread(memory.write, (notes | as_announced(alerts)) if all_lost else notes)


async def start_if_new(settings: Settings, server: RedisServer) -> None:
    """An empty Redis has lost nothing if no aggregator has ever worked on these topics."""
    await topics.require_topics(settings)
    checkpoint = await asyncio.to_thread(server.checkpoint)
    if checkpoint.stored or await committed_offsets(settings, "aggregator"):
        return
    if not await latest_by_key(settings, topics.SIGNALS):
        await asyncio.to_thread(server.save_checkpoint, checkpoint, {}, is_whole=True)


async def advance_checkpoint(settings: Settings, server: RedisServer) -> None:
    """Shortens the next catch-up."""
    committed = await committed_offsets(settings, "aggregator")
    # Read after the offsets: if Redis is whole now, it holds all that was committed before.
    checkpoint = await asyncio.to_thread(server.checkpoint)
    if checkpoint.is_whole:
        offsets = {**checkpoint.offsets, **committed}
        await asyncio.to_thread(server.save_checkpoint, checkpoint, offsets, is_whole=True)
