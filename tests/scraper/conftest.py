import asyncio
from contextlib import ExitStack
from datetime import datetime, timedelta
from urllib.parse import urlsplit

import pytest

from denyut.clock import WIB
from denyut.database import Database
from denyut.settings import Settings
from denyut.sqlite_stores import SqliteMemory
from denyut_app.demo.setup import demo_sources
from denyut_app.demo.site import SampleArticle, serve
from denyut_cleaner.stage import clean, lacks_body
from denyut_scraper.guard import Guard
from denyut_scraper.logbook import read_coverage, read_health
from denyut_scraper.scopes import EVERYTHING
from denyut_scraper.scraper import Scraper
from tests.support.sites import FastClock, MockSite


class Rig:
    """A scraper, a mock site and a clock. What the scraper delivers is kept in a list."""

    def __init__(self, stack, folder):
        self.start = datetime(2026, 5, 13, 12, tzinfo=WIB)
        self.clock = FastClock(self.start)
        self._stack = stack
        self.site = self.another_site()
        self.memory = SqliteMemory(stack.enter_context(Database(folder)))
        self.sources = demo_sources(self.site.address, ["finance"])
        self.settings = {"history_days": 0, "request_timeout_s": 0.5}
        self.delivered = []
        self.options = {}
        own = urlsplit(self.site.address)
        # Takes the first site for a public one, and any other for a local one.
        self.guard = Guard(lambda address, port: (address, port) == (own.hostname, own.port))

    def another_site(self):
        site = MockSite([], self.clock)
        self._stack.enter_context(serve(site))
        return site

    def publish(self, count, every_h=1.0, ending_h=0.0, channel="finance", title=None, **fields):
        """`count` articles, oldest first, the last of them `ending_h` hours after the start."""
        first = len(self.site.articles) + 1
        added = [
            SampleArticle(
                number,
                channel,
                title or f"Produksi Semen Naik di Pabrik {number}",
                [f"Produksi semen di pabrik nomor {number} naik tajam pada bulan ini."],
                self.start + timedelta(hours=ending_h - (first + count - 1 - number) * every_h),
                **fields,
            )
            for number in range(first, first + count)
        ]
        self.site.articles += added
        return added

    def declare(self, **changes):
        self.sources[0] = type(self.sources[0]).model_validate({**dict(self.sources[0]), **changes})

    async def deliver(self, article):
        self.delivered.append(article)

    def scraper(self):
        """A new process, as it were: it shares only the memory with those before it."""
        settings = Settings(**self.settings)
        return Scraper(
            self.sources,
            settings,
            self.memory,
            self.deliver,
            lacks_body,
            self.clock,
            **self.options,
        )

    def run_once(self):
        asyncio.run(self.scraper().run(once=True))

    def backfill(self, first, last, scope=EVERYTHING):
        scraper = self.scraper()
        asyncio.run(scraper.backfill(first, last, scope))
        return scraper.progress()[0]

    def run_until(self, *stages):
        """Runs continuously while each of `stages` in turn is called until it returns true."""

        async def run():
            task = asyncio.create_task(self.scraper().run())
            async with asyncio.timeout(90):
                for stage in stages:
                    while not stage():
                        await asyncio.wait([task], timeout=0.02)
                        assert not task.done(), task.result()
            task.cancel()
            await asyncio.wait([task])

        asyncio.run(run())

    def whole(self):
        """The numbers of the articles that arrived with a body, repeats included."""
        articles = clean(self.delivered)
        return sorted(
            int(one.id.rpartition(":")[2]) for one in articles if one.text and not one.set_aside
        )

    def set_aside(self):
        articles = clean(self.delivered)
        return {int(one.id.rpartition(":")[2]): one.set_aside for one in articles if one.set_aside}

    def problems(self, name="sample-finance"):
        health = read_health(self.memory).get(name)
        return health.problems if health else {}

    def coverage(self, name="sample-finance"):
        return {day.day: known.state for day, known in read_coverage(self.memory, name).items()}


@pytest.fixture
def rig(tmp_path):
    with ExitStack() as stack:
        yield Rig(stack, tmp_path)
