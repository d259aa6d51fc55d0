"""Keeping an eye on a scraper: progress for a person, metrics, and notices of dead sources."""

import asyncio
from collections import Counter
from collections.abc import Callable

from denyut import metrics
from denyut.clock import Clock
from denyut.stores import Memory
from denyut_app.notifications import Notifier
from denyut_scraper.scraper import Scraper

_EVERY_S = 1


def totals(scraper: Scraper) -> tuple[Counter[str], int, int]:
    """Articles by outcome, articles waiting, and days waiting, over all sources."""
    sources = scraper.progress()
    return (
        sum((one.outcomes for one in sources), Counter()),
        sum(one.articles_waiting for one in sources),
        sum(one.days_waiting for one in sources),
    )


async def show_progress(scraper: Scraper, update: Callable[..., None]) -> None:
    most_days = 0
    while True:
        await asyncio.sleep(_EVERY_S / 4)
        outcomes, articles, days = totals(scraper)
        most_days = max(most_days, days)
        if articles or days:
            note = f"days listed, {outcomes['fetched']:,} articles fetched, {articles:,} waiting"
            update(most_days - days, most_days, note)
        else:
            update(most_days := 0, 0)


class SourceWatch:
    def __init__(self, scraper: Scraper, memory: Memory, notifier: Notifier, clock: Clock) -> None:
        self._scraper = scraper
        self._memory = memory
        self._notifier = notifier
        self._clock = clock
        self._counted: dict[str, Counter[str]] = {}
        metrics.start_counting("scraper")

    async def keep_watching(self) -> None:
        while True:
            await asyncio.sleep(_EVERY_S)
            self.look()

    def look(self) -> None:
        sources = self._scraper.progress()
        for removed in self._counted.keys() - {one.source for one in sources}:
            self._forget(removed)

        now, told = self._clock.now(), self._memory.items("told")
        for source, outcomes, waiting, _, health in sources:
            for outcome, count in (outcomes - self._counted.get(source, Counter())).items():
                metrics.ITEMS.labels("scraper", outcome).inc(count)
            self._counted[source] = outcomes.copy()
            metrics.SOURCE_FAILING.labels(source).set(bool(health.problems))
            metrics.SOURCE_QUEUE.labels(source).set(waiting)
            if health.newest_stored_at:
                age = now - health.newest_stored_at
                metrics.SOURCE_AGE.labels(source).set(max(age.total_seconds(), 0))
            if health.is_dead(now) and source not in told:
                problems = "; ".join(health.problems.values())
                self._notifier.post(
                    f"Denyut: {source} is failing", problems, {"told": {source: ""}}
                )
            elif not health.problems and source in told:
                body = "It yields articles again."
                self._notifier.post(f"Denyut: {source} recovered", body, {"told": {source: None}})

    def _forget(self, source: str) -> None:
        """A gauge left behind would keep an alert on the source firing."""
        del self._counted[source]
        for gauge in (metrics.SOURCE_FAILING, metrics.SOURCE_QUEUE, metrics.SOURCE_AGE):
            gauge.remove(source)
        self._memory.write({"told": {source: None}})
