"""A quick trial of each source: its listings, its index and one article. Stores no news."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from denyut.clock import Clock
from denyut.outlets import why_not_reporting
from denyut_scraper.articles import fetch_article
from denyut_scraper.context import LacksBody
from denyut_scraper.failures import FetchError, UnavailableError
from denyut_scraper.fetcher import Fetcher, Reply
from denyut_scraper.index_walk import parse_index
from denyut_scraper.listings import Link, parse_listing
from denyut_scraper.sources import Source

_ARTICLES_TO_TRY = 2


class Verdict(NamedTuple):
    source: str
    works: bool
    listed: int
    problems: Sequence[str]


async def check_source(
    source: Source, fetcher: Fetcher, lacks_body: LacksBody, clock: Clock
) -> Verdict:
    """A source works if one of its listings yields a recent article whose text can be read."""
    links: dict[str, Link] = {}
    problems = []
    index = source.index_page(clock.today() - timedelta(days=1), 1)
    for url in filter(None, (*source.listings, index)):
        try:
            found = await _list(source, url, fetcher, clock, is_index=url == index)
            links |= {link.id: link for link in found if link.id not in links}
        except FetchError as error:
            problems.append(f"{url}: {error}")
            if isinstance(error, UnavailableError) and not error.reached_page:
                break

    works = False
    reporting = [link for link in links.values() if not why_not_reporting(link.url)]
    if links and not reporting:
        problems.append("it lists only photo, video and advertorial pages")
    for link in reporting[:_ARTICLES_TO_TRY]:
        try:
            article = await fetch_article(source, link, fetcher, clock)
        except FetchError as error:
            problems.append(f"{link.url}: {error}")
            continue
        if works := not await asyncio.to_thread(lacks_body, article):
            break
        problems.append(f"{link.url}: no article text (a redesign or a block page? try `body`)")

    newest = max((link.published_at for link in links.values() if link.published_at), default=None)
    if newest and source.listings and clock.now() - newest > timedelta(hours=source.quiet_hours):
        works = False
        problems.append(f"its newest article is from {newest:%Y-%m-%d %H:%M} WIB")
    return Verdict(source.name, works, len(links), problems)


async def _list(
    source: Source, url: str, fetcher: Fetcher, clock: Clock, *, is_index: bool
) -> list[Link]:
    reply = await fetcher.get(source, url)
    if is_index:
        links = parse_index(reply, source, clock.now()).links
    else:
        links = await links_in(reply, source, fetcher, clock)
    if not links:
        raise UnavailableError("answers, but lists no article")
    return links


async def links_in(reply: Reply, source: Source, fetcher: Fetcher, clock: Clock) -> list[Link]:
    """What a feed or sitemap lists. For an index of sitemaps, the first that lists anything."""
    links, sitemaps = await asyncio.to_thread(parse_listing, reply.content, reply.url, clock.now())
    for sitemap in sitemaps:
        reply = await fetcher.get(source, sitemap)
        links, _ = await asyncio.to_thread(parse_listing, reply.content, reply.url, clock.now())
        if links:
            break
    return links
