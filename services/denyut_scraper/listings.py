"""Links to articles, from RSS and Atom feeds and from sitemaps."""

import io
import re
import zlib
from datetime import datetime, timedelta
from typing import NamedTuple
from urllib.parse import urljoin
from xml.etree import ElementTree

import feedparser
from pydantic import AwareDatetime, BaseModel

from denyut.dates import is_possible, parse_time
from denyut.identity import id_from_url
from denyut.outlets import web_address
from denyut.pages import MAX_PAGE_BYTES
from denyut_scraper.failures import RefusedError, UnavailableError

# A general sitemap lists an outlet's whole past, and only its recent part is news.
_SITEMAP_REACH = timedelta(days=7)
_MAX_UNDATED_LINKS = 200
_MAX_SITEMAPS = 30


class Link(BaseModel):
    id: str
    url: str
    title: str = ""
    published_at: AwareDatetime | None = None


class Listing(NamedTuple):
    links: list[Link]
    sitemaps: list[str]
    """The sitemaps to read next, if this is an index of them."""


def make_link(base: str, href: str, title: str, when: str, now: datetime) -> Link | None:
    url = absolute(base, href)
    if not url or not (link_id := id_from_url(url)):
        return None
    moment = parse_time(when[:100])
    return Link(
        id=link_id,
        url=url,
        title=" ".join(title[:1000].split()).encode(errors="replace").decode(),
        published_at=moment if moment and is_possible(moment, now) else None,
    )


def absolute(base: str, href: str) -> str:
    """The web address that `href` points to from `base`, or empty."""
    try:
        return web_address(urljoin(base, href.strip())) if 0 < len(href.strip()) < 2000 else ""
    except ValueError:
        return ""


def parse_listing(content: bytes, url: str, now: datetime) -> Listing:
    try:
        if content.startswith(b"\x1f\x8b"):
            content = zlib.decompressobj(wbits=31).decompress(content, 4 * MAX_PAGE_BYTES)
        if re.search(rb"<(?:urlset|sitemapindex)\b", content[:2000]):
            return _parse_sitemap(ElementTree.fromstring(content.lstrip()), url, now)
        # A stream, because feedparser would take bytes that look like a path for a file to open.
        feed = feedparser.parse(
            io.BytesIO(content), sanitize_html=False, resolve_relative_uris=False
        )
    except (ElementTree.ParseError, zlib.error, ValueError, LookupError, OverflowError) as error:
        raise UnavailableError(f"is not a well-formed feed or sitemap ({error})") from error
    if not feed.get("version") and not feed.entries:
        raise UnavailableError("answers with something else than a feed or sitemap (a block page?)")
    links = []
    for entry in map(dict, feed.entries):
        when = entry.get("published") or entry.get("updated") or ""
        links.append(make_link(url, entry.get("link", ""), entry.get("title", ""), when, now))
    return Listing(list(filter(None, links)), [])


def _parse_sitemap(root: ElementTree.Element, url: str, now: datetime) -> Listing:
    def field(entry: ElementTree.Element, path: str) -> str:
        return (entry.findtext("/".join(f"{{*}}{step}" for step in path.split("/"))) or "").strip()

    recent, undated = [], []
    for entry in root:
        changed = parse_time(field(entry, "news/publication_date") or field(entry, "lastmod"))
        if changed is None:
            undated.append(entry)
        elif changed >= now - _SITEMAP_REACH:
            recent.append(entry)
    entries = recent + undated[:_MAX_UNDATED_LINKS]
    if root.tag.endswith("sitemapindex"):
        children = list(filter(None, (absolute(url, field(entry, "loc")) for entry in entries)))
        of_news = [child for child in children if "news" in child.rpartition("/")[2]]
        if len(of_news or children) > _MAX_SITEMAPS:
            raise RefusedError(f"lists over {_MAX_SITEMAPS} sitemaps; name the ones for news")
        return Listing([], of_news or children)
    links = (
        make_link(
            url,
            field(one, "loc"),
            field(one, "news/title"),
            field(one, "news/publication_date"),
            now,
        )
        for one in entries
    )
    return Listing(list(filter(None, links)), [])
