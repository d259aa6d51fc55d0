"""The labels in a labelled file, as people type them."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from denyut.messages import BASES, KINDS, MOVING, TIMINGS, CleanArticle
from denyut.sectors import VOTING_SECTORS, sector_of

LABEL_COLUMNS = {
    "kind": "kind arah jenis label",
    "sectors": "sectors sector sektor",
    "subsectors": "subsectors subsector subsektor",
    "timing": "timing",
    "basis": "basis",
    "stratum": "stratum",
}
_SYNONYMS = {
    "naik": "up",
    "turun": "down",
    "harga": "price",
    "netral": "neutral",
    "offtopic": "off_topic",
    "realisasi": "actual",
    "rencana": "forward",
    "yony": "yoy",
    "qtoq": "qtq",
    "ctoc": "ctc",
}


class Labels(NamedTuple):
    kind: str
    sectors: tuple[str, ...]
    subsectors: tuple[str, ...]
    timing: str | None
    basis: str | None
    stratum: str


class Example(NamedTuple):
    article: CleanArticle
    labels: Labels


def read_labels(cells: Mapping[str, Any]) -> Labels:
    """Raises ValueError, naming the column and the value, for a label that is not one."""
    kind = _choice(cells, "kind", KINDS)
    if kind is None:
        raise ValueError("no kind")
    named, detailed = _codes(cells, "sectors"), _codes(cells, "subsectors")
    sectors = tuple(dict.fromkeys(map(sector_of, named or detailed)))
    if kind in MOVING and not sectors:
        raise ValueError(f"kind is {kind}, but no sector is given")
    return Labels(
        kind=kind,
        sectors=sectors,
        subsectors=detailed or named,
        timing=(_choice(cells, "timing", TIMINGS) or "actual") if kind in MOVING else None,
        basis=(_choice(cells, "basis", BASES) or "unspecified") if kind in MOVING else None,
        stratum=str(cells.get("stratum") or ""),
    )


def _choice(cells: Mapping[str, Any], column: str, allowed: tuple[str, ...]) -> str | None:
    typed = re.sub(r"[\W_]", "", str(cells.get(column) or "").lower())
    if typed in ("", "nan", "none"):
        return None
    if (value := _SYNONYMS.get(typed, typed)) not in allowed:
        raise ValueError(
            f"{column} is {str(cells[column])[:40]!r}, not one of {', '.join(allowed)}"
        )
    return value


def _codes(cells: Mapping[str, Any], column: str) -> tuple[str, ...]:
    # BPS writes two of the sectors as "M,N" and "R,S,T,U".
    typed = re.sub(r"\bM\W*N\b", "MN", str(cells.get(column) or "").upper())
    typed = re.sub(r"\bR\W*S\W*T\W*U\b", "RSTU", typed)
    codes = [code for code in re.findall(r"\w+", typed) if code != "NAN"]
    for code in codes:
        if (
            not re.fullmatch(r"[A-Z]+(?:\d\d?[A-E]?)?", code)
            or sector_of(code) not in VOTING_SECTORS
        ):
            raise ValueError(f"{column} has {code[:40]!r}, which is no sector's code")
    return tuple(
        dict.fromkeys(re.sub(r"(?<=\d).$", lambda m: m[0].lower(), code) for code in codes)
    )
