"""Working through a source's queue: fetch, deliver, and only then mark as done."""

import asyncio
import logging
from collections import Counter
from datetime import datetime, timedelta

from denyut.outlets import why_not_reporting
from denyut_scraper.articles import as_listed, fetch_article
from denyut_scraper.context import Context, Deliver, LacksBody
from denyut_scraper.failures import (
    MAX_ATTEMPTS,
    RefusedError,
    UnavailableError,
    backoff,
    retry_time,
)
from denyut_scraper.logbook import Aspect
from denyut_scraper.queue import Job

log = logging.getLogger(__name__)

_FAILURES_TO_REPORT = 3
# So many new articles failing in a row is an outage or a block, and asking on would be rude.
_FAILURES_TO_PAUSE = 10
_LONGEST_PAUSE = timedelta(minutes=15)
# A page with no body is tried after 24 minutes, 73 minutes, and so on.
_BODILESS_HEAD_START = 6


class Downloading:
    def __init__(
        self, context: Context, deliver: Deliver, lacks_body: LacksBody, in_flight: set[str]
    ) -> None:
        self.outcomes: Counter[str] = Counter()
        self.paused_until = context.clock.now()
        self._context = context
        self._deliver = deliver
        self._lacks_body = lacks_body
        self._in_flight = in_flight
        self._streaks: Counter[Aspect] = Counter()

    def next_due(self) -> datetime | None:
        due = self._context.queue.next_due()
        return due and max(due, self.paused_until)

    async def step(self) -> None:
        queue, now = self._context.queue, self._context.clock.now()
        if not (job := queue.take(now)):
            return
        if job.link.id in self._in_flight:  # Two channels list it, and the other one has it now.
            queue.put_back(job.model_copy(update={"due_at": now + timedelta(seconds=2)}))
            return
        self._in_flight.add(job.link.id)
        try:
            await self._download(job)
        finally:
            self._in_flight.discard(job.link.id)

    async def _download(self, job: Job) -> None:
        context = self._context
        if reason := why_not_reporting(job.link.url):
            return await self._set_aside(job, reason, refused=False)
        try:
            article = await fetch_article(context.source, job.link, context.fetcher, context.clock)
        except RefusedError as error:
            self._tally("fetching", job, f"{job.link.url} {error}")
            return await self._set_aside(job, f"not fetched: {error}", refused=True)
        except UnavailableError as error:
            return await self._postpone(job, error)
        self._tally("fetching", job, None)

        bodiless = await asyncio.to_thread(self._lacks_body, article)
        fault = f"{job.link.url} has no article text (a redesign, or a block page?)"
        self._tally("bodies", job, fault if bodiless else None)
        if not (bodiless and job.headline_stored):
            await self._deliver(article)
            context.logbook.note_stored(job.link.published_at or article.received_at)
            self.outcomes["headline_only" if bodiless else "fetched"] += 1
        if not bodiless or job.attempts >= MAX_ATTEMPTS:
            return context.queue.finish(job, refused=bodiless)
        # The headline counts meanwhile, and the whole article replaces it if it ever comes.
        attempts = max(job.attempts, _BODILESS_HEAD_START) + 1
        due_at = context.clock.now() + backoff(attempts)
        return context.queue.put_back(
            Job(
                link=job.link,
                live=job.live,
                failures=attempts,
                attempts=attempts,
                due_at=due_at,
                headline_stored=True,
            )
        )

    async def _set_aside(self, job: Job, reason: str, *, refused: bool) -> None:
        context = self._context
        await self._deliver(as_listed(context.source, job.link, context.clock.now(), reason))
        context.queue.finish(job, refused=refused)
        self.outcomes["set_aside"] += 1

    async def _postpone(self, job: Job, error: UnavailableError) -> None:
        now = self._context.clock.now()
        self.outcomes["retried"] += 1
        self._tally("fetching", job, f"{job.link.url}: {error}")
        if (excess := self._streaks["fetching"] - _FAILURES_TO_PAUSE) >= 0:
            self.paused_until = now + backoff(excess + 1, _LONGEST_PAUSE)
        attempts = job.attempts + error.reached_page
        if attempts > MAX_ATTEMPTS:
            return await self._set_aside(job, f"not fetched: {error}", refused=True)
        wait = (
            backoff(attempts) if error.reached_page else backoff(job.failures + 1, _LONGEST_PAUSE)
        )
        changes = {"failures": job.failures + 1, "attempts": attempts}
        due_at = retry_time(error, now, wait)
        return self._context.queue.put_back(job.model_copy(update={**changes, "due_at": due_at}))

    def _tally(self, aspect: Aspect, job: Job, fault: str | None) -> None:
        """Only first tries count against the source: a few bad pages are retried for days."""
        if fault is None:
            self._streaks[aspect] = 0
            self.paused_until = self._context.clock.now()
            self._context.logbook.report(aspect, None)
        elif not job.failures:
            log.info("%s: %s", self._context.source.name, fault)
            self._streaks[aspect] += 1
            if self._streaks[aspect] >= _FAILURES_TO_REPORT:
                self._context.logbook.report(aspect, f"article after article fails: {fault}")
