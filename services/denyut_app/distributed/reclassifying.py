"""Judging the history on Kafka again."""

import asyncio
from datetime import datetime

from denyut.identity import winners
from denyut.kafka import topics
from denyut.kafka.producer import Producer, Record
from denyut.messages import ClassifiedArticle
from denyut.settings import Settings
from denyut_app.distributed.recovery import Batch, Progress, keeping, replay_history
from denyut_classifier.stage import Model, judge_again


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
        await producer.send([Record.of(topics.CLASSIFIED, one.id, one) for one in judged])
        replaced += len(judged)

    async with Producer(settings) as producer:
        await replay_history(settings, judge, lambda done, total: progress(total + done, 2 * total))
    return replaced, articles
