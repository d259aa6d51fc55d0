"""What an address or an outlet's name says, without fetching anything."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

_WEB_ADDRESS = re.compile(r"(https?://)[^\s/?#]+\S*|(?:[a-z0-9-]+\.)+[a-z]{2,}/\S*", re.IGNORECASE)
_DOMAIN = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}")
_IP_ADDRESS = re.compile(r"[\d.]+|[\da-f]*:[\da-f:]+")
_SECOND_LEVELS = {"ac", "co", "com", "go", "my", "net", "or", "org", "sch", "web"}
_ALIASES = {
    "antara": "antaranews",
    "bisnisindonesia": "bisnis",
    "cnbc": "cnbcindonesia",
    "cnn": "cnnindonesia",
    "kompascom": "kompas",
    "sindo": "sindonews",
    "tribun": "tribunnews",
}
_NOT_REPORTING = {
    "photo page": re.compile(r"(?:^|-)(?:(?:read)?foto(?!kopi|graf)\w*|photos?|galeri)(?:-|$)"),
    "video page": re.compile(r"^(?:videos?|detiktv|20detik)(?:-|$)"),
    "advertorial": re.compile(r"^(?:adv|advertorial|sponsored)(?:-|$)"),
}


def web_address(text: str) -> str:
    """`text` as an http(s) address, or empty if it is none (`#`, `javascript:...`)."""
    match = _WEB_ADDRESS.fullmatch(text.strip().replace(" ", "%20"))
    if not match or not match[0].isprintable():
        return ""
    address = match[0] if match[1] else f"https://{match[0]}"
    try:
        return address if urlsplit(address).hostname else ""
    except ValueError:
        return ""


@lru_cache(maxsize=64)  # Each of an article's keys asks in turn.
def outlet_of(url: str, name: str = "") -> str:
    """One spelling for an outlet: `finance.detik.com`, `detikNews` and `Detik` are `detik`."""
    return _normal_name((urlsplit(url).hostname or "") if url else name)


@lru_cache(maxsize=4096)
def _normal_name(name: str) -> str:
    name = name.lower()
    if _IP_ADDRESS.fullmatch(name):
        return name
    if domain := _DOMAIN.search(name):
        labels = domain[0].split(".")[:-1]
        brand = labels[-2] if len(labels) > 1 and labels[-1] in _SECOND_LEVELS else labels[-1]
    else:
        brand = re.sub(r"\(.*\)|\W", "", name)
        if brand.startswith("detik"):
            return "detik"
    return _ALIASES.get(brand, brand)


def channel_of(url: str) -> str:
    """`finance` for finance.detik.com, and `jatim` for www.detik.com/jatim/..."""
    parts = urlsplit(url)
    subdomain = (parts.hostname or "").partition(".")[0]
    if subdomain not in ("www", "m", outlet_of(url)) and not subdomain.isdigit():
        return subdomain
    sections = _sections(parts.path)
    return sections[0] if sections and sections[0].isalpha() and sections[0] != "read" else ""


def why_not_reporting(url: str) -> str | None:
    """Names a photo, video or advertorial page by its address."""
    parts = urlsplit(url)
    if parts.hostname == "20.detik.com":
        return "video page"
    subdomains = (parts.hostname or "").split(".")[:-2]
    for section in (*subdomains[:1], *_sections(parts.path)):
        # A long section is a headline's slug, where "foto" and "video" are ordinary words.
        if section.count("-") < 4:
            for reason, pattern in _NOT_REPORTING.items():
                if pattern.search(section):
                    return reason
    return None


def _sections(path: str) -> list[str]:
    """The folders of a path, without the article's own id and slug."""
    return re.sub(r"(/d-\d+)/.*", r"\1", path.lower()).strip("/").split("/")[:-1]
