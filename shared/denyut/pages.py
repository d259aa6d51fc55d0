"""Web pages as text, whether fetched or saved."""

from selectolax.lexbor import LexborHTMLParser

# Real article pages weigh 50-400 kB.
MAX_PAGE_BYTES = 5 * 2**20


def decode_page(content: bytes) -> str:
    """Decodes by the page's own declaration, as the HTML standard says."""
    return LexborHTMLParser(content, encoding=True).raw_html.decode(errors="replace")
