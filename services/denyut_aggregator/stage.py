"""The aggregator's stage function, and the reading of its result."""

from collections.abc import Sequence
from datetime import date

from denyut.messages import ClassifiedArticle
from denyut.signals import Signal, compute_signals, days_needed
from denyut.stores import Ledger
from denyut.votes import plan_votes
from denyut.windows import Window


def aggregate(batch: Sequence[ClassifiedArticle], ledger: Ledger) -> None:
    """Safe to repeat, in any order, from any number of workers."""
    ledger.update(lambda lookup: plan_votes(batch, lookup))


def read_signals(
    ledger: Ledger, window: Window, as_of: date, timing: str | None = None
) -> list[Signal]:
    return compute_signals(ledger.counts(*days_needed(window, as_of)), window, as_of, timing)
