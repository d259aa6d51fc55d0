"""Judging the history on Kafka again: all of it, or what the SVM judged in fallback."""

import asyncio
import logging
from datetime import datetime

from denyut.health import through_outages
from denyut.identity import FALLBACK, winners
from denyut.kafka import topics
from denyut.kafka.decoding import decode_usable
from denyut.kafka.groups import committed_offsets, move_group
from denyut.kafka.producer import Producer, Record
from denyut.kafka.reader import Reader
from denyut.messages import ClassifiedArticle
from denyut.settings import Settings
from denyut_app.distributed.recovery import Batch, Progress, keeping, replay_history
from denyut_classifier.fallback import MEND_EVERY_S, ModelWithFallback
from denyut_classifier.stage import Model, judge_again

log = logging.getLogger(__name__)

_MENDER = "mender"


async def reclassify_topic(
    settings: Settings, model: Model, now: datetime, progress: Progress
) -> tuple[int, int]:
    """Adds a new version of each article's winner. Returns how many, and of how many articles."""
    best: dict[str, str] = {}

    def note_ranks(batch: Batch) -> None:
        best.update({key: rank for key, (rank, _) in winners(batch, best).items()})

    await replay_history(
        settings, keeping(note_ranks), lambda done, total: progress(done, 2 * total)
    )
    articles, replaced = len(best), 0

    async def judge(batch: Batch) -> None:
        nonlocal replaced
        found: list[ClassifiedArticle] = []

        def pick_winners(part: Batch) -> None:
            for key, (rank, article) in winners(part, {}).items():
                if best.get(key) == rank:
                    del best[key]
                    found.append(article)

        await keeping(pick_winners)(batch)
        judged = await asyncio.to_thread(judge_again, found, model, now)
        await _send(judged, producer)
        replaced += len(judged)

    async with Producer(settings) as producer:
        await replay_history(settings, judge, lambda done, total: progress(total + done, 2 * total))
    return replaced, articles


async def keep_mending(settings: Settings, model: ModelWithFallback) -> None:
    while True:
        await asyncio.sleep(MEND_EVERY_S)
        await through_outages("Kafka", lambda: _mend(settings, model))


async def _mend(settings: Settings, model: ModelWithFallback) -> None:
    """Kafka keeps the place, so that it outlives this worker and any other can go on from it."""
    if not await asyncio.to_thread(model.is_working):
        return
    start = await committed_offsets(settings, _MENDER)
    async with Reader(settings, topics.CLASSIFIED, start) as reader:
        async for records in reader.to_end():
            # A search of the bytes spares decoding the rest, which is nearly all.
            values = (one.value for one in records if FALLBACK.encode() in (one.value or b""))
            articles = decode_usable(values, ClassifiedArticle)
            if found := [article for article in articles if article.model.startswith(FALLBACK)]:
                if (mended := await asyncio.to_thread(model.mend, found)) is None:
                    return
                async with Producer(settings) as producer:
                    await _send(mended, producer)
                log.info("Judged again %d articles that the SVM stood in for", len(mended))
                await move_group(settings, _MENDER, topics.CLASSIFIED, reader.position)
        if reader.position != start:
            await move_group(settings, _MENDER, topics.CLASSIFIED, reader.position)


async def _send(articles: Batch, producer: Producer) -> None:
    await producer.send([Record.of(topics.CLASSIFIED, one.id, one) for one in articles])
