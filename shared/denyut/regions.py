"""Indonesia's provinces, regencies and cities, under the codes that BPS gives them."""

import csv
import re
from collections.abc import Mapping
from importlib.resources import files
from typing import Literal, NamedTuple

from denyut.errors import InputError

Level = Literal["province", "regency", "city"]


class Region(NamedTuple):
    code: str
    name: str

    @property
    def province(self) -> str:
        """The code of the province that it lies in, or is."""
        return self.code[:2]

    @property
    def level(self) -> Level:
        if self.code == self.province:
            return "province"
        return "city" if self.name.startswith("Kota ") else "regency"

    @property
    def bare_name(self) -> str:
        """Its name without "Kabupaten" or "Kota"."""
        return self.name if self.level == "province" else self.name.partition(" ")[2]


def shipped_rows(file_name: str) -> list[list[str]]:
    """The rows under the header of one of this package's CSV files."""
    return list(csv.reader((files("denyut") / file_name).read_text("utf-8").splitlines()))[1:]


_ROWS = shipped_rows("regions.csv")
REGIONS: Mapping[str, Region] = {code: Region(code, name) for code, name, _ in _ROWS}
NAMES: Mapping[str, tuple[str, ...]] = {
    code: (REGIONS[code].bare_name, *filter(None, aliases.split("|"))) for code, _, aliases in _ROWS
}
"""What each region is called: its bare name, then its abbreviations and chief towns."""

_LEVELS: dict[str, Level] = {
    "provinsi": "province",
    "prov": "province",
    "kabupaten": "regency",
    "kab": "regency",
    "kota": "city",
}


def find_region(typed: str) -> Region:
    """The region that a user means by a code, a name or a shipped alias."""
    words = _words(typed)
    whole = "".join(words)
    for region in REGIONS.values():
        # "Jambi" is the whole of the province's name, and only a part of the city's.
        if whole in (region.code, "".join(_words(region.name))):
            return region
    found = _called(whole)
    if not found and words and words[0] in _LEVELS:
        found = [each for each in _called("".join(words[1:])) if each.level == _LEVELS[words[0]]]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"the region '{typed}' may be {_either(found)}; give its name or code")
    similar = _similar(whole)
    hint = f"did you mean {_either(similar)}?" if similar else "give a name or a BPS code, as 1801"
    raise InputError(f"no province, regency or city is called '{typed}'; {hint}")


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", name.lower())


def _called(unspaced: str) -> list[Region]:
    return [
        REGIONS[code]
        for code, names in NAMES.items()
        if any("".join(_words(name)) == unspaced for name in names)
    ]


def _similar(unspaced: str) -> list[Region]:
    from difflib import get_close_matches  # Only a mistake pays for the import.

    spellings = {"".join(_words(name)) for names in NAMES.values() for name in names}
    wanted = re.sub(f"^(?:{'|'.join(_LEVELS)})", "", unspaced)
    close = get_close_matches(wanted, spellings, cutoff=0.8)
    return list(dict.fromkeys(region for name in close for region in _called(name)))


def _either(regions: list[Region]) -> str:
    return " or ".join(f"{region.name} ({region.code})" for region in regions)
