"""A user's own names for regions, in `aliases.csv` in the data folder."""

import csv
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from denyut.errors import InputError
from denyut.region_tags import RegionTagger
from denyut.regions import find_region
from denyut.tables import BadRow, Columns, open_table

FILE_NAME = "aliases.csv"

_COLUMNS = Columns(
    {"alias": "alias nama name", "region": "region wilayah kode code"}, one_of=["alias"]
)


def read_aliases(folder: Path) -> Mapping[str, str]:
    """Each alias's region code."""
    path = folder / FILE_NAME
    return _read(path, path.read_bytes()) if path.exists() else {}


def write_aliases(folder: Path, aliases: Mapping[str, str]) -> None:
    partial = folder / f"{FILE_NAME}.partial"
    with partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("alias", "region"), *sorted(aliases.items())])
    partial.replace(folder / FILE_NAME)


def tagger_of(aliases: Mapping[str, str]) -> RegionTagger:
    return _tagger(tuple(aliases.items()))


@lru_cache(maxsize=2)
def _tagger(aliases: tuple[tuple[str, str], ...]) -> RegionTagger:
    return RegionTagger(dict(aliases))


@lru_cache(maxsize=2)
def _read(path: Path, _content: bytes) -> Mapping[str, str]:
    aliases, place = {}, "its header"
    try:
        for row in open_table(path, _COLUMNS)():
            place = row.place
            if isinstance(row, BadRow):
                raise InputError(row.reason)
            if any(map(str.isalnum, alias := " ".join(row.cells.get("alias", "").split()))):
                aliases[alias] = find_region(row.cells.get("region", "")).code
    except InputError as error:
        raise InputError(f"{path}, {place}: {error}") from error
    return aliases
