"""Articles that are listed but not yet stored. The queue outlives the process."""

import heapq
import zlib
from collections.abc import Iterable
from datetime import UTC, datetime

from pydantic import AwareDatetime, BaseModel

from denyut.stores import Memory
from denyut_scraper.listings import Link
from denyut_scraper.sources import Source

_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


class Job(BaseModel):
    link: Link
    live: bool
    failures: int = 0
    attempts: int = 0
    """The failures that may have been this page's own fault."""
    due_at: AwareDatetime = _LONG_AGO
    headline_stored: bool = False


class Queue:
    def __init__(self, source: Source, memory: Memory) -> None:
        self._memory = memory
        self._table = f"queue:{source.name}"
        # A refused article is marked with this, and tried again once its source is edited.
        self.declaration = f"{source.name} {zlib.crc32(source.model_dump_json().encode()):08x}"
        self._jobs: dict[str, Job] = {}
        self._resting: list[tuple[datetime, str]] = []
        self._ready: list[tuple[bool, bool, float, str]] = []
        for stored in memory.items(self._table).values():
            job = Job.model_validate_json(stored)
            # Whoever restarts after an outage expects a try now.
            self._hold(job if job.headline_stored else job.model_copy(update={"due_at": _LONG_AGO}))

    def __len__(self) -> int:
        return len(self._jobs)

    def add(self, links: Iterable[Link], *, live: bool) -> None:
        fresh = {link.id: link for link in links if link.id not in self._jobs}
        done = self._done(fresh)
        jobs = [Job(link=link, live=live) for link in fresh.values() if link.id not in done]
        if jobs:
            self._save(jobs)

    def take(self, now: datetime) -> Job | None:
        """The next job that is due: first tries before retries, live news first, newest first."""
        while self._resting and self._resting[0][0] <= now:
            job = self._jobs[heapq.heappop(self._resting)[1]]
            age = -(job.link.published_at or now).timestamp()
            heapq.heappush(self._ready, (job.failures > 0, not job.live, age, job.link.id))
        while self._ready:
            job = self._jobs[heapq.heappop(self._ready)[-1]]
            if not self._done([job.link.id]):  # Another source or process may have fetched it.
                return job
            self._memory.write({self._table: {job.link.id: None}})
            del self._jobs[job.link.id]
        return None

    def next_due(self) -> datetime | None:
        return _LONG_AGO if self._ready else self._resting[0][0] if self._resting else None

    def put_back(self, job: Job) -> None:
        self._save([job])

    def finish(self, job: Job, *, refused: bool = False) -> None:
        """Call only once the article, or the reason that it was refused, is stored."""
        mark = self.declaration if refused else ""
        self._memory.write({"done": {job.link.id: mark}, self._table: {job.link.id: None}})
        del self._jobs[job.link.id]

    def unfetched(self) -> int:
        return sum(not job.headline_stored for job in self._jobs.values())

    def _done(self, ids: Iterable[str]) -> set[str]:
        marks = self._memory.get("done", list(ids))
        return {key for key, mark in marks.items() if mark in ("", self.declaration)}

    def _save(self, jobs: list[Job]) -> None:
        self._memory.write({self._table: {job.link.id: job.model_dump_json() for job in jobs}})
        for job in jobs:
            self._hold(job)

    def _hold(self, job: Job) -> None:
        self._jobs[job.link.id] = job
        heapq.heappush(self._resting, (job.due_at, job.link.id))
