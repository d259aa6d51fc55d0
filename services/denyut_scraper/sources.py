"""Where news comes from, as declared in TOML."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from denyut.errors import InputError
from denyut.outlets import web_address
from denyut.settings import describe

BUILT_IN_SOURCES = Path(__file__).with_name("sources.toml")

# The words that only say "everything, as a feed". Any other in an address names a section.
_FEED_WORDS = re.compile(
    r"all|atom|default|feeds?|get|index|news|php|posts|rss2?|sitemap|terkini|xml"
)
_NAME_LENGTH = 60


def _address(text: str) -> str:
    if web_address(text) != text or not text or site_of(text) is None:
        raise ValueError(f"{text!r} is not an address that begins with http:// or https://")
    return text


def _selector(text: str) -> str:
    try:
        LexborHTMLParser("").css(text)
    except SelectolaxError as error:
        raise ValueError(f"{text!r} is not a CSS selector") from error
    return text


Address = Annotated[str, AfterValidator(_address)]
Selector = Annotated[str, AfterValidator(_selector)]


class Source(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(pattern=rf"^[\w.-]{{1,{_NAME_LENGTH}}}$")
    feeds: tuple[Address, ...] = ()
    sitemaps: tuple[Address, ...] = ()
    index: Address | None = None
    index_links: Selector = "article.list-content__item .media__title a"
    business: str | None = None
    hosts: tuple[Annotated[str, Field(pattern=r"^(\*\.)?[\w.-]+(:\d+)?$")], ...] = ()
    whole_page: str | None = None
    body: Selector | None = None
    quiet_hours: float = Field(default=72, gt=0, le=8760)

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if not (self.listings or self.index):
            raise ValueError("needs feeds, sitemaps or an index")
        if self.index and not all(f"{{{part}}}" in self.index for part in ("year", "month", "day")):
            raise ValueError("its index needs {year}, {month} and {day}")
        return self

    @property
    def listings(self) -> tuple[str, ...]:
        return self.feeds + self.sitemaps

    def index_page(self, day: date, page: int) -> str:
        url = self.index or ""
        parts = {"year": f"{day:%Y}", "month": f"{day:%m}", "day": f"{day:%d}", "page": str(page)}
        for name, value in parts.items():
            url = url.replace(f"{{{name}}}", value)
        return url

    def allows(self, url: str) -> bool:
        """Whether `url` is on a host of this source's own addresses, or one of its `hosts`."""
        site = site_of(url)
        return site is not None and any(
            site == listed or (listed.startswith("*.") and f".{site}".endswith(listed[1:]))
            for listed in self._sites
        )

    @cached_property
    def _sites(self) -> set[str]:
        own = {site_of(url) or "" for url in (*self.listings, self.index or "")}
        return {site.lower().removeprefix("www.") for site in own | set(self.hosts)} - {""}


class PublicSource(Source):
    """Fetched only from the public internet. It is a type and not a key, so no file can undo it."""

    @classmethod
    def of(cls, source: Source) -> Self:
        return cls.model_validate(source.model_dump())

    @classmethod
    def following(cls, listing: str, hosts: Sequence[str] = (), **keys: str) -> Self:
        """Named after its feed or sitemap, so that an outlet has one name however it was added."""
        site, parts = site_of(listing) or "", urlsplit(listing.lower())
        words = re.findall(r"[a-z\d]+", f"{parts.path} {parts.query}")
        name = "-".join((site, *(word for word in words if not _FEED_WORDS.fullmatch(word))))
        return cls.model_validate(
            {
                "name": name.replace(":", "-")[:_NAME_LENGTH],
                "sitemaps" if "sitemap" in words else "feeds": [listing],
                "hosts": [f"*.{site}", *hosts],
                **keys,
            }
        )


def site_of(url: str) -> str | None:
    """The host without `www.`, and the port unless it is the usual one."""
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return None
    # Parsers disagree on where the host is in an address with a backslash or a login.
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or set("\\@") & set(parts.netloc)
    ):
        return None
    host = parts.hostname.removeprefix("www.")
    return host if port in (None, 80, 443) else f"{host}:{port}"


def load_sources(path: Path | None, only: Collection[str] | None = None) -> list[Source]:
    """The sources in a user's file, or with None the built-in ones. `only` picks some by name."""
    path = path or BUILT_IN_SOURCES
    declared = read_toml(path)
    defaults, tables = declared.pop("defaults", {}), declared.pop("sources", {})
    built_in = load_sources(None) if declared.pop("detik", False) else []
    if declared or not isinstance(defaults, dict) or not isinstance(tables, dict):
        raise InputError(f"{path}: expected only `detik = true`, [defaults] and [sources.NAME]")
    sources = {source.name: source for source in built_in}
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise InputError(f"{path}: {name} belongs under a heading such as [sources.my-outlet]")
        try:
            sources[name] = Source.model_validate({**defaults, **table, "name": name})
        except ValidationError as error:
            raise InputError(f"{path}: source {name}: {describe(error)}") from error
    if not sources:
        raise InputError(f"{path}: declares no source; add a [sources.NAME] table")
    return pick(sources, only)


def pick(sources: Mapping[str, Source], only: Collection[str] | None) -> list[Source]:
    if unknown := set(only or ()) - sources.keys():
        raise InputError(f"no source is named {min(unknown)}; choose from {', '.join(sources)}")
    return [source for name, source in sources.items() if not only or name in only]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path}: not TOML in UTF-8 ({error})") from error
