"""What `denyut service NAME` runs."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from denyut import health
from denyut.clock import Clock
from denyut.corrections import Correction
from denyut.database import Database
from denyut.health import through_outages
from denyut.kafka import topics
from denyut.kafka.producer import Producer
from denyut.kafka.stage_loop import Stage, StageLoop
from denyut.messages import ClassifiedArticle, CleanArticle, RawArticle
from denyut.redis_stores import RedisLedger, RedisMemory, RedisServer
from denyut.settings import Settings
from denyut.tasks import until_first_ends
from denyut_app.distributed.recovery import Keep, as_stage, replay_corrections, start_if_new


async def scraper(settings: Settings, *, once: bool) -> None:
    from denyut_app.notifications import Notifier
    from denyut_app.watching import SourceWatch
    from denyut_cleaner.stage import lacks_body
    from denyut_scraper.added import AddedSources, sources_of
    from denyut_scraper.scraper import Scraper

    sources = sources_of(settings)
    with RedisServer(settings) as server:
        memory = RedisMemory(server)
        notifier = Notifier(settings, memory, "scraper")

        async def scrape() -> None:
            await topics.require_topics(settings)
            await asyncio.to_thread(server.checkpoint)
            health.report("scraper", None)
            async with Producer(settings, compress=True) as producer:
                job = Scraper(
                    sources,
                    settings,
                    memory,
                    producer.send_page,
                    lacks_body,
                    added=AddedSources(settings.data).all,
                )
                watch = SourceWatch(job, memory, notifier, Clock())
                await until_first_ends(
                    job.run(once=once), watch.keep_watching(), notifier.keep_sending()
                )

        # All that the scraper knows is in Redis, so after an outage it simply starts again.
        await through_outages("scraper", scrape)


async def cleaner(settings: Settings) -> None:
    from denyut_cleaner.stage import clean

    # A raw page weighs a hundred times what an article does.
    await StageLoop(Stage("cleaner", RawArticle, clean, topics.CLEAN, batch=500), settings).run()


async def classifier(settings: Settings) -> None:
    from denyut_app.distributed.reclassifying import keep_mending
    from denyut_classifier.fallback import ModelWithFallback
    from denyut_classifier.stage import classify, is_transformer

    model = ModelWithFallback(settings.model, unattended=True)
    stage = Stage(
        "classifier", CleanArticle, lambda batch: classify(batch, model), topics.CLASSIFIED
    )
    if is_transformer(settings.model):
        # A batch must end well within a rebalance's 30 seconds, with BERT on a CPU too.
        stage = replace(stage, batch=100)
    await until_first_ends(StageLoop(stage, settings).run(), keep_mending(settings, model))


async def aggregator(settings: Settings) -> None:
    from denyut_aggregator.stage import aggregate, apply_corrections
    from denyut_app.distributed.publishing import publish_when_leader

    with RedisServer(settings) as server:
        await through_outages("aggregator", lambda: start_if_new(settings, server))
        ledger = RedisLedger(server)
        loop = _last_stage("aggregator", lambda batch: aggregate(batch, ledger), settings)
        corrections = _follow_corrections(settings, lambda batch: apply_corrections(batch, ledger))
        await until_first_ends(loop.run(), corrections, publish_when_leader(settings, server))


async def archiver(settings: Settings) -> None:
    from denyut_app.pipeline import correct, record

    with Database(settings.data) as database:
        await until_first_ends(
            _last_stage("archiver", lambda batch: record(batch, database), settings).run(),
            _follow_corrections(settings, lambda batch: correct(batch, database)),
        )


async def _follow_corrections(
    settings: Settings, apply: Callable[[Sequence[Correction]], object]
) -> None:
    async def follow() -> None:
        await replay_corrections(settings, apply)
        health.report("corrections", None)
        await replay_corrections(settings, apply, follow=True)

    await through_outages("corrections", follow)


def _last_stage(name: str, keep: Keep, settings: Settings) -> StageLoop[ClassifiedArticle]:
    return StageLoop(Stage(name, ClassifiedArticle, as_stage(keep)), settings)
