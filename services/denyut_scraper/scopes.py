"""Which of a day's articles to fetch: all, the business section, or those with a keyword."""

import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from denyut.errors import InputError
from denyut_scraper.listings import Link
from denyut_scraper.sources import read_toml

BUILT_IN_KEYWORDS = Path(__file__).with_name("keywords.toml")


class Scope(NamedTuple):
    name: str
    """Recorded with a day's coverage, so that a wider walk later knows to redo the day."""
    wants: Callable[[Link], bool]


EVERYTHING = Scope("all", lambda link: True)


def business_scope(address_part: str) -> Scope:
    if address_part == "/":
        return EVERYTHING
    return Scope("business", lambda link: address_part in link.url)


def keyword_scope(path: Path) -> Scope:
    phrases = set()
    for sector, listed in read_toml(path).items():
        if not isinstance(listed, list) or not all(isinstance(one, str) for one in listed):
            raise InputError(f'{path}: {sector} must be a list of words, such as ["panen", "padi"]')
        phrases |= {" ".join(phrase.lower().split()) for phrase in listed} - {""}
    if not phrases:
        raise InputError(f"{path}: lists no keyword")
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(phrases)))})(?!\w)")
    return Scope(
        f"keywords-{zlib.crc32(pattern.pattern.encode()):08x}",
        lambda link: bool(pattern.search(link.title.lower())),
    )
