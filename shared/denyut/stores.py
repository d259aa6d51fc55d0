"""The two narrow interfaces behind which state is kept. They hold no arithmetic."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from datetime import date
from typing import NamedTuple, Protocol


class Cell(NamedTuple):
    """One counter. With an empty sector and timing it counts stories of any kind, not votes."""

    day: date
    outlet: str
    sector: str
    kind: str
    timing: str


class Change(NamedTuple):
    entries: Mapping[str, str | None]
    """New values by key; None deletes."""
    counts: Counter[Cell]
    """What to add to each counter."""


Lookup = Callable[[Collection[str]], Mapping[str, str]]


class Ledger(Protocol):
    """Who voted, and the daily counts that follow from it."""

    def update(self, plan: Callable[[Lookup], Change]) -> Change:
        """Applies the change that `plan` works out, atomically with all that it looked up.

        `plan` may be called more than once.
        """

    def counts(self, first: date, last: date) -> Mapping[Cell, int]: ...

    def span(self) -> tuple[date, date] | None:
        """The first and last day that have any story."""

    def revision(self) -> int:
        """Changes whenever the counts do."""


class Memory(Protocol):
    """Tables of notes that outlive a process, such as which articles were fetched."""

    def get(self, table: str, keys: Collection[str]) -> Mapping[str, str]: ...

    def items(self, table: str) -> Mapping[str, str]: ...

    def write(self, tables: Mapping[str, Mapping[str, str | None]]) -> None:
        """Writes all of the notes or none; None deletes."""
