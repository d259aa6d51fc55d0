"""Finding an outlet's feed from the address that an analyst pastes."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import timedelta
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from denyut.clock import Clock
from denyut.errors import InputError
from denyut.outlets import web_address
from denyut.settings import Settings
from denyut_scraper.check import links_in
from denyut_scraper.failures import FetchError, NotPublicError, UnavailableError
from denyut_scraper.fetcher import Fetcher, Reply
from denyut_scraper.guard import PUBLIC_ONLY, Guard
from denyut_scraper.listings import Link, absolute
from denyut_scraper.sources import PublicSource, Source, site_of

_TIME_LIMIT_S = 20
# Short enough that a site which is silent on https can still be tried on http.
_REQUEST_TIMEOUT_S = 8
_ABANDONED_AFTER = timedelta(days=180)
_MAX_ADDRESS_LENGTH = 2000
_MAX_HINTS_OF_A_KIND = 3
_USUAL_PLACES = (
    "/feed/",
    "/rss",
    "/rss/terkini.xml",
    "/rss.xml",
    "/feeds/posts/default",
    "/sitemap_news.xml",
    "/sitemap-news.xml",
    "/news-sitemap.xml",
)
_DECLARED_FEEDS = "link[type*='rss+xml'], link[type*='atom+xml']"
_LINKED_FEEDS = "a[href*='/rss'], a[href*='/feed/'], a[href$='/feed']"
_READERS_COMMENT = re.compile(r"#comment|[?&]showComment=")


async def discover(address: str, settings: Settings, *, guard: Guard = PUBLIC_ONLY) -> Source:
    """A source for a site's page, its feed or its news sitemap. Nothing is stored."""
    urls = _spellings(address)
    timeout_s = min(settings.request_timeout_s, _REQUEST_TIMEOUT_S)
    impatient, clock = settings.model_copy(update={"request_timeout_s": timeout_s}), Clock()
    try:
        async with (
            asyncio.timeout(_TIME_LIMIT_S),
            Fetcher(impatient, _PassingMemory(), clock, guard=guard) as fetcher,
        ):
            return await _Search(urls, fetcher, clock).run()
    except TimeoutError:
        raise InputError(
            f"found no feed at {site_of(urls[0])} within {_TIME_LIMIT_S} seconds; "
            "try again, or give the address of the feed itself"
        ) from None


def _spellings(address: str) -> list[str]:
    text = address.strip().partition("#")[0]
    urls = [text] if re.match(r"\w+://", text) else [f"https://{text}", f"http://{text}"]
    site = web_address(urls[0]) and site_of(urls[0])
    if not site or " " in text or len(text) > _MAX_ADDRESS_LENGTH:
        raise InputError(f"{address[:80]!r} is not a site's address, such as https://koran.example")
    return urls


class _AnyPublicSite(PublicSource):
    """Where a site has moved to, and where it keeps its feed, is not known yet."""

    def allows(self, url: str) -> bool:
        return site_of(url) is not None


class _Search:
    def __init__(self, urls: list[str], fetcher: Fetcher, clock: Clock) -> None:
        self._urls = urls
        self._fetcher = fetcher
        self._clock = clock
        self._probe = _AnyPublicSite(name="probe", feeds=tuple(urls))
        self._why_none = "it has no feed or news sitemap that lists articles"

    async def run(self) -> Source:
        page = await self._open()
        if source := await self._source_at(page):
            return source
        for url in await asyncio.to_thread(self._candidates, page):
            try:
                reply = await self._fetcher.get(self._probe, url)
            except FetchError:
                continue
            if source := await self._source_at(reply):
                return source
        raise InputError(
            f"cannot follow {site_of(page.url)}: {self._why_none}; "
            "if you know a feed of it, give that address"
        )

    async def _open(self) -> Reply:
        faults = []
        for url in self._urls:
            try:
                return await self._fetcher.get(self._probe, url)
            except FetchError as error:
                faults.append(error)
                unreachable = isinstance(error, UnavailableError) and not error.reached_page
                if not unreachable or isinstance(error, NotPublicError):
                    break
        raise InputError(f"cannot read {url}: {faults[-1]}") from faults[-1]

    def _candidates(self, page: Reply) -> list[str]:
        """What the site itself points to, then the usual places: a section's before the site's."""
        try:
            tree = LexborHTMLParser(page.text())
        except FetchError:
            tree = LexborHTMLParser("")
        declared, linked = (
            [node.attrs.get("href") or "" for node in tree.css(selector)]
            for selector in (_DECLARED_FEEDS, _LINKED_FEEDS)
        )
        section = urlsplit(page.url).path.rstrip("/")
        hints = (
            declared,
            [f"{section}/rss", f"{section}/feed/"] if section else [],
            # A link in the page's text may well be to another outlet's feed.
            [href for href in linked if _is_within(absolute(page.url, href), page.url)],
            [url for url in self._fetcher.sitemaps(page.url) if "news" in url.rpartition("/")[2]],
        )
        hrefs = [href for kind in hints for href in kind[:_MAX_HINTS_OF_A_KIND]]
        urls = dict.fromkeys(absolute(page.url, href) for href in (*hrefs, *_USUAL_PLACES))
        return [url for url in urls if url and url != page.url]

    async def _source_at(self, reply: Reply) -> Source | None:
        try:
            links = await links_in(reply, self._probe, self._fetcher, self._clock)
        except FetchError:
            return None
        # A general sitemap has no titles, and lists tags and menus too.
        articles = [link for link in links if link.title and not _READERS_COMMENT.search(link.url)]
        newest = max((link.published_at for link in articles if link.published_at), default=None)
        if newest and self._clock.now() - newest > _ABANDONED_AFTER:
            self._why_none = f"the newest article in its feed is from {newest:%Y-%m-%d}"
            return None
        return _following(reply.url, articles) if articles else None


def _is_within(url: str, page_url: str) -> bool:
    return f".{site_of(url)}".endswith(f".{site_of(page_url)}")


def _following(listing: str, articles: list[Link]) -> Source | None:
    elsewhere = {site_of(link.url) for link in articles if not _is_within(link.url, listing)}
    try:
        return PublicSource.following(listing, hosts=sorted(filter(None, elsewhere)))
    except ValueError:
        return None


class _PassingMemory:
    """Holds the pace of one search, which must leave nothing in the data folder."""

    def __init__(self) -> None:
        self._tables: defaultdict[str, dict[str, str | None]] = defaultdict(dict)

    def get(self, table: str, keys: Collection[str]) -> Mapping[str, str]:
        return {key: note for key, note in self.items(table).items() if key in keys}

    def items(self, table: str) -> Mapping[str, str]:
        return {key: note for key, note in self._tables[table].items() if note is not None}

    def write(self, tables: Mapping[str, Mapping[str, str | None]]) -> None:
        for table, notes in tables.items():
            self._tables[table].update(notes)
