"""The live pipeline in one process: the scraper, the stages and the publisher, on SQLite."""

import asyncio
from collections.abc import Sequence

from denyut import metrics
from denyut.alerts import Alert
from denyut.clock import Clock
from denyut.database import Database
from denyut.messages import RawArticle
from denyut.settings import Settings
from denyut.signals import Signal, SignalUpdate
from denyut.sqlite_stores import SqliteLedger, SqliteMemory
from denyut.tasks import until_first_ends
from denyut.windows import DEFAULT_WINDOW
from denyut_aggregator.publisher import Publisher
from denyut_app.notifications import Notifier
from denyut_app.pipeline import mend_archive, record
from denyut_app.watching import SourceWatch
from denyut_classifier.fallback import MEND_EVERY_S, ModelWithFallback
from denyut_classifier.stage import classify
from denyut_cleaner.stage import clean, lacks_body
from denyut_scraper.added import AddedSources
from denyut_scraper.scraper import Scraper
from denyut_scraper.sources import Source


class Embedded:
    def __init__(
        self, database: Database, sources: Sequence[Source], settings: Settings, clock: Clock
    ) -> None:
        memory = SqliteMemory(database)
        self.scraper = Scraper(
            sources,
            settings,
            memory,
            self._deliver,
            lacks_body,
            clock,
            added=AddedSources(settings.data).all,
        )
        self._database = database
        self._model = ModelWithFallback(settings.model, unattended=True)
        self._notifier = Notifier(settings, memory, "run")
        self._watch = SourceWatch(self.scraper, memory, self._notifier, clock)
        self._publisher = Publisher(SqliteLedger(database), memory, clock, self._announce)
        for stage in ("cleaner", "classifier", "aggregator"):
            metrics.start_counting(stage)
            metrics.LAG.labels(stage).set(0)  # Nothing can wait between stages that are calls.

    async def run(self, *, once: bool) -> None:
        await until_first_ends(
            self.scraper.run(once=once),
            self._publisher.keep_publishing(),
            self._watch.keep_watching(),
            self._notifier.keep_sending(),
            self._keep_mending(),
        )
        await self._mend()
        await self._publisher.tick()
        self._watch.look()
        await asyncio.to_thread(self._notifier.send)

    def signals(self) -> list[Signal]:
        """The default window's signals as last published."""
        published = self._publisher.signals.values()
        return [signal for signal in published if signal.window == str(DEFAULT_WINDOW)]

    async def _keep_mending(self) -> None:
        while True:
            await asyncio.sleep(MEND_EVERY_S)
            await self._mend()

    async def _mend(self) -> None:
        # A page at a time, so that Ctrl-C need not wait for all of them.
        pages = mend_archive(self._database, self._model)
        while await asyncio.to_thread(next, pages, None):
            pass

    async def _deliver(self, raw: RawArticle) -> None:
        await asyncio.to_thread(self._process, raw)

    def _process(self, raw: RawArticle) -> None:
        cleaned = clean([raw])
        metrics.count_done("cleaner", cleaned)
        judged = classify(cleaned, self._model)
        metrics.count_done("classifier", judged)
        record(judged, self._database)
        metrics.count_done("aggregator", judged)

    async def _announce(self, updates: Sequence[SignalUpdate], alerts: Sequence[Alert]) -> None:
        self._notifier.announce(alerts)
