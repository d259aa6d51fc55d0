"""Which days of a source's index to walk, and walking them, newest first."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta

from denyut.clock import day_of, days_back, start_of
from denyut_scraper.context import Context
from denyut_scraper.failures import MAX_ATTEMPTS, UnavailableError, backoff, retry_time
from denyut_scraper.index_walk import IndexWalk
from denyut_scraper.logbook import Coverage
from denyut_scraper.scopes import EVERYTHING, Scope, business_scope

log = logging.getLogger(__name__)

Plan = Callable[[], Iterator[tuple[date, Scope]]]
"""The days that are still wanted, newest first."""

_TODAY_AGAIN_AFTER = timedelta(minutes=30)
_BAD_DAYS_TO_REPORT = 3
_LONGEST_PAUSE = timedelta(minutes=15)
# An empty or refused day will most likely stay so, and is tried again only after half an hour.
_LASTING_HEAD_START = 6


def backfill_plan(context: Context, first: date, last: date, scope: Scope) -> Plan:
    began = context.clock.now()

    def plan() -> Iterator[tuple[date, Scope]]:
        for day in days_back(min(last, day_of(began)), first):
            known = context.logbook.coverage.get(day)
            just_walked = known and known.state in ("open", "empty") and known.checked_at >= began
            if not just_walked and not _is_covered(known, scope):
                yield day, scope

    return plan


def live_plan(context: Context) -> Plan:
    """Every day since the first run, and before that the business section's recent past.

    Each day is walked once after it ends, however well the feeds did: that costs a few requests,
    and mends whatever they dropped.
    """
    source, logbook = context.source, context.logbook
    first_run = logbook.health.first_run = logbook.health.first_run or context.clock.today()
    logbook.save()
    history = timedelta(days=context.settings.history_days if source.business else 0)
    business = business_scope(source.business or "/")

    def plan() -> Iterator[tuple[date, Scope]]:
        today = context.clock.today()
        if _feeds_missed_some_of_today(context):
            yield today, EVERYTHING
        for day in days_back(today - timedelta(days=1), first_run - history):
            scope = EVERYTHING if day >= first_run else business
            known = logbook.coverage.get(day)
            if not _is_covered(known, scope) and not (known and known.failures >= MAX_ATTEMPTS):
                yield day, scope

    return plan


def _is_covered(known: Coverage | None, scope: Scope) -> bool:
    return bool(
        known and known.state == "complete" and known.scope in (EVERYTHING.name, scope.name)
    )


def _feeds_missed_some_of_today(context: Context) -> bool:
    now, health = context.clock.now(), context.logbook.health
    known = context.logbook.coverage.get(day_of(now))
    walked_at = known.checked_at if known and known.state in ("open", "empty") else None
    if health.unbroken_since is None or health.problems.keys() & {"listings", "quiet"}:
        return walked_at is None or now - walked_at >= _TODAY_AGAIN_AFTER
    return health.unbroken_since > (walked_at or start_of(day_of(now)))


class History:
    def __init__(self, context: Context, plan: Plan) -> None:
        self._plan = plan
        self._context = context
        self._walk: tuple[IndexWalk, Scope] | None = None
        self._retry_at: dict[date, datetime] = {}
        self._failures: Counter[date] = Counter()
        self._bad_days: set[date] = set()
        self._paused_until = context.clock.now()

    def days_waiting(self) -> int:
        """Leaves out days whose index was empty, though they are asked for again later."""
        known = self._context.logbook.coverage
        return sum(day not in known or known[day].state != "empty" for day, _ in self._plan())

    def next_due(self) -> datetime | None:
        if self._walk:
            return self._paused_until
        soonest = None
        for day, _ in self._plan():
            if day not in self._retry_at:
                return self._paused_until
            soonest = min(soonest or self._retry_at[day], self._retry_at[day])
        return soonest and max(soonest, self._paused_until)

    async def step(self) -> None:
        context = self._context
        if self._walk is None:
            now = context.clock.now()
            due = (wanted for wanted in self._plan() if self._retry_at.get(wanted[0], now) <= now)
            if not (wanted := next(due, None)):
                return
            self._walk = (
                IndexWalk(context.source, wanted[0], context.fetcher, context.clock),
                wanted[1],
            )
        walk, scope = self._walk
        context.queue.add(filter(scope.wants, await walk.step()), live=False)
        if walk.outcome:
            self._walk = None
            self._schedule(walk)
            self._record(walk, scope)

    def _record(self, walk: IndexWalk, scope: Scope) -> None:
        logbook = self._context.logbook
        known = logbook.coverage.get(walk.day)
        is_whole, has_ended = walk.outcome == "complete", day_of(walk.started_at) > walk.day
        coverage = Coverage(
            state="open" if is_whole and not has_ended else walk.outcome or "partial",
            scope=scope.name,
            listed=len(walk.seen),
            checked_at=walk.started_at,
            # Time spent offline must not use up a day's tries.
            failures=(known.failures if known else 0)
            + (not is_whole and has_ended and walk.answered),
        )
        logbook.cover(walk.day, coverage)

    def _schedule(self, walk: IndexWalk) -> None:
        context, day, now = self._context, walk.day, self._context.clock.now()
        if walk.outcome == "complete":
            self._retry_at.pop(day, None)
            self._bad_days.clear()
            context.logbook.report("index", None)
            return
        self._failures[day] += 1
        known = context.logbook.coverage.get(day)
        # Retries gather the truly empty days, which together would look like a redesign.
        if not (known and known.state == walk.outcome == "empty"):
            self._bad_days.add(day)
        fault = f"its index for {day}: {walk.fault or 'lists no article (a redesign?)'}"
        if len(self._bad_days) >= _BAD_DAYS_TO_REPORT:
            context.logbook.report("index", fault)
        failures = self._failures[day]
        if walk.fault and failures == 1:
            log.warning("%s: %s", context.source.name, fault)
        if not isinstance(walk.fault, UnavailableError):
            self._retry_at[day] = now + backoff(failures + _LASTING_HEAD_START)
            return
        wait = backoff(failures + 1) if walk.answered else backoff(failures, _LONGEST_PAUSE)
        self._retry_at[day] = retry_time(walk.fault, now, wait)
        if not walk.seen and len(self._bad_days) >= _BAD_DAYS_TO_REPORT:
            self._paused_until = now + backoff(len(self._bad_days) - 1, _LONGEST_PAUSE)
