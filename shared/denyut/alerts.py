"""When a sector's turn deserves an early warning, and when it is over."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from typing import Literal

from pydantic import Field

from denyut.messages import Message
from denyut.sectors import NAMES
from denyut.signals import MIN_SHARE_OF_DAYS, MIN_VOTES, Signal, Status, signal_history
from denyut.stores import Cell
from denyut.windows import Window

WEEK, MONTH = Window(7), Window(30)
LOOK_BACK = timedelta(days=7)
# Nineteen rows are tested every day, so merely leaving the interval would happen all the time.
MARGIN = 0.25
_DAYS_SHORT = 2


class Alert(Message):
    id: str = Field(description="The same for the raising and the clearing of one turn")
    state: Literal["raised", "cleared"]
    sector: str
    raised_on: date
    signal: Signal = Field(description="The signal that raised or cleared it")

    def describe(self) -> str:
        name, signal = f"{self.sector} ({NAMES[self.sector]})", self.signal
        if self.state == "cleared":
            return f"{name} is no longer unusually negative."
        return (
            f"{name} turned unusually negative: {signal.up} up and {signal.down} down in "
            f"{signal.window}, a balance of {signal.balance:+.2f} against a normal "
            f"{signal.normal:+.2f}."
        )


def alerts_due(
    counts: Mapping[Cell, int], today: date, latest: Mapping[str, Alert]
) -> Iterator[Alert]:
    """The alerts to send today, given the `latest` one sent for each sector."""
    weeks, months = (
        signal_history(counts, one, (today, today - LOOK_BACK)) for one in (WEEK, MONTH)
    )
    now, before = (zip(*pair, strict=True) for pair in zip(weeks, months, strict=True))
    for (week, month), earlier in zip(now, before, strict=True):
        last = latest.get(week.sector)
        if last and last.state == "raised":
            if today - last.raised_on >= LOOK_BACK and _has_recovered(week, month):
                yield last.model_copy(update={"state": "cleared", "signal": month})
            continue
        # A turn that a backfill uncovers is not news if it was there a week ago, or has ended.
        is_new = not _unusual(earlier) and (week.balance or 0) < (week.normal or 0)
        judged = [
            signal
            for signal, week_ago in zip((week, month), earlier, strict=True)
            if signal.status is Status.BELOW_NORMAL
            # Backfills go newest first, and last week looks fine until it has been fetched.
            and week_ago.days_collected >= signal.days_collected - _DAYS_SHORT
        ]
        if is_new and (signal := _unusual(judged)) and not (last and last.signal.as_of == today):
            sector = signal.sector
            yield Alert(
                id=f"{sector}:{today}",
                state="raised",
                sector=sector,
                raised_on=today,
                signal=signal,
            )


def _has_recovered(week: Signal, month: Signal) -> bool:
    """Clearing takes more than no longer being unusual, or one slump would be raised many times."""
    if week.days_collected < MIN_SHARE_OF_DAYS * LOOK_BACK.days:
        return False  # A stopped scraper is no recovery.
    is_near_normal = (month.balance or 0) >= (month.normal or 0) - MARGIN
    return not _unusual((week,)) and (is_near_normal or month.up + month.down < MIN_VOTES)


def _unusual(signals: Sequence[Signal]) -> Signal | None:
    for signal in signals:
        if signal.high is None or signal.normal is None or signal.up + signal.down < MIN_VOTES:
            continue
        if signal.high < signal.normal - MARGIN:
            return signal
    return None
