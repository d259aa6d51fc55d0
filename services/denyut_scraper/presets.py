"""Each province's local outlets, ready to add."""

from functools import cache
from pathlib import Path
from typing import Any

from denyut.errors import InputError
from denyut_scraper.sources import PublicSource, Source, read_toml


def presets(province: str) -> list[Source]:
    """`province` is BPS's two-digit code."""
    line = _line_of(province)
    return [
        _fill(pattern, site)
        for publisher, pattern in _table()["publishers"].items()
        for site in line.get(publisher, ())
    ]


def detik_channel(province: str) -> str | None:
    """The name of the built-in source that is the province's regional channel, if it has one."""
    channel = _line_of(province).get("detik")
    return channel and f"detik-{channel}"


def _fill(pattern: dict[str, Any], site: str) -> Source:
    addresses = {
        key: pattern[key].replace("{site}", site) for key in pattern.keys() & {"feed", "index"}
    }
    keys = pattern | addresses
    return PublicSource.following(keys.pop("feed"), **keys)


def _line_of(province: str) -> dict[str, Any]:
    provinces: dict[str, dict[str, Any]] = _table()["provinces"]
    if province not in provinces:
        raise InputError(f"no province has the code {province!r}; Lampung's, for one, is 18")
    return provinces[province]


@cache
def _table() -> dict[str, Any]:
    return read_toml(Path(__file__).with_suffix(".toml"))
