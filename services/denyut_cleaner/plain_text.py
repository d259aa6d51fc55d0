"""Markup and stray characters out; a paragraph a line."""

import html
import re
import unicodedata

from selectolax.lexbor import LexborHTMLParser, LexborNode

from denyut.pages import has_too_many_tags

_FURNITURE = ", ".join(
    (
        "script, style, noscript, iframe, svg, form, button, nav, aside, figure, figcaption, video",
        # Detik: adverts, related links, embeds, captions, tags and the pager.
        ".paradetail, .parallaxindetail, .para_caption, .staticdetail_container",
        "[class*=ads-scrollpage], [id^=ads-scrollpage], [id^=div-gpt-ad]",
        ".linksisip, .lihatjg, .noncontent, .embed, .sisip_embed_sosmed, .aevp",
        ".pic_artikel, .pic_artikel_sisip_table, .detail__media",
        ".detail__body-tag, .detail_tag, .newstag, .detail__long-nav, .detail__multiple",
        # Kompas and Antara.
        ".photo, .inner-link-baca-juga, .ads-on-body, .baca-juga",
    )
)
_BLOCKS = "p, div, br, li, h1, h2, h3, h4, h5, h6, blockquote, section, table, dt, dd, pre"
# Line breaks in HTML source mean nothing, so real ones are marked with a private character.
_BREAK = "\ue000"
_TAG = re.compile(
    r"</(?:p|div|span|a|b|i|em|strong|li|td|h\d|script)>|<(?:br|p|img|div)\b[^<>]*>", re.I
)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#x[\da-fA-F]{2,5});")
_INVISIBLE = re.compile(
    "\x1b\\[[\\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u202a-\u202e\u2060\ufeff]"
)
_OUTLET_SUFFIX = re.compile(
    r" ?\| ?Republika Online$| [|–-] (?:[\w-]+\.(?:com|co\.id|co|id)|ANTARA News.{0,30})$"
    r"| Halaman (?:all|\d+)$",
    re.IGNORECASE,
)


def element_text(element: LexborNode) -> str:
    """The reading text of an element, which this strips in place. Table rows stay rows."""
    for node in reversed(element.css(_FURNITURE)):
        if node.mem_id != element.mem_id:
            node.decompose()
    for node in reversed(element.css("ul, tr")):
        if node.tag == "tr":
            cells = (cell.text(separator=" ") for cell in node.iter())
            node.replace_with(f"{_BREAK}{' | '.join(cells)}{_BREAK}")
        elif _is_list_of_links(node):
            node.decompose()
    for node in element.css(_BLOCKS):
        node.insert_before(_BREAK)
        if node.first_child:
            node.insert_after(_BREAK)
    return _tidy(element.text().split(_BREAK))


def plain_text(text: str) -> str:
    """Already-scraped text, which may still hold tags or entities."""
    if _TAG.search(text) and not has_too_many_tags(text):
        if not re.search(r"<(?:p|br|div)\b", text, re.IGNORECASE):
            text = text.replace("\n", "<br>")
        body = LexborHTMLParser(text).body
        return element_text(body) if body else ""
    return _tidy(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text).splitlines())


def plain_title(title: str) -> str:
    return _OUTLET_SUFFIX.sub("", plain_text(title).replace("\n", " "))


def one_line(text: str) -> str:
    return _tidy([text])


def _is_list_of_links(links: LexborNode) -> bool:
    linked = "".join(link.text() for link in links.css("a"))
    return bool(linked) and "".join(linked.split()) == "".join(links.text().split())


def _tidy(lines: list[str]) -> str:
    spaced = [" ".join(words) for words in map(str.split, lines) if words]
    if not all(map(str.isprintable, spaced)):
        spaced = [" ".join(_INVISIBLE.sub("", line).split()) for line in spaced]
    return unicodedata.normalize("NFC", "\n".join(filter(None, spaced)))
