"""Which articles to read from the archive, and the SQL that picks them from its catalogue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from denyut.database import IN_FALLBACK
from denyut.messages import KINDS
from denyut.quarters import Quarter
from denyut.sectors import ECONOMY_WIDE, GDP, VOTING_SECTORS


@dataclass(frozen=True)
class Selection:
    """What is left unset does not narrow them."""

    days: tuple[date, date] | None = None
    quarter: Quarter | None = None
    """The one that an article is about, which need not be the one that it was published in."""
    kinds: Sequence[str] = ()
    sector: str | None = None
    """A sector, a sub-sector, or GDP for any of the 17."""
    region: str | None = None
    timing: str | None = None
    basis: str | None = None
    search: str | None = None
    article_id: str | None = None
    story: str | None = None
    counted: bool = False
    """Leaves out copies, and what is set aside."""
    set_aside: bool = False
    corrected: bool = False
    doubtful: bool = False
    """Those whose vote is in doubt, the most doubtful first."""
    in_fallback: bool = False

    def where(self) -> tuple[str, list[str]]:
        conditions = list(self._conditions())
        sql = " AND ".join(["true", *(condition for condition, *_ in conditions)])
        return sql, [value for _, *values in conditions for value in values]

    def for_paging(self) -> Self:
        """Naming every kind lets SQLite walk each one's index from the newest, and stop early."""
        own_indexes = self.doubtful, self.corrected, self.in_fallback, self.article_id, self.story
        return self if self.kinds or any(own_indexes) else replace(self, kinds=KINDS)

    def order(self) -> str:
        return "doubt DESC, id" if self.doubtful else "day DESC, published_s DESC, id"

    def _conditions(self) -> Iterator[tuple[str, ...]]:
        """Each condition, then its values. Lists of codes are stored with a space each side."""
        if self.days:
            yield "day BETWEEN ? AND ?", *map(str, self.days)
        if self.quarter:
            yield "quarter = ?", str(self.quarter)
        if self.kinds:
            yield f"kind IN ({', '.join('?' * len(self.kinds))})", *self.kinds
        if self.sector == GDP:
            yield "sectors NOT IN ('  ', ?)", f" {ECONOMY_WIDE} "
        elif self.sector in VOTING_SECTORS:
            yield "instr(sectors, ?)", f" {self.sector} "
        elif self.sector:
            yield "subsectors GLOB ?", f"* {self.sector}[a-e ]*"  # A1 takes in A1a to A1e.
        if self.region:
            yield "instr(regions, ?)", f" {self.region} "
        if self.timing:
            yield "timing = ?", self.timing
        if self.basis:
            yield "basis = ?", self.basis
        if self.search is not None:
            yield "number IN (SELECT rowid FROM search WHERE search MATCH ?)", _query(self.search)
        if self.article_id is not None:
            yield "number = (SELECT number FROM articles WHERE id = ?)", self.article_id
        if self.story:
            yield "story = ?", self.story
        switches = {
            "copy_of IS NULL AND NOT is_set_aside": self.counted,
            "is_set_aside": self.set_aside,
            "correction != '' AND instr(correction, '{')": self.corrected,
            "doubt > 0": self.doubtful,
            f"number IN (SELECT number FROM articles WHERE {IN_FALLBACK})": self.in_fallback,
        }
        yield from ((condition,) for condition, is_on in switches.items() if is_on)


def _query(search: str) -> str:
    """Quoted, so that a user's words are never read as search operators."""
    plain = "".join(letter if letter.isprintable() else " " for letter in search.replace('"', " "))
    return " ".join(f'"{word}"' for word in plain.split() or [""])
