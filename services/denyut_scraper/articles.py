"""Fetching one article, with all of its pages."""

import logging
import re
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import parse_qs, urlsplit, urlunsplit

from selectolax.lexbor import LexborHTMLParser

from denyut.clock import Clock
from denyut.messages import RawArticle
from denyut.pages import MAX_PAGE_BYTES
from denyut_scraper.failures import RefusedError
from denyut_scraper.fetcher import Fetcher
from denyut_scraper.listings import Link, absolute
from denyut_scraper.sources import Source

log = logging.getLogger(__name__)

_PAGERS = ".detail__long-nav a, a.detail__anchor-numb, link[rel=next], a[rel=next], .paging a"
_MAX_PAGES = 30


def as_listed(
    source: Source, link: Link, now: datetime, set_aside: str | None = None
) -> RawArticle:
    """The article as far as its listing tells."""
    return RawArticle(
        source=source.name,
        url=link.url,
        title=link.title,
        published_at=link.published_at,
        received_at=now,
        body_selector=source.body or "",
        set_aside=set_aside,
    )


async def fetch_article(source: Source, link: Link, fetcher: Fetcher, clock: Clock) -> RawArticle:
    pages: dict[int, str] = {}
    addresses = {1: _whole(link.url, source.whole_page)}
    while waiting := addresses.keys() - pages.keys():
        number = min(waiting)
        try:
            reply = await fetcher.get(source, addresses[number])
        except RefusedError as error:
            if not pages:
                raise
            # A pager that points at nothing must not cost the other pages.
            log.warning("%s: stored without page %d (%s)", link.url, number, error)
            pages[number] = ""
            continue
        if "html" not in reply.headers.get("content-type", "html").lower():
            raise RefusedError(f"is {reply.headers['content-type'][:60]}, not a web page")
        pages[number] = reply.text()
        if sum(map(len, pages.values())) > MAX_PAGE_BYTES:
            raise RefusedError(f"is over the limit of {MAX_PAGE_BYTES >> 20} MB")
        addresses = dict(_other_pages(pages[number], reply.url)) | addresses
    whole = tuple(pages[number] for number in sorted(pages) if number == 1 or pages[number])
    return as_listed(source, link, clock.now()).model_copy(update={"pages": whole})


def _whole(url: str, whole_page: str | None) -> str:
    parts = urlsplit(url)
    query = filter(None, dict.fromkeys((*parts.query.split("&"), whole_page)))
    return urlunsplit(parts._replace(query="&".join(query), fragment=""))


def _other_pages(html: str, url: str) -> Iterator[tuple[int, str]]:
    """Pager links to this same article. On some sites, `rel=next` is the next article."""
    own_path, _ = _split_page(url)
    for anchor in LexborHTMLParser(html).css(_PAGERS):
        if address := absolute(url, anchor.attrs.get("href") or ""):
            path, number = _split_page(address)
            if path == own_path and 1 < number <= _MAX_PAGES:
                yield number, address


def _split_page(url: str) -> tuple[str, int]:
    """An address's path and page number, from `/slug/2` or `/slug?page=2`."""
    parts = urlsplit(url)
    path = parts.path.rstrip("/")
    if numbered := re.fullmatch(r"(.*-[^/]*)/(\d\d?)", path):
        return numbered[1], int(numbered[2])
    page = parse_qs(parts.query).get("page", [""])[0]
    return path, int(page) if page.isdecimal() and len(page) < 3 else 1
