"""Time as Denyut counts it: days and quarters are Jakarta's, wherever the machine is."""

import asyncio
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, timezone

# Jakarta has no daylight saving, so a fixed offset spares Windows a time-zone database.
WIB = timezone(timedelta(hours=7), "WIB")


class Clock:
    """The wall clock. Tests pass in one of their own."""

    def now(self) -> datetime:
        return datetime.now(WIB)

    def today(self) -> date:
        return day_of(self.now())

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


def day_of(moment: datetime) -> date:
    return moment.astimezone(WIB).date()


def parse_day(text: str) -> date:
    """Raises ValueError, with a message for the user."""
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a day, such as 2026-05-31") from None
    if not 1900 <= day.year <= 2999:
        raise ValueError(f"{text!r} is outside the years 1900 to 2999")
    return day


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), WIB)


def days_back(last: date, first: date) -> Iterator[date]:
    """Every day from `last` down to `first`, both included."""
    return (last - timedelta(days=back) for back in range((last - first).days + 1))
