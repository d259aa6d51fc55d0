"""Which items are the same article, which are the same story, and which version wins.

Every key is a function of the item alone, so no order of arrival and no number of workers
changes it.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from urllib.parse import parse_qsl, urlencode, urlsplit

from denyut.messages import ClassifiedArticle
from denyut.outlets import outlet_of

FALLBACK = "svm+fallback"
"""Begins the name of the SVM while it stands in. It sorts first, so that any other model wins."""

# A shorter body is a scraper's placeholder ("Konten tidak ditemukan"), shared by unrelated rows.
MIN_BODY_LETTERS = 30

_DETIK_ID = re.compile(r"/d-(\d+)(?:/|$)")
_TRANS_MEDIA_ID = re.compile(r"/\d{14}-\d+-(\d+)(?:/|$)")
_OWN_IDS = {
    "detik": re.compile(r"/(?:d-|read\w*/\d{4}/\d\d/\d\d/\d+/|(?=\d{7}/))(\d+)(?:/|$)"),
    "kompas": re.compile(r"/(\d{4}/\d\d/\d\d/\d{6,})(?:/|$)"),
    "cnbcindonesia": _TRANS_MEDIA_ID,
    "cnnindonesia": _TRANS_MEDIA_ID,
    "liputan6": re.compile(r"/read/(\d+)(?:/|$)"),
}
_NOT_IDENTITY = re.compile(
    r"(?:utm_\w+|fbclid|gclid|igshid|_ga|_gl|tag_from|mtype|ref|source|single|amp|showall)=.*"
    r"|page=(?:all|\d\d?)",
    re.IGNORECASE,
)
_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())


def id_from_url(url: str) -> str | None:
    """The outlet's own id, else the address without tracking. A home page names no article."""
    parts = urlsplit(url)
    outlet = outlet_of(url)
    if own_id := _OWN_IDS.get(outlet, _DETIK_ID).search(parts.path):
        return f"{outlet}:{own_id[1]}"
    query = sorted(
        pair
        for pair in parse_qsl(parts.query, keep_blank_values=True)
        if not _NOT_IDENTITY.fullmatch("=".join(pair))
    )
    path = re.sub(r"^/amp(?=/)|/amp$", "", parts.path.rstrip("/"))
    if not path and not query:
        return None
    host = re.sub(r"^(?:www|m|amp)\.", "", parts.netloc.lower())
    return f"{outlet}:u{_digest(host, path, urlencode(query))}"


def article_id(url: str, outlet: str, day: date | None, title: str, text: str) -> str:
    return id_from_url(url) or f"{outlet}:t{_digest(str(day), _letters(title or text))}"


def story_key(day: date | None, title: str, text: str) -> str:
    body = _letters(text)
    return _digest(body) if len(body) >= MIN_BODY_LETTERS else headline_key(day, title or text)


def headline_key(day: date | None, title: str) -> str:
    return _digest(str(day), _letters(title))


def rank(article: ClassifiedArticle) -> str:
    """Among versions of one article, the one with the greatest rank wins."""
    has_body = article.story != headline_key(article.day, article.title or article.text)
    content = (article.title, article.text, article.url, article.set_aside, article.author)
    return " ".join(
        (
            f"{article.day is not None:d}{has_body:d}{article.set_aside is None:d}",
            _sortable(article.edited_at or article.published_at),
            _sortable(article.reclassified_at),
            # "transformer" sorts after "svm", and the name goes on with the time of training.
            article.model,
            _digest(*map(str, content), _sortable(article.published_at)),
        )
    )


def winners(
    articles: Iterable[ClassifiedArticle], known_ranks: Mapping[str, str]
) -> dict[str, tuple[str, ClassifiedArticle]]:
    """By id, each article's best version and its rank, where that beats the known version."""
    ranked = sorted(((rank(article), article) for article in articles), key=lambda pair: pair[0])
    return {
        article.id: (its_rank, article)
        for its_rank, article in ranked
        if its_rank > known_ranks.get(article.id, "")
    }


def _sortable(moment: datetime | None) -> str:
    return f"{moment.astimezone(UTC):%Y%m%d%H%M%S%f}" if moment else "0"


def _letters(text: str) -> str:
    """ASCII letters and digits alone: scrapers differ in spaces and quotes, and garble accents."""
    plain = text.encode("ascii", "ignore")
    return plain.translate(None, _NOT_ALPHANUMERIC).lower().decode() or text


def _digest(*parts: str) -> str:
    return hashlib.blake2b("\x1f".join(parts).encode(), digest_size=10).hexdigest()
