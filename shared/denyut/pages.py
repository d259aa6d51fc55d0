"""Web pages as text, whether fetched or saved."""

from selectolax.lexbor import LexborHTMLParser

# Real article pages weigh 50-400 kB.
MAX_PAGE_BYTES = 5 * 2**20


# Parsing time grows with the square of the nesting. Real pages have a few thousand tags in all.
_MAX_TAGS = 30_000
TOO_MANY_TAGS = f"over the limit of {_MAX_TAGS:,} tags"


def has_too_many_tags(html: str | bytes) -> bool:
    if len(html) < len("<div>") * _MAX_TAGS:
        return False
    return (html.count("<") if isinstance(html, str) else html.count(b"<")) > _MAX_TAGS


def decode_page(content: bytes) -> str:
    """Decodes by the page's own declaration, as the HTML standard says."""
    return LexborHTMLParser(content, encoding=True).raw_html.decode(errors="replace")
