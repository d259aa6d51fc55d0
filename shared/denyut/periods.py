"""The period that an article is about, and the quarter whose workbook it belongs in."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

from denyut.messages import CleanArticle
from denyut.quarters import Quarter


class Period(NamedTuple):
    """A run of whole months."""

    first_day: date
    last_day: date

    def __str__(self) -> str:
        first, last = self
        if first.year == last.year:
            if (first.month, last.month) == (1, 12):
                return str(last.year)
            if (first.month, last.month) in ((1, 6), (7, 12)):
                return f"{last.year}H{last.month // 6}"
            if first.month == last.month:
                return f"{last:%Y-%m}"
            quarter = Quarter.of(first)
            if self == (quarter.first_day, quarter.last_day):
                return str(quarter)
        return f"{first:%Y-%m}/{last:%Y-%m}"


# A forecast can be of a period that is over, as BPS publishes a quarter about 35 days late.
_STILL_FORECAST = timedelta(days=45)
# Further back than this, "Maret" with no year is as likely to be the next one.
_OLDEST_WITHOUT_YEAR = timedelta(days=135)
# Annual reports are out by the middle of the next year; anything older is told as background.
_OLDEST = timedelta(days=245)
_LEAD_CHARACTERS = 500
_LEAD_SENTENCES = 2

_MONTH_NAMES = (
    "januari februari maret april mei juni juli agustus september oktober november desember"
)
_MONTHS = {name[:3]: month for month, name in enumerate(_MONTH_NAMES.split(), 1)}
_NUMBER_NAMES = (
    "1 i satu pertama",
    "2 ii dua kedua",
    "3 iii tiga ketiga",
    "4 iv empat keempat",
    "5 lima",
    "6 enam",
    "7 tujuh",
    "8 delapan",
    "9 sembilan",
    "10 sepuluh",
    "11 sebelas",
)
_NUMBERS = {name: number for number, names in enumerate(_NUMBER_NAMES, 1) for name in names.split()}
_MONTHS_IN = {"bulan": 1, "m": 1, "tahun": 12}
_MONTHS_IN |= dict.fromkeys(("kuartal", "triwulan", "tw", "q"), 3)
_MONTHS_IN |= dict.fromkeys(("semester", "paruh", "h"), 6)
_STEPS = {"lalu": -1, "kemarin": -1, "ini": 0, "depan": 1, "mendatang": 1}

_MONTH = "|".join([*_MONTH_NAMES.split(), *_MONTHS, "sept"])
_NUMBER = "|".join(_NUMBERS)
_STEP = "|".join(_STEPS)
_YEAR = r"20\d\d(?![.,:]?\d|%)"
_UNTIL = r"hingga|sampai(?: dengan)?|s[./]d\.?"
_MENTION = re.compile(
    rf"""\b(?:
        (?P<unit>kuartal|triwulan|semester|paruh|tw|q|h(?=[12]\b))[ -]*(?:ke[ -]?)?
            (?P<ordinal>{_NUMBER})(?![.,]\d)
      | (?P<code>[1-4]q|[12]h|(?:[1-9]|1[01])m|fy|q[1-4]|h[12])[ '-]?(?P<code_year>(?:20)?[1-3]\d)
      | (?:(?P<from_month>{_MONTH})(?:[ ](?P<from_year>{_YEAR}))?
            (?:[ ]?[-–—][ ]?|[ ](?:{_UNTIL.replace(" ", "[ ]")})[ ])(?:akhir[ ]|bulan[ ]|\d\d?[ ])?)?
            (?P<month>{_MONTH})
      | (?P<count>{_NUMBER})[ ](?P<counted>bulan|tahun)(?P<opening>[ ]pertama)?
      | (?P<relative>kuartal|triwulan|semester|bulan|tahun)[ ](?P<step>{_STEP})
      | (?={_YEAR})
    )\b
    (?:
        [ /-]*(?:(?:di[ ]|pada[ ])?tahun[ ])?(?P<year>{_YEAR})\b(?P<more_years>[ ]?[-–/][ ]?20\d\d)?
      | [ ](?:di[ ])?tahun[ ](?P<year_step>{_STEP})\b
    )?""",
    re.VERBOSE | re.ASCII,
)
_SENTENCE_END = re.compile(r"\n|(?<!Tbk)\.[ ,\"”]+(?=[A-Z])")

_FORECAST = re.compile(
    r"target|bidik|incar|proyeksi|prediksi|perkira|prakira|ramal|prospek|rencana|optimis|yakin"
    r"|\b(?:akan|bakal|bisa|siap|kejar|mendatang|depan|nanti|berpotensi|terancam|diharap)"
)
_TO_DATE = re.compile(rf"\b(?:{_UNTIL}) (?:akhir |bulan |periode )*(?:\d\d? )?$")
_DAY_OF_MONTH = re.compile(r"\b\d\d? $")
_CLOSING_DAY = re.compile(rf"\b(?:per|{_UNTIL}|berakhir(?: pada)?) (?:tanggal )?\d\d? $")
_COMPARISON = re.compile(
    r"(?:banding|\b(?:daripada|ketimbang|setelah|usai|sebelumnya|padahal|meski|vs)\b|\bdari (?:rp|us|\d))"
    r"(?:(?!jadi |, ).)*$"
    r"|(?:\b(?:dari|sejak|sama|seperti|terhadap|atas|bawah|se(?:baik|ramai|tinggi|besar))|lampaui|lebihi)"
    r" (?:(?:pada|di|dengan|akhir|awal|bulan|tahun|periode|posisi|realisasi|\w*capaian|level) )*$"
)
_BEFORE_A_YEAR = re.compile(
    r"(?:^|\b(?:di|pada|sepanjang|selama|hingga|sampai|per|akhir|tutup|buku|periode) )(?:tahun )?$"
    r"|\b(?:laba|rugi|pendapatan|penjualan|kinerja|ekonomi|pertumbuhan|produksi|ekspor|investasi"
    r"|realisasi|penerimaan|kredit|target|untung)\b[^,:;]{0,40}$"
)
_NOT_BEFORE_A_YEAR = re.compile(
    r"(?:\b(?:awal|pertengahan|rp\.?|no\.?|model|edisi|lebaran|ramadh?an|nataru|baru|pemilu) |[\d/:$-] ?)(?:tahun )?$"
)


def period_of(article: CleanArticle) -> Period | None:
    """What the main story reports on or forecasts, if the title or else the lead states it."""
    day = article.day
    if not day:
        return None
    if period := _first_period(article.title.lower(), day):
        return period
    lead = _SENTENCE_END.split(article.text[:_LEAD_CHARACTERS], _LEAD_SENTENCES)[:_LEAD_SENTENCES]
    for sentence in lead:
        if period := _first_period(sentence.lower(), day):
            return period
    return None


def quarter_of(day: date, period: Period | None) -> Quarter:
    """The workbook for an article published on `day`. Forecasts stay where they were made."""
    return Quarter.of(min(day, period.last_day) if period else day)


def _first_period(sentence: str, day: date) -> Period | None:
    read_to = 0
    for mention in _MENTION.finditer(sentence):
        before = sentence[read_to : mention.start()]
        read_to = mention.end()
        if _COMPARISON.search(before) and not mention["from_month"]:
            continue
        period = _read(mention, before, day)
        if period and day - period.last_day <= _OLDEST:
            return period
    return None


def _read(mention: re.Match[str], before: str, day: date) -> Period | None:
    if mention["more_years"]:
        return None
    if mention["relative"]:
        length = _MONTHS_IN[mention["relative"]]
        if length == 12 and _NOT_BEFORE_A_YEAR.search(before):
            return None
        last = ((day.month - 1) // length + _STEPS[mention["step"]] + 1) * length
        return _period(day.year, last - length + 1, last)
    months = _months(mention, before)
    if not months:
        return None
    first, last = months
    if _TO_DATE.search(before):
        first = 1
    if year := mention["year"] or mention["code_year"]:
        return _period(2000 + int(year[-2:]), first, last)
    if step := mention["year_step"]:
        return _period(day.year + _STEPS[step], first, last)
    candidates = [_period(day.year + step, first, last) for step in (-1, 0, 1)]
    if _FORECAST.search(mention.string):
        return next(one for one in candidates if day - one.last_day <= _STILL_FORECAST)
    latest = max(one for one in candidates if one.first_day <= day)
    return latest if day - latest.last_day <= _OLDEST_WITHOUT_YEAR else None


def _months(mention: re.Match[str], before: str) -> tuple[int, int] | None:
    if mention["unit"] or mention["code"]:
        if code := mention["code"]:
            if code == "fy":
                return 1, 12
            unit, number = code.strip("0123456789"), int(code.strip("qhm"))
        else:
            unit, number = mention["unit"], _NUMBERS[mention["ordinal"]]
        length = _MONTHS_IN[unit]
        last = number * length
        return (1 if unit == "m" else last - length + 1, last) if last <= 12 else None
    if month := mention["month"]:
        last = _MONTHS[month[:3]]
        if mention["from_month"]:
            first = _MONTHS[mention["from_month"][:3]]
            return (first if first <= last else first - 12), last
        if _DAY_OF_MONTH.search(before) and not _CLOSING_DAY.search(before):
            return None
        return (last, last) if month in _MONTH_NAMES.split() or mention["year"] else None
    if mention["count"]:
        count = _NUMBERS[mention["count"]]
        stated = mention["year"] or mention["year_step"] or count == 9
        return (1, count) if mention["counted"] == "bulan" and stated else None
    if _BEFORE_A_YEAR.search(before) and not _NOT_BEFORE_A_YEAR.search(before):
        return 1, 12
    return None


def _period(year: int, first_month: int, last_month: int) -> Period:
    """Months under 1 or over 12 run into the years on either side."""
    first_year, first = divmod(12 * year + first_month - 1, 12)
    last_year, last = divmod(12 * year + last_month - 1, 12)
    return Period(
        date(first_year, first + 1, 1),
        date(last_year, last + 1, monthrange(last_year, last + 1)[1]),
    )
