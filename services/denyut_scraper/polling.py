"""Reading a source's feeds and sitemaps, and noticing what they can no longer show."""

import json
import logging
from collections import Counter
from datetime import datetime, timedelta

from denyut.clock import day_of, days_back, start_of
from denyut_scraper.context import Context
from denyut_scraper.failures import FetchError, UnavailableError, backoff, retry_time
from denyut_scraper.listings import Link, parse_listing
from denyut_scraper.logbook import Coverage

log = logging.getLogger(__name__)

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Polling:
    def __init__(self, context: Context, *, once: bool) -> None:
        self._context = context
        self._once = once
        self._interval = timedelta(seconds=context.settings.poll_interval_s)
        self._due = dict.fromkeys(context.source.listings, context.clock.now())
        self._failures: Counter[str] = Counter()
        self._faults: dict[str, str] = {}

    def next_due(self) -> datetime | None:
        return min(self._due.values(), default=None)

    async def step(self) -> None:
        context = self._context
        url = min(self._due, key=self._due.__getitem__)
        try:
            links = await self._read(url, follow=True)
        except FetchError as error:
            self._failures[url] += 1
            wait = backoff(self._failures[url], self._interval)
            self._due[url] = retry_time(error, context.clock.now(), wait)
            if self._once and (self._failures[url] > 3 or not isinstance(error, UnavailableError)):
                del self._due[url]
            if url not in self._faults:
                log.warning("%s: %s: %s", context.source.name, url, error)
            self._faults[url] = f"{url}: {error}"
        else:
            self._failures[url] = 0
            self._faults.pop(url, None)
            self._due[url] = context.clock.now() + self._interval
            if self._once:
                del self._due[url]
            self._note_reach(links)
        all_fail = len(self._faults) == len(set(context.source.listings))
        context.logbook.report("listings", self._faults[url] if all_fail else None)

    async def _read(self, url: str, *, follow: bool) -> list[Link]:
        """Queues what is new at `url`. Returns all that it lists, or nothing if it is unchanged."""
        context = self._context
        key = f"{context.queue.declaration} {url}"
        conditions = json.loads(context.memory.get("validators", [key]).get(key, "{}"))
        reply = await context.fetcher.get(context.source, url, conditions)
        if reply.status == 304:
            return []
        links, sitemaps = parse_listing(reply.content, reply.url, context.clock.now())
        if sitemaps and follow:
            return await self._read_each(sitemaps)
        if not links:
            raise UnavailableError("answers, but lists no article")
        context.queue.add(links, live=True)
        # Saved after the links are queued: the other way round, a crash would lose them.
        conditions = {
            condition: reply.headers[header]
            for header, condition in _VALIDATORS.items()
            if header in reply.headers and reply.headers[header].isascii()
        }
        context.memory.write({"validators": {key: json.dumps(conditions)}})
        return links

    async def _read_each(self, sitemaps: list[str]) -> list[Link]:
        links, errors = [], []
        for sitemap in sitemaps:
            try:
                links += await self._read(sitemap, follow=False)
            except FetchError as error:
                errors.append(error)
        if len(errors) == len(sitemaps):
            raise errors[0]
        return links

    def _note_reach(self, links: list[Link]) -> None:
        source, logbook, now = (
            self._context.source,
            self._context.logbook,
            self._context.clock.now(),
        )
        health = logbook.health
        times = [link.published_at for link in links if link.published_at]
        last_poll = health.polled_at or now
        # A listing that no longer reaches back to the last poll has dropped articles unseen.
        oldest = min(times, default=now) if links else last_poll
        if health.unbroken_since is None:
            health.unbroken_since = oldest
        elif oldest > last_poll and now - last_poll > 2 * self._interval:
            health.unbroken_since = oldest
            remedy = "filling it from the index" if source.index else "it has no index to fill from"
            log.warning("%s: gap since %s; %s", source.name, f"{last_poll:%d %b %H:%M}", remedy)
        if not source.index:
            for day in days_back(day_of(now) - timedelta(days=1), day_of(last_poll)):
                whole = health.unbroken_since <= start_of(day)
                coverage = Coverage(
                    state="complete" if whole else "partial", scope="feed", checked_at=now
                )
                logbook.cover(day, coverage)
        health.polled_at = now
        if times or links:
            health.newest_listed_at = max(*times or [now], health.newest_listed_at or oldest)
        logbook.save()
        newest = health.newest_listed_at or now
        is_quiet = now - newest > timedelta(hours=source.quiet_hours)
        problem = f"it has listed nothing new since {newest:%Y-%m-%d %H:%M} WIB"
        logbook.report("quiet", problem if is_quiet else None)
