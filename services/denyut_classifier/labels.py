"""The labels in a labelled file, as people type them."""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from denyut.errors import InputError
from denyut.messages import BASES, KINDS, MOVING, TIMINGS, CleanArticle, Kind
from denyut.news_files import NO_VALUE
from denyut.sectors import SUBSECTORS, VOTING_SECTORS, sector_of

log = logging.getLogger(__name__)

MIN_EXAMPLES = 20
LABEL_COLUMNS = {
    "kind": "kind arah jenis label",
    "sectors": "sectors sector sektor",
    "subsectors": "subsectors subsector subsektor",
    "timing": "timing",
    "basis": "basis",
    "stratum": "stratum",
}
_CODES = {code.upper(): code for code in (*VOTING_SECTORS, *SUBSECTORS)}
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
    """What the file has no column for is empty or None."""

    kind: str
    sectors: tuple[str, ...]
    subsectors: tuple[str, ...]
    timing: str | None
    basis: str | None
    stratum: str


class Example(NamedTuple):
    article: CleanArticle
    labels: Labels
    teacher_scores: Mapping[Kind, float] | None = None
    """Where a model gave the labels, how sure it was of each kind."""


def read_labels(cells: Mapping[str, Any], *, as_votes: bool = False) -> Labels:
    """Raises ValueError, naming the column and the value, for a label that is not one.

    Among one person's votes, a blank is no answer to that question, and the rest still count.
    """
    kind = _choice(cells, "kind", KINDS)
    if kind is None:
        raise ValueError("no kind")
    named, detailed = _codes(cells, "sectors"), _codes(cells, "subsectors")
    sectors = tuple(dict.fromkeys(map(sector_of, named or detailed)))
    if kind in MOVING and not sectors and not as_votes:
        raise ValueError(f"kind is {kind}, but no sector is given")
    is_detailed = "subsectors" in cells or named != sectors

    def for_moving(column: str, allowed: tuple[str, ...], blank: str) -> str | None:
        return (
            (_choice(cells, column, allowed) or (None if as_votes else blank))
            if kind in MOVING and column in cells
            else None
        )

    return Labels(
        kind=kind,
        sectors=sectors,
        subsectors=(detailed or named) if is_detailed else (),
        timing=for_moving("timing", TIMINGS, "actual"),
        basis=for_moving("basis", BASES, "unspecified"),
        stratum=_typed(cells, "stratum"),
    )


def trainable(examples: Sequence[Example]) -> list[Example]:
    """Refuses too few. A head that no row has a label for learns to give the plainest answer."""
    if len(examples) < MIN_EXAMPLES or not set(MOVING) <= {one.labels.kind for one in examples}:
        raise InputError(
            f"training needs at least {MIN_EXAMPLES} labelled rows, with both up and down among "
            f"them; found {len(examples)} rows"
        )
    plainest = {"subsectors": "the sector", "timing": "actual", "basis": "unspecified"}
    missing = [head for head in plainest if not any(getattr(one.labels, head) for one in examples)]
    for head in missing:
        log.warning(
            "No row has a label for %s, so the model will always say %s", head, plainest[head]
        )

    def completed(labels: Labels) -> Labels:
        return labels._replace(
            subsectors=labels.sectors if "subsectors" in missing else labels.subsectors,
            timing=plainest["timing"] if "timing" in missing else labels.timing,
            basis=plainest["basis"] if "basis" in missing else labels.basis,
        )

    return [one._replace(labels=completed(one.labels)) for one in examples]


def _typed(cells: Mapping[str, Any], column: str) -> str:
    typed = str(cells.get(column) or "").strip()
    return "" if typed.lower() in NO_VALUE else typed


def _choice(cells: Mapping[str, Any], column: str, allowed: tuple[str, ...]) -> str | None:
    if not (typed := re.sub(r"[\W_]", "", _typed(cells, column).lower())):
        return None
    if (value := _SYNONYMS.get(typed, typed)) not in allowed:
        raise ValueError(
            f"{column} is {str(cells[column])[:40]!r}, not one of {', '.join(allowed)}"
        )
    return value


def _codes(cells: Mapping[str, Any], column: str) -> tuple[str, ...]:
    # BPS writes two of the sectors as "M,N" and "R,S,T,U".
    typed = re.sub(r"\bM\W*N\b", "MN", _typed(cells, column).upper())
    typed = re.sub(r"\bR\W*S\W*T\W*U\b", "RSTU", typed)
    codes = [_CODES.get(code, code) for code in re.findall(r"\w+", typed)]
    if unknown := [code for code in codes if code.upper() not in _CODES]:
        raise ValueError(f"{column} has {unknown[0][:40]!r}, which is no sector's code")
    return tuple(dict.fromkeys(codes))
