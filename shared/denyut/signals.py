"""From daily counts to a signal: balance, interval, status and the weighted GDP row."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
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


def days_needed(window: Window, *as_of: date) -> tuple[date, date]:
    """The first and last day whose counts the signals of these days rest on."""
    return window.first_day(min(as_of)) - NORMAL_HISTORY, max(as_of)


def compute_signals(
    counts: Mapping[Cell, int], window: Window, as_of: date, timing: str | None = None
) -> list[Signal]:
    """A signal for each sector, then for economy-wide news, then for GDP."""
    return next(signal_history(counts, window, [as_of], timing))


def signal_history(
    counts: Mapping[Cell, int], window: Window, days: Iterable[date], timing: str | None = None
) -> Iterator[list[Signal]]:
    """The signals as of each day. It is quickest where the days are near each other."""
    by_day: defaultdict[date, list[tuple[tuple[Group, str], int]]] = defaultdict(list)
    collected = set()
    for (day, outlet, sector, kind, its_timing), count in counts.items():
        if not sector:
            collected.add(day)
        elif timing in (None, its_timing):
            by_day[day].append(((Group(sector, its_timing, outlet), kind), count))
    past, current = _Tally(by_day), _Tally(by_day)
    for as_of in days:
        first_day = window.first_day(as_of)
        yield _signals(
            current.over(first_day, as_of),
            Normals(past.over(first_day - NORMAL_HISTORY, first_day - timedelta(days=1))),
            sum(first_day <= day <= as_of for day in collected),
            window,
            as_of,
        )


class _Tally:
    """The votes of a stretch of days, kept up by adding and dropping the days that differ."""

    def __init__(self, by_day: Mapping[date, Sequence[tuple[tuple[Group, str], int]]]) -> None:
        self._by_day = by_day
        self._days: set[date] = set()
        self._votes: Votes = Counter()

    def over(self, first: date, last: date) -> Votes:
        days = {day for day in self._by_day if first <= day <= last}
        for changed, sign in ((days - self._days, 1), (self._days - days, -1)):
            for day in changed:
                for key, count in self._by_day[day]:
                    self._votes[key] += sign * count
        self._days = days
        return +self._votes


def _signals(
    in_window: Votes, normals: Normals, days_collected: int, window: Window, as_of: date
) -> list[Signal]:
    first_day = window.first_day(as_of)
    current: defaultdict[str, Votes] = defaultdict(Counter)
    for key, count in in_window.items():
        current[key[0].sector][key] = count
    estimates = {sector: _estimate(votes, normals) for sector, votes in current.items()}
    if total := _weighted({code: estimates[code] for code in WEIGHTS if code in estimates}):
        estimates[GDP] = total
    current[GDP] = sum((current[code] for code in WEIGHTS), Counter())
    share_of_days = days_collected / ((as_of - first_day).days + 1)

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
            days_collected=days_collected,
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
