"""From daily counts to a signal: balance, interval, status and the weighted GDP row."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date, timedelta
from enum import StrEnum
from typing import NamedTuple

from pydantic import BaseModel, Field

from denyut.messages import Message
from denyut.normals import Group, Normals, Votes
from denyut.sectors import GDP, VOTING_SECTORS, WEIGHTS
from denyut.stores import Cell
from denyut.windows import Window

NORMAL_HISTORY = timedelta(days=365)
MIN_VOTES = 8
MIN_SHARE_OF_DAYS = 0.5
# In the GDP row, a sector with this many votes speaks for half of its own weight.
SHRINKAGE_VOTES = 10
_Z_95 = 1.96


class Status(StrEnum):
    NOT_COLLECTED = "not_collected"
    NO_NEWS = "no_news"
    TOO_LITTLE_NEWS = "too_little_news"
    TOO_LITTLE_HISTORY = "too_little_history"
    BELOW_NORMAL = "below_normal"
    NORMAL = "normal"
    ABOVE_NORMAL = "above_normal"


class Signal(BaseModel):
    sector: str
    up: int
    down: int
    balance: float | None = Field(description="(up - down) / (up + down); null with no votes")
    low: float | None = Field(description="The lower end of the balance's 95% interval")
    high: float | None
    status: Status
    normal: float | None = Field(description="The usual balance for this mix of outlets")
    forward_up: int = Field(description="How many of the up votes are plans or forecasts")
    forward_down: int
    window: str
    first_day: date
    as_of: date = Field(description="The window's last day")
    days_collected: int = Field(description="Days of the window that have any story")


class SignalUpdate(Signal, Message):
    """The present state of one sector over one window."""

    revision: int = Field(description="Rises with each update of a key; drop any that is lower")

    def signal(self) -> Signal:
        return Signal.model_validate(vars(self))


class _Estimate(NamedTuple):
    balance: float
    normal: float
    votes: float


def days_needed(window: Window, as_of: date) -> tuple[date, date]:
    """The days whose counts `compute_signals` reads."""
    return window.first_day(as_of) - NORMAL_HISTORY, as_of


def compute_signals(
    counts: Mapping[Cell, int], window: Window, as_of: date, timing: str | None = None
) -> list[Signal]:
    """A signal for each sector, then for economy-wide news, then for GDP."""
    first_day = window.first_day(as_of)
    history_from, _ = days_needed(window, as_of)
    past: Votes = Counter()
    current: defaultdict[str, Votes] = defaultdict(Counter)
    collected = set()
    for (day, outlet, sector, kind, its_timing), count in counts.items():
        if not sector:
            if first_day <= day <= as_of:
                collected.add(day)
        elif history_from <= day <= as_of and timing in (None, its_timing):
            votes = current[sector] if day >= first_day else past
            votes[Group(sector, its_timing, outlet), kind] += count

    normals = Normals(past)
    estimates = {sector: _estimate(votes, normals) for sector, votes in current.items()}
    if total := _weighted({code: estimates[code] for code in WEIGHTS if code in estimates}):
        estimates[GDP] = total
    current[GDP] = sum((current[code] for code in WEIGHTS), Counter())
    share_of_days = len(collected) / ((as_of - first_day).days + 1)

    def signal(sector: str) -> Signal:
        votes, estimate = current[sector], estimates.get(sector)
        low, high = _interval(estimate) if estimate else (None, None)
        return Signal(
            sector=sector,
            up=_sum(votes, "up"),
            down=_sum(votes, "down"),
            balance=_rounded(estimate and estimate.balance),
            low=_rounded(low),
            high=_rounded(high),
            status=_status(estimate, share_of_days),
            normal=_rounded(estimate and estimate.normal),
            forward_up=_sum(votes, "up", "forward"),
            forward_down=_sum(votes, "down", "forward"),
            window=str(window),
            first_day=first_day,
            as_of=as_of,
            days_collected=len(collected),
        )

    return [signal(sector) for sector in (*VOTING_SECTORS, GDP)]


def _sum(votes: Votes, kind: str, timing: str | None = None) -> int:
    return sum(
        count
        for (group, its_kind), count in votes.items()
        if its_kind == kind and timing in (None, group.timing)
    )


def _estimate(votes: Votes, normals: Normals) -> _Estimate:
    mix: Counter[Group] = Counter()
    # Sorted, so that the sum of floats is the same whichever store the counts came from.
    for (group, _), count in sorted(votes.items()):
        mix[group] += count
    total = mix.total()
    return _Estimate((_sum(votes, "up") - _sum(votes, "down")) / total, normals.balance(mix), total)


def _weighted(sectors: Mapping[str, _Estimate]) -> _Estimate | None:
    """Weights sectors by their share of GDP, shrinking each toward the balance of all votes.

    A thin sector keeps only part of its weight; the rest is spread evenly over every vote.
    """
    if not sectors:
        return None
    all_votes = sum(one.votes for one in sectors.values())
    kept = {
        code: WEIGHTS[code] * one.votes / (one.votes + SHRINKAGE_VOTES)
        for code, one in sectors.items()
    }
    spread = 1 - sum(kept.values())
    shares = [(kept[code] + spread * one.votes / all_votes, one) for code, one in sectors.items()]
    return _Estimate(
        balance=sum(share * one.balance for share, one in shares),
        normal=sum(share * one.normal for share, one in shares),
        # Kish's effective sample size: unequal weights are worth fewer votes than were cast.
        votes=round(1 / sum(share**2 / one.votes for share, one in shares), 6),
    )


def _interval(estimate: _Estimate) -> tuple[float, float]:
    """Wilson's score interval for the share of up votes, on the scale of the balance."""
    padding = _Z_95**2 / estimate.votes
    spread = math.sqrt(padding * max(1 - estimate.balance**2, 0) + padding**2)
    return (estimate.balance - spread) / (1 + padding), (estimate.balance + spread) / (1 + padding)


def _status(estimate: _Estimate | None, share_of_days: float) -> Status:
    if estimate is None:
        return Status.NO_NEWS if share_of_days else Status.NOT_COLLECTED
    if estimate.votes < MIN_VOTES:
        return Status.TOO_LITTLE_NEWS
    if share_of_days < MIN_SHARE_OF_DAYS:
        return Status.TOO_LITTLE_HISTORY
    low, high = _interval(estimate)
    if high < estimate.normal:
        return Status.BELOW_NORMAL
    return Status.ABOVE_NORMAL if low > estimate.normal else Status.NORMAL


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 6) + 0.0
