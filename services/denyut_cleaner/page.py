"""An article's title, time, author and body from its HTML.

Sites change, so each fact is looked for in several places, and a general extractor takes over
when no known selector finds the body.
"""

import json
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from denyut.dates import parse_time
from denyut.messages import RawArticle
from denyut.outlets import web_address, why_not_reporting
from denyut.pages import TOO_MANY_TAGS, has_too_many_tags
from denyut_cleaner.plain_text import element_text, one_line, plain_text

_BODY_SELECTORS = (
    ".detail__body-text",
    ".itp_bodycontent",
    "#detikdetailtext",
    ".detail_text",
    ".text_detail",
    ".read__content",
    "[itemprop=articleBody]",
)
# Detik's `pubdate` is left out: it ends in Z, and is WIB.
_TIME_METAS = ("article:published_time", "dtk:publishdate", "publishdate", "content_publisheddate")
_NOT_REPORTING = {"foto": "photo page", "photo": "photo page", "video": "video page"}
_MIN_EXTRACTED_CHARACTERS = 80


@dataclass(frozen=True)
class Page:
    url: str = ""
    title: str = ""
    text: str = ""
    author: str = ""
    published_at: datetime | None = None
    edited_at: datetime | None = None
    set_aside: str | None = None


def read_pages(raw: RawArticle) -> Page:
    """One article from all of its pages. A block page or a notice gives an empty result."""
    first, *rest = (_read_page(html, raw) for html in raw.pages)
    lines = first.text.splitlines()
    for page in rest:
        # Later pages repeat the lead, or all of the article when it was served whole.
        earlier = set(lines)
        lines += [line for line in page.text.splitlines() if line not in earlier]
    return replace(first, text="\n".join(lines))


def _read_page(html: str, raw: RawArticle) -> Page:
    wanted = html if raw.body_selector else _without_menus(html)
    if has_too_many_tags(wanted):
        return Page(set_aside=TOO_MANY_TAGS)
    document = _Document(wanted)
    published_at = document.published_at()
    if published_at is None and wanted is not html and not has_too_many_tags(html):
        document = _Document(html)
        published_at = document.published_at()
    page = Page(
        url=document.url(),
        title=one_line(document.title()),
        author=document.author(),
        published_at=published_at,
        edited_at=document.edited_at(),
        set_aside=document.why_not_reporting(),
    )
    if text := document.body(raw.body_selector):
        return replace(page, text=text)
    if page.set_aside or has_too_many_tags(html):
        return page
    if not document.claims_to_be_an_article():
        if raw.title and _share_of_words(raw.title, page.title) < 0.5:
            return Page()
        if not raw.title and not document.shows_one_date():
            # Fetched, it is a block page or a listing. Saved by a user, it is shown but undated.
            if raw.url:
                return Page()
            page = replace(page, published_at=None)
    return replace(page, text=_extracted_text(html, page.title))


def _without_menus(html: str) -> str:
    """A Detik page's head and its article. Menus and sidebars are most of the parsing."""
    for marker in ("itp_bodycontent", 'class="detail_text"'):
        if (text := html.rfind(marker)) > 0:
            start, end = html.rfind("<article", 0, text), html.find("</article>", text)
            head_end = html.find("</head>", 0, max(start, 0))
            article = html[start:end]
            # Cards nested in it, or parts of it elsewhere, are a layout that we do not know.
            is_plain = (
                min(head_end, end) > 0 and "<h1" in article and article.count("<article") == 1
            )
            if is_plain and "</article>" not in article and marker not in html[head_end:start]:
                return html[:head_end] + article
            break
    return html


def _share_of_words(title: str, text: str) -> float:
    """How much of `title` recurs in `text`."""
    wanted, found = (set(re.findall(r"\w{3,}", one.lower())) for one in (title, text))
    return len(wanted & found) / len(wanted) if wanted else 1


