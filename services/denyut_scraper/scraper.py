"""The scraper: one task a source, in which live news always goes before the past."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import NamedTuple

from denyut.clock import Clock
from denyut.errors import DenyutError
from denyut.settings import Settings
from denyut.stores import Memory
from denyut_scraper.context import Context, Deliver, LacksBody
from denyut_scraper.downloading import Downloading
from denyut_scraper.fetcher import Fetcher
from denyut_scraper.guard import PUBLIC_ONLY, Guard
from denyut_scraper.history import History, backfill_plan, live_plan
from denyut_scraper.logbook import Health, Logbook, forget_health
from denyut_scraper.polling import Polling
from denyut_scraper.queue import Queue
from denyut_scraper.scopes import Scope
from denyut_scraper.sources import PublicSource, Source

log = logging.getLogger(__name__)

# A run that is meant to end waits this long for a retry, and leaves later ones to the next run.
_PATIENCE = timedelta(seconds=20)
# Timers stop while a laptop sleeps, so the wall clock is read again at least this often.
_LONGEST_NAP_S = 10
_LOOK_FOR_ADDED_EVERY_S = 2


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
    added: Callable[[], Sequence[Source]] | None = field(default=None, kw_only=True)
    """Asked again and again by `run`. Its answer replaces the public sources among `sources`."""
    guard: Guard = field(default=PUBLIC_ONLY, kw_only=True)
    _workers: dict[str, _Worker] = field(default_factory=dict, init=False)
    _tasks: dict[str, asyncio.Task[None]] = field(default_factory=dict, init=False)
    _in_flight: set[str] = field(default_factory=set, init=False)

    async def run(self, *, once: bool = False) -> None:
        """Polls for ever and fills gaps. With `once`, returns when it has caught up."""
        async with self._working() as (fetcher, group):

            def follow(source: Source) -> None:
                context = self._context(source, fetcher, live=True)
                history = History(context, live_plan(context)) if source.index else None
                polling = Polling(context, once=once)
                worker = _Worker(context, polling, self._downloading(context), history)
                self._start(worker, group, until_idle=once)

            for source in self.sources:
                follow(source)
            if self.added and not once:
                group.create_task(self._keep_up_with(self.added, follow))

    async def backfill(self, first: date, last: date, scope: Scope) -> None:
        async with self._working() as (fetcher, group):
            for source in self.sources:
                if source.index:
                    context = self._context(source, fetcher, live=False)
                    history = History(context, backfill_plan(context, first, last, scope))
                    worker = _Worker(context, None, self._downloading(context), history)
                    self._start(worker, group, until_idle=True)

    def progress(self) -> list[Progress]:
        # Over a copy, since a page may ask from another thread while a source is being added.
        return [worker.progress() for worker in list(self._workers.values())]

    @asynccontextmanager
    async def _working(self) -> AsyncIterator[tuple[Fetcher, asyncio.TaskGroup]]:
        self._workers, self._tasks = {}, {}
        fetcher = Fetcher(
            self.settings, self.memory, self.clock, use_proxy=self.use_proxy, guard=self.guard
        )
        try:
            async with fetcher, asyncio.TaskGroup() as group:
                yield fetcher, group
        except ExceptionGroup as faults:
            # A source's own failures never get here. What does, such as a full disk, stops all.
            raise faults.exceptions[0] from faults.exceptions[0].__cause__

    def _start(self, worker: _Worker, group: asyncio.TaskGroup, *, until_idle: bool) -> None:
        name = worker.context.source.name
        self._workers[name] = worker
        self._tasks[name] = group.create_task(worker.run(until_idle=until_idle))

    async def _stop(self, name: str) -> None:
        task = self._tasks.pop(name)
        # Repeated, because httpx can swallow a cancellation that comes just as it connects.
        while task.cancel():
            await asyncio.wait([task], timeout=1)
        del self._workers[name]

    async def _keep_up_with(
        self, added: Callable[[], Sequence[Source]], follow: Callable[[Source], None]
    ) -> None:
        declared = {one.name: one for one in self.sources if not isinstance(one, PublicSource)}
        complaint = None
        while True:
            try:
                latest = await asyncio.to_thread(added)
            except DenyutError as error:
                if complaint != (complaint := str(error)):
                    log.error("Keeping the sources as they are: %s", complaint)
            else:
                complaint = None
                wanted = {one.name: PublicSource.of(one) for one in latest} | declared
                await self._change_to(wanted, follow)
            await self.clock.sleep(_LOOK_FOR_ADDED_EVERY_S)

    async def _change_to(
        self, wanted: Mapping[str, Source], follow: Callable[[Source], None]
    ) -> None:
        for name, worker in list(self._workers.items()):
            if wanted.get(name) != worker.context.source:
                await self._stop(name)
            if name not in wanted:
                forget_health(self.memory, name)
                log.info("No longer following %s", name)
        for name, source in wanted.items():
            if name not in self._workers:
                follow(source)
                log.info("Now following %s", name)

    def _context(self, source: Source, fetcher: Fetcher, *, live: bool) -> Context:
        queue = Queue(source, self.memory)
        logbook = Logbook(source.name, self.memory, self.clock, live=live)
        return Context(source, self.settings, self.clock, self.memory, fetcher, queue, logbook)

    def _downloading(self, context: Context) -> Downloading:
        return Downloading(context, self.deliver, self.lacks_body, self._in_flight)
