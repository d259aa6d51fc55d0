"""What is known of each source: its health, and which days have been collected."""

import logging
from datetime import date, datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime, BaseModel

from denyut.clock import Clock
from denyut.stores import Memory

log = logging.getLogger(__name__)

_DEAD_AFTER = timedelta(minutes=10)

Aspect = Literal["listings", "quiet", "fetching", "bodies", "index"]


class Health(BaseModel):
    first_run: date | None = None
    polled_at: AwareDatetime | None = None
    unbroken_since: AwareDatetime | None = None
    """The feeds have missed nothing published from then until `polled_at`."""
    newest_listed_at: AwareDatetime | None = None
    newest_stored_at: AwareDatetime | None = None
    problems: dict[Aspect, str] = {}
    failing_since: AwareDatetime | None = None

    def is_dead(self, now: datetime) -> bool:
        """Failing for longer than a passing fault would, so that a person should hear of it."""
        return self.failing_since is not None and now - self.failing_since >= _DEAD_AFTER


class Coverage(BaseModel):
    state: Literal["complete", "open", "partial", "empty"]
    """`open`: complete as of `checked_at`, when the day had not ended."""
    scope: str
    listed: int | None = None
    checked_at: AwareDatetime
    failures: int = 0


def read_health(memory: Memory) -> dict[str, Health]:
    return {name: Health.model_validate_json(note) for name, note in memory.items("health").items()}


def forget_health(memory: Memory, source: str) -> None:
    """For a source that was removed, which would otherwise be shown as it last was for ever."""
    memory.write({"health": {source: None}})


def read_coverage(memory: Memory, source: str) -> dict[date, Coverage]:
    notes = memory.items(f"coverage:{source}").items()
    return {date.fromisoformat(day): Coverage.model_validate_json(note) for day, note in notes}


class Logbook:
    """One source's entries. A backfill records coverage, and leaves health to the live run."""

    def __init__(self, source: str, memory: Memory, clock: Clock, *, live: bool) -> None:
        self._clock = clock
        self._source = source
        self._memory = memory
        self._live = live
        self.health = read_health(memory).get(source, Health()) if live else Health()
        self.coverage = read_coverage(memory, source)
        self._announced: set[Aspect] = set()

    def report(self, aspect: Aspect, problem: str | None) -> None:
        """Says once that a problem began, and once that it ended."""
        if problem and aspect not in self._announced:
            log.error("Source %s is failing: %s", self._source, problem)
            self._announced.add(aspect)
        if problem == self.health.problems.get(aspect):
            return
        if problem:
            self.health.problems[aspect] = problem
        else:
            log.info("Source %s recovered from: %s", self._source, self.health.problems.pop(aspect))
            self._announced.discard(aspect)
        since = self.health.failing_since or self._clock.now()
        self.health.failing_since = since if self.health.problems else None
        self.save()

    def note_stored(self, published_at: datetime) -> None:
        if not self.health.newest_stored_at or published_at > self.health.newest_stored_at:
            self.health.newest_stored_at = published_at
            self.save()

    def cover(self, day: date, coverage: Coverage) -> None:
        self.coverage[day] = coverage
        self._memory.write({f"coverage:{self._source}": {str(day): coverage.model_dump_json()}})

    def save(self) -> None:
        if self._live:
            self._memory.write({"health": {self._source: self.health.model_dump_json()}})
