"""Several people's labels for the same articles: the majority's, and how far they agree."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import krippendorff
import numpy as np

from denyut.messages import MOVING
from denyut.sectors import sector_of
from denyut_classifier.labels import Labels

Votes = Mapping[str, Labels]
"""One article's labels, by who gave them."""

FIELDS = ("kind", "sectors", "timing", "basis")
DISPUTED = "disputed"
"""Is no valid label, so training skips the row until someone settles it."""


class Agreement(NamedTuple):
    field: str
    alpha: float | None
    compared: int
    unanimous: int
    disputed: int


def majority(votes: Votes) -> dict[str, str]:
    """Each field as more than half of those who answered it have it, or else `disputed`."""
    answers = {field: list(_answers(votes, field).values()) for field in FIELDS}
    kind = _most(answers["kind"])
    merged = {"kind": kind, "sectors": "", "timing": "", "basis": ""}
    if kind != "off_topic":
        merged["sectors"] = _sectors([one for one in votes.values() if one.sectors])
    if kind in MOVING:
        merged |= {field: _most(answers[field]) for field in ("timing", "basis")}
    return merged


def differences(votes: Votes) -> str:
    """Who said what, for each field on which they differ."""
    answers = {field: _answers(votes, field) for field in FIELDS}
    answers["sectors"] = {who: "+".join(_codes(votes[who])) for who in answers["sectors"]}
    return "; ".join(
        f"{field}: " + ", ".join(f"{who} {answer}" for who, answer in said.items())
        for field, said in answers.items()
        if len(set(said.values())) > 1
    )


def agreement(articles: Sequence[Votes]) -> list[Agreement]:
    """Krippendorff's alpha for nominal data. For sectors it is on the main one."""
    merged, found = [majority(votes) for votes in articles], []
    for field in FIELDS:
        tallies = [Counter(_answers(votes, field).values()) for votes in articles]
        compared = [tally for tally in tallies if tally.total() > 1]
        values = sorted({value for tally in compared for value in tally})
        alpha = None
        if len(values) > 1:
            counts = np.array([[tally[value] for value in values] for tally in compared])
            alpha = float(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))
        unanimous = sum(len(tally) == 1 for tally in compared)
        disputed = sum(one[field] == DISPUTED for one in merged)
        found.append(Agreement(field, alpha, len(compared), unanimous, disputed))
    return found


def _answers(votes: Votes, field: str) -> dict[str, str]:
    given = {who: getattr(labels, field) for who, labels in votes.items()}
    return {who: value[0] if field == "sectors" else value for who, value in given.items() if value}


def _most(answers: Sequence[str]) -> str:
    winners = _held_by_most(answers, len(answers))
    return winners[0] if winners else DISPUTED if answers else ""


def _held_by_most(answers: Iterable[str], voters: int) -> list[str]:
    return [answer for answer, count in Counter(answers).items() if 2 * count > voters]


def _sectors(votes: Sequence[Labels]) -> str:
    """The sectors that most named, each narrowed to a sub-sector if most named that too."""
    named_first = Counter(one.sectors[0] for one in votes)
    sectors = _held_by_most((code for one in votes for code in one.sectors), len(votes))
    details = _held_by_most((code for one in votes for code in _codes(one)), len(votes))
    codes = [
        code
        for sector in sorted(sectors, key=lambda sector: (-named_first[sector], sector))
        for code in sorted(one for one in details if sector_of(one) == sector) or [sector]
    ]
    return "+".join(codes) or (DISPUTED if votes else "")


def _codes(labels: Labels) -> tuple[str, ...]:
    return labels.subsectors or labels.sectors
