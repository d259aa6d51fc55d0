"""A backfill, into the embedded pipeline or onto Kafka, and its report."""

from collections import Counter
from collections.abc import Sequence
from contextlib import AsyncExitStack
from datetime import date
from typing import NamedTuple

from denyut.clock import Clock
from denyut.database import Database
from denyut.settings import Settings
from denyut.tasks import until_first_ends
from denyut_app.state import open_state, uses_kafka
from denyut_app.terminal import progress
from denyut_app.watching import show_progress
from denyut_cleaner.stage import lacks_body
from denyut_scraper.logbook import read_coverage
from denyut_scraper.scopes import Scope
from denyut_scraper.scraper import Scraper
from denyut_scraper.sources import Source


class Report(NamedTuple):
    source: str
    days_complete: int
    days_empty: int
    days_left: int
    fetched: int
    headline_only: int
    set_aside: int
    articles_left: int


async def backfill_days(
    sources: Sequence[Source], settings: Settings, first: date, last: date, scope: Scope
) -> list[Report]:
    async with AsyncExitStack() as stack:
        memory = stack.enter_context(open_state(settings)).memory
        if uses_kafka(settings):
            from denyut.kafka.producer import Producer

            producer = await stack.enter_async_context(Producer(settings, compress=True))
            scraper = Scraper(sources, settings, memory, producer.send_page, lacks_body)
        else:
            from denyut_app.embedded import Embedded

            database = stack.enter_context(Database(settings.data))
            scraper = Embedded(database, sources, settings, Clock()).scraper
        with progress("Backfill") as update:
            await until_first_ends(
                scraper.backfill(first, last, scope), show_progress(scraper, update)
            )

        reports = []
        for source, outcomes, articles_left, days_left, _ in scraper.progress():
            coverage = read_coverage(memory, source).items()
            states = Counter(known.state for day, known in coverage if first <= day <= last)
            days = states["complete"] + states["open"], states["empty"], days_left
            articles = outcomes["fetched"], outcomes["headline_only"], outcomes["set_aside"]
            reports.append(Report(source, *days, *articles, articles_left))
        return reports