def _extracted_text(html: str, title: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # It warns of a SOCKS library that we never use.
        import trafilatura  # Half a second to import, and most pages never need it.

    found = trafilatura.extract(html, include_comments=False, favor_precision=True) or ""
    text = "\n".join(line for line in plain_text(found).splitlines() if line != title)
    # Given a page with no body, the extractor returns its footer, the same for every article.
    is_article = len(text) >= _MIN_EXTRACTED_CHARACTERS and _share_of_words(title, text) >= 0.2
    return text if is_article else ""


def _outermost(nodes: Sequence[LexborNode]) -> list[LexborNode]:
    found = {node.mem_id for node in nodes}
    outermost: list[LexborNode] = []
    for node in nodes:
        ancestor = node.parent if outermost else None
        while ancestor and ancestor.mem_id not in found:
            ancestor = ancestor.parent
        if ancestor is None:
            outermost.append(node)
    return outermost


class _Document:
    def __init__(self, html: str) -> None:
        self._tree = LexborHTMLParser(html)
        self._meta: dict[str, str] = {}
        for node in self._tree.tags("meta"):
            tag = node.attributes
            name = tag.get("name") or tag.get("property") or tag.get("itemprop") or ""
            # Detik's listing pages fill the article fields with a dash.
            if content := (tag.get("content") or "").strip(" -"):
                self._meta.setdefault(name.lower(), content)

    def url(self) -> str:
        if url := self._meta.get("og:url"):
            return url
        link = self._tree.css_first("link[rel=canonical]")
        return (link.attributes.get("href") or "") if link else ""

    def title(self) -> str:
        headings = self._tree.tags("h1")
        return (
            next(
                (
                    one.text()
                    for one in headings
                    if "detail__title" in (one.attrs.get("class") or "")
                ),
                "",
            ).strip()
            or self._meta.get("og:title")
            or self._linked_text("headline")
            or self._text("h1")
            or self._text("title")
        )

    def author(self) -> str:
        named = self._meta.get("dtk:author") or self._text(".detail__author, .box-kolumnis h5")
        author = self._linked_data.get("author") if not named else None
        if isinstance(author, dict) and isinstance(author.get("name"), str):
            named = author["name"].encode(errors="replace").decode()
        named = named or self._text(".author") or self._meta.get("author", "")
        return named.partition(" - ")[0]

    def published_at(self) -> datetime | None:
        return next(filter(None, map(parse_time, self._publication_times())), None)

    def _publication_times(self) -> Iterator[str]:
        yield self._meta.get("dtk:publishdateunix", "")
        yield self._linked_text("datePublished")
        yield from (self._meta.get(name, "") for name in (*_TIME_METAS, "datepublished"))
        yield self._text(".detail__date, .read__time, .kcm-date")
        if stamp := self._tree.css_first("time[datetime]"):
            yield stamp.attributes["datetime"] or ""
        yield self._text(".date")

    def edited_at(self) -> datetime | None:
        stated = self._linked_text("dateModified") or self._meta.get("article:modified_time", "")
        return parse_time(stated)

    def claims_to_be_an_article(self) -> bool:
        """An article's metadata has its date. A home page or a block page has none."""
        names = ("dtk:publishdateunix", *_TIME_METAS)
        return bool(self._linked_text("datePublished")) or any(map(self._meta.get, names))

    def shows_one_date(self) -> bool:
        """An article shows its date, where a listing shows many and a block page none."""
        if "dtk:acctype" in self._meta and "dtk:articleid" not in self._meta:
            return False  # Detik's listings call themselves articles, but have no id.
        is_typed = self._meta.get("og:type") == "article"
        stamps = self._tree.css("time[datetime], .date")
        return self.published_at() is not None and (is_typed or len(stamps) <= 2)

    def why_not_reporting(self) -> str | None:
        names = ("dtk:contenttype", "contenttype", "dtk:articletype", "articletype", "og:type")
        declared = " ".join(self._meta.get(name, "") for name in names).lower()
        if "advertorial" in declared:
            return "advertorial"
        reasons = (reason for word, reason in _NOT_REPORTING.items() if word in declared)
        return next(reasons, None) or why_not_reporting(web_address(self.url()))

    def body(self, own_selector: str) -> str:
        for selector in filter(None, (own_selector, *_BODY_SELECTORS)):
            # A page served whole can hold one body element for each of its parts.
            parts = _outermost(self._tree.css(selector))
            if text := "\n".join(filter(None, map(element_text, parts))):
                return text
        return ""

    def _text(self, selector: str) -> str:
        node = self._tree.css_first(selector)
        return one_line(node.text()) if node else ""

    def _linked_text(self, name: str) -> str:
        value = self._linked_data.get(name)
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    @cached_property
    def _linked_data(self) -> dict[str, Any]:
        """The page's JSON-LD description of itself as an article."""
        for script in self._tree.css('script[type="application/ld+json"]'):
            try:
                data = json.loads(script.text(), strict=False)
            except (ValueError, RecursionError):
                continue
            items = data.get("@graph", [data]) if isinstance(data, dict) else data
            for item in items if isinstance(items, list) else ():
                if isinstance(item, dict) and re.search("Article|Posting", str(item.get("@type"))):
                    return item
        return {}
