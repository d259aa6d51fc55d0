"""Dates as Indonesian sites, scrapers and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta, timezone
from enum import StrEnum

from denyut.clock import WIB
from denyut.errors import InputError


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


# Indonesian news went online in 1995; anything older is a typo or a zero timestamp.
_EARLIEST = datetime(1995, 1, 1, tzinfo=WIB)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=WIB)

_MONTH_NAMES = (
    "jan januari january",
    "feb februari february peb pebruari",
    "mar maret march mrt",
    "apr april",
    "mei may",
    "jun juni june",
    "jul juli july",
    "agu agustus aug august ags agt agust",
    "sep september sept",
    "okt oktober oct october",
    "nov november nop nopember",
    "des desember dec december",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_WEEKDAYS = (
    "senin|mon",
    "selasa|tue",
    "rabu|wed",
    "kamis|thu",
    "jum|fri",
    "sabtu|sat",
    "minggu|sun",
)
_ZONE_HOURS = {"wib": 7, "wita": 8, "wit": 9, "z": 0, "utc": 0, "gmt": 0}

_MONTH = "|".join(_MONTHS)
_YEAR = r"(?P<year>\d{4}|\d\d(?![:.]\d))(?!\d)"
_NUMERIC = re.compile(rf"(?<![\d:/.-])(?P<one>\d\d?)([/.-])(?P<two>\d\d?)\2{_YEAR}")
_ORDINAL = "(?:st|nd|rd|th)?"
_UNAMBIGUOUS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d)(?P<year>\d{{4}})([/.-])(?P<month>\d\d?|{_MONTH})\2(?P<day>\d\d?)(?!\d)",
        rf"(?<![\d:])(?P<day>\d\d?){_ORDINAL}[ /-]*(?P<month>{_MONTH})[ .,/-]*{_YEAR}",
        rf"\b(?P<month>{_MONTH})\.? (?P<day>\d\d?){_ORDINAL},? {_YEAR}",
        # Twitter's form, with the year after the time.
        rf"\b(?P<month>{_MONTH}) (?P<day>\d\d?)(?= \d\d:.* (?P<year>\d{{4}})$)",
    )
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)(z)?|\.0)?")
_TIME = re.compile(
    r"(?<![\d+-])(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)?"
    r"(?: ?(?:gmt|utc)?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
)
_ZONE = re.compile(r"(?<![a-z])(wita|wib|wit|utc|gmt|z)(?![a-z])")
_NUMBER = re.compile(r"\d{5}(?:[.,]\d+)?|(?:\d{9,10}|\d{12,13})(?:\.\d+)?")


def parse_time(text: str, order: DateOrder = DateOrder.DAY_FIRST) -> datetime | None:
    """The moment that `text` names, in WIB unless it names another zone; None if it names none."""
    text = " ".join(text.lower().split())
    if compact := _COMPACT.fullmatch(text):
        text = compact.expand(r"\1-\2-\3 \4:\5:\6\7")
    try:
        if _NUMBER.fullmatch(text):
            return _from_number(float(text.replace(",", ".")))
        for pattern in _UNAMBIGUOUS:
            if match := pattern.search(text):
                month = _MONTHS.get(match["month"]) or int(match["month"])
                return _at(date(_year(match), month, int(match["day"])), text, match)
        if (match := _NUMERIC.search(text)) and (day := _numeric_day(match, order)):
            return _at(day, text, match)
    except (ValueError, OverflowError):
        pass
    return None


def is_possible(moment: datetime, now: datetime) -> bool:
    """A day of slack allows for a mislabelled zone or a slow clock."""
    return _EARLIEST <= moment <= now + timedelta(days=1)


def settle_order(dates: Iterable[str]) -> DateOrder:
    """Whether a file's dates put the day or the month first. Refuses to guess."""
    proof: dict[DateOrder, str] = {}
    doubtful = None
    for text in dates:
        match = _NUMERIC.search(text)
        if not match or match["one"].lstrip("0") == match["two"].lstrip("0"):
            continue
        if any(pattern.search(text.lower()) for pattern in _UNAMBIGUOUS):
            continue  # What looked like a date was a time with dots: "28 April 2025, 10.05.12".
        readings = {order: day for order in DateOrder if (day := _numeric_day(match, order))}
        on_named_weekday = [
            order
            for order, day in readings.items()
            if re.search(rf"\b(?:{_WEEKDAYS[day.weekday()]})", text, re.IGNORECASE)
        ]
        fitting = on_named_weekday or list(readings)
        if len(fitting) == 1:
            proof.setdefault(fitting[0], text.strip())
        elif fitting:
            doubtful = doubtful or text.strip()
    if len(proof) == 1 or not (proof or doubtful):
        return next(iter(proof), DateOrder.DAY_FIRST)
    cause = (
        " but ".join(f"{text!r} is {order}" for order, text in proof.items())
        or f"nothing shows whether {doubtful!r} has the day or the month first"
    )
    raise InputError(f"{cause}; pass --date-order day-first or --date-order month-first")


def _from_number(number: float) -> datetime:
    if number < 100_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    seconds = number / 1000 if number > 1e11 else number
    return datetime.fromtimestamp(int(seconds), WIB)


def _year(match: re.Match[str]) -> int:
    return int(match["year"]) + (2000 if len(match["year"]) == 2 else 0)


def _numeric_day(match: re.Match[str], order: DateOrder) -> date | None:
    one, two = int(match["one"]), int(match["two"])
    month, day = (two, one) if order is DateOrder.DAY_FIRST else (one, two)
    try:
        return date(_year(match), month, day)
    except ValueError:
        return None


def _at(day: date, text: str, date_match: re.Match[str]) -> datetime:
    """`day` at the time of day, if any, that the rest of `text` gives."""
    rest = f"{text[: date_match.start()]} {text[date_match.end() :].lstrip('-')}"
    clock = _TIME.search(rest)
    if not clock:
        # With no time there is nothing to convert, and a zone must not move the day.
        return datetime.combine(day, time(), WIB)
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        offset = -offset if clock["sign"] == "-" else offset
    else:
        zone = _ZONE.search(rest)
        offset = timedelta(hours=_ZONE_HOURS[zone[1] if zone else "wib"])
    of_day = time(hour, int(clock["minute"]), int(clock["second"] or 0))
    return datetime.combine(day, of_day, timezone(offset)).astimezone(WIB)
