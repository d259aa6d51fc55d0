"""The aggregator's stage functions."""

from collections.abc import Sequence

from denyut.corrections import Correction
from denyut.messages import ClassifiedArticle
from denyut.stores import Change, Ledger
from denyut.votes import plan_corrections, plan_votes


def aggregate(batch: Sequence[ClassifiedArticle], ledger: Ledger) -> Change:
    """Safe to repeat, in any order, from any number of workers."""
    return ledger.update(lambda lookup: plan_votes(batch, lookup))


def apply_corrections(batch: Sequence[Correction], ledger: Ledger) -> Change:
    return ledger.update(lambda lookup: plan_corrections(batch, lookup))
