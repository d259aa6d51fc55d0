"""One day of a date index, page by page.

Detik's cache sometimes answers a request for one page with another, and status 200. So every page
is checked against what was asked for, and a repeat is never taken for the end of the day.
"""

import re
from datetime import date, datetime
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from denyut.clock import Clock, day_of
from denyut_scraper.failures import (
    FetchError,
    MissingError,
    RefusedError,
    UnavailableError,
    backoff,
)
from denyut_scraper.fetcher import Fetcher, Reply
from denyut_scraper.listings import Link, absolute, make_link
from denyut_scraper.sources import Source

_TRIES_A_PAGE = 4
_MAX_FAILED_PAGES = 2
_MAX_PAGES = 500
_FULL_PAGE = 20
_NEXT_LABELS = ("next", "selanjutnya", "berikutnya", "»")

Outcome = Literal["complete", "empty", "partial"]


class IndexPage(NamedTuple):
    links: list[Link]
    number: int | None
    """The page that its pager says it is, or that its Next link implies."""
    has_pager: bool
    next_url: str


def parse_index(reply: Reply, source: Source, now: datetime) -> IndexPage:
    tree = LexborHTMLParser(reply.text())
    found = (
        make_link(reply.url, anchor.attrs.get("href") or "", anchor.text(), _card_time(anchor), now)
        for anchor in tree.css(source.index_links)
    )
    pager = tree.css(".pagination a, a[rel=next]")
    onward = (
        absolute(reply.url, anchor.attrs.get("href") or "")
        for anchor in pager
        if anchor.attrs.get("rel") == "next"
        or anchor.text().strip().lower().startswith(_NEXT_LABELS)
    )
    active = tree.css_first(".pagination__item--active, .pagination .active")
    label = active.text().strip()[:9] if active else ""
    next_url = next((url for url in onward if url.partition("#")[0] != reply.url), "")
    following = re.search(r"(?:[?&]page=|/(?:page|indeks)/)(\d{1,4})\b", next_url)
    return IndexPage(
        links=list({link.id: link for link in found if link}.values()),
        number=int(label) if label.isdecimal() else int(following[1]) - 1 if following else None,
        has_pager=bool(pager),
        next_url=next_url,
    )


def _card_time(anchor: LexborNode) -> str:
    card: LexborNode | None = anchor
    while card and card.tag not in ("article", "li"):
        card = card.parent
    stamp = card.css_first("[d-time], time[datetime]") if card else None
    return (stamp.attrs.get("d-time") or stamp.attrs.get("datetime") or "") if stamp else ""


class IndexWalk:
    """Call `step` until `outcome` is set. One step is one request, so live news can cut in."""

    def __init__(self, source: Source, day: date, fetcher: Fetcher, clock: Clock) -> None:
        self.day = day
        self.started_at = clock.now()
        self.outcome: Outcome | None = None
        self.fault: FetchError | None = None
        self.seen: set[str] = set()
        self.answered = True
        self._source = source
        self._fetcher = fetcher
        self._clock = clock
        self._number = 1
        self._tries = 0
        self._failed_pages = 0
        self._fullest = 0
        self._previous: IndexPage | None = None

    async def step(self) -> list[Link]:
        if self._tries > 1:
            await self._clock.sleep(backoff(self._tries - 1).total_seconds())
        self._tries += 1
        try:
            page = await self._fetch()
        except FetchError as error:
            self._failed(error)
            return []
        if not page.links and (self._number == 1 or self._might_be_past_the_end()):
            if self._tries > 1:  # Asked twice, since a block page has no links either.
                self._end()
        elif fault := self._why_wrong(page):
            if self._tries == _TRIES_A_PAGE and self._is_past_the_end(page):
                self._end()
            else:
                self._failed(UnavailableError(fault))
        elif self._tries == 1 and self._number > 1 and page.has_pager and page.number is None:
            return page.links  # It looks like the last page, but does not say which; ask again.
        else:
            return self._accept(page)
        return []

    async def _fetch(self) -> IndexPage:
        # The site's own Next link follows a change in how it spells pages. Ours is another key
        # in its cache. So the tries alternate.
        url = self._source.index_page(self.day, self._number)
        if (
            self._previous
            and self._previous.next_url
            and (self._tries % 2 or not self._has_pages())
        ):
            url = self._previous.next_url
        headers = {"Cache-Control": "no-cache"} if self._tries > 1 else None
        reply = await self._fetcher.get(self._source, url, headers)
        return parse_index(reply, self._source, self._clock.now())

    def _why_wrong(self, page: IndexPage) -> str | None:
        days = {day_of(link.published_at) for link in page.links if link.published_at}
        if not page.links:
            return "lists no article"
        if days and self.day not in days:
            return f"lists articles of {max(days)}"
        if page.number not in (None, self._number):
            return f"is answered with page {page.number}"
        if page.number is None and {link.id for link in page.links} <= self.seen:
            return "repeats an earlier page"
        return None

    def _accept(self, page: IndexPage) -> list[Link]:
        self.seen |= {link.id for link in page.links}
        self._previous = page
        self._fullest = max(self._fullest, len(page.links))
        self._number += 1
        self._tries = 0
        if not page.next_url and (page.has_pager or not self._has_pages()):
            self._end()
        elif self._number > _MAX_PAGES:
            self.fault = RefusedError(f"has more than {_MAX_PAGES} pages")
            self._end()
        return page.links

    def _failed(self, error: FetchError) -> None:
        if isinstance(error, MissingError) and self._might_be_past_the_end():
            return self._end()
        unreachable = isinstance(error, UnavailableError) and not error.reached_page
        self.answered = not unreachable
        futile = unreachable or (isinstance(error, RefusedError) and self._number == 1)
        if self._tries < _TRIES_A_PAGE and not futile:
            return None
        retry_at = error.retry_at if isinstance(error, UnavailableError) else None
        reason = f"page {self._number}: {error}"
        is_refused = isinstance(error, RefusedError)
        self.fault = (
            RefusedError(reason) if is_refused else UnavailableError(reason, retry_at=retry_at)
        )
        self._failed_pages += 1
        if futile or self._failed_pages >= _MAX_FAILED_PAGES or not self._has_pages():
            return self._end()
        # The rest of the day is worth having now; the day stays partial and is walked again.
        self._previous = IndexPage([], None, has_pager=False, next_url="")
        self._number += 1
        self._tries = 0
        return None

    def _end(self) -> None:
        self.outcome = "partial" if self.fault else "complete" if self.seen else "empty"

    def _has_pages(self) -> bool:
        return "{page}" in (self._source.index or "")

    def _might_be_past_the_end(self) -> bool:
        return self._previous is not None and not self._previous.next_url

    def _is_past_the_end(self, page: IndexPage) -> bool:
        """For a page that stayed wrong. Some pagers offer Next even on the day's last page."""
        previous = self._previous
        if previous is None or not {link.id for link in page.links} <= self.seen:
            return False
        full = self._fullest if previous.next_url else _FULL_PAGE
        return len(previous.links) < full or (page.has_pager and not page.links)
