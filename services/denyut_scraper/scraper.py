"""The scraper: one task a source, in which live news always goes before the past."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import NamedTuple

from denyut.clock import Clock
from denyut.settings import Settings
from denyut.stores import Memory
from denyut_scraper.context import Context, Deliver, LacksBody
from denyut_scraper.downloading import Downloading
from denyut_scraper.fetcher import Fetcher
from denyut_scraper.history import History, backfill_plan, live_plan
from denyut_scraper.logbook import Health, Logbook
from denyut_scraper.polling import Polling
from denyut_scraper.queue import Queue
from denyut_scraper.scopes import Scope
from denyut_scraper.sources import Source

# A run that is meant to end waits this long for a retry, and leaves later ones to the next run.
_PATIENCE = timedelta(seconds=20)
# Timers stop while a laptop sleeps, so the wall clock is read again at least this often.
_LONGEST_NAP_S = 10


class Progress(NamedTuple):
    source: str
    outcomes: Counter[str]
    articles_waiting: int
    days_waiting: int
    health: Health


@dataclass
class _Worker:
    context: Context
    polling: Polling | None
    downloading: Downloading
    history: History | None

    async def run(self, *, until_idle: bool) -> None:
        clock = self.context.clock
        while True:
            now, soonest = clock.now(), None
            for activity in (self.polling, self.downloading, self.history):
                if activity is None or (due := self._due(activity)) is None:
                    continue
                if due <= now:
                    await activity.step()
                    await asyncio.sleep(0)  # A step that needed no request must not hog the loop.
                    break
                soonest = min(soonest or due, due)
            else:
                if until_idle and (soonest is None or soonest - now > _PATIENCE):
                    return
                wait_s = (soonest - now).total_seconds() if soonest else _LONGEST_NAP_S
                await clock.sleep(min(wait_s, _LONGEST_NAP_S))

    def _due(self, activity: Polling | Downloading | History) -> datetime | None:
        due = activity.next_due()
        if due and activity is self.history and len(self.context.queue):
            # Listing more while nothing can be fetched would only pile up the queue.
            return max(due, self.downloading.paused_until)
        return due

    def progress(self) -> Progress:
        return Progress(
            source=self.context.source.name,
            outcomes=self.downloading.outcomes,
            articles_waiting=self.context.queue.unfetched(),
            days_waiting=self.history.days_waiting() if self.history else 0,
            health=self.context.logbook.health,
        )


@dataclass
class Scraper:
    sources: Sequence[Source]
    settings: Settings
    memory: Memory
    deliver: Deliver
    lacks_body: LacksBody
    clock: Clock = field(default_factory=Clock)
    use_proxy: bool = True
    _workers: list[_Worker] = field(default_factory=list, init=False)
    _in_flight: set[str] = field(default_factory=set, init=False)

    async def run(self, *, once: bool = False) -> None:
        """Polls for ever and fills gaps. With `once`, returns when it has caught up."""
        async with self._fetcher() as fetcher:
            self._workers = [
                _Worker(
                    context,
                    Polling(context, once=once),
                    self._downloading(context),
                    History(context, live_plan(context)) if context.source.index else None,
                )
                for context in (self._context(one, fetcher, live=True) for one in self.sources)
            ]
            await self._work(until_idle=once)

    async def backfill(self, first: date, last: date, scope: Scope) -> None:
        async with self._fetcher() as fetcher:
            contexts = (
                self._context(one, fetcher, live=False) for one in self.sources if one.index
            )
            self._workers = [
                _Worker(
                    context,
                    None,
                    self._downloading(context),
                    History(context, backfill_plan(context, first, last, scope)),
                )
                for context in contexts
            ]
            await self._work(until_idle=True)

    def progress(self) -> list[Progress]:
        return [worker.progress() for worker in self._workers]

    async def _work(self, *, until_idle: bool) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                for worker in self._workers:
                    tasks.create_task(worker.run(until_idle=until_idle))
        except ExceptionGroup as group:
            # A source's own failures never get here. What does, such as a full disk, stops all.
            raise group.exceptions[0] from group.exceptions[0].__cause__

    def _fetcher(self) -> Fetcher:
        return Fetcher(self.settings, self.memory, self.clock, use_proxy=self.use_proxy)

    def _context(self, source: Source, fetcher: Fetcher, *, live: bool) -> Context:
        queue = Queue(source, self.memory)
        logbook = Logbook(source.name, self.memory, self.clock, live=live)
        return Context(source, self.settings, self.clock, self.memory, fetcher, queue, logbook)

    def _downloading(self, context: Context) -> Downloading:
        return Downloading(context, self.deliver, self.lacks_body, self._in_flight)
