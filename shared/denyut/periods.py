"""The period that an article is about, and the quarter whose workbook it belongs in."""

import re
from calendar import monthrange
from collections.abc import Iterator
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


# BPS publishes a quarter about 35 days after it ends, and until then it is still forecast.
_STILL_FORECAST = timedelta(days=45)
# A period with no year, or one named only in passing, is trusted this long after it ends.
_RECENT = timedelta(days=135)
# Annual reports are all out by August; anything older is told as background.
_OLDEST = timedelta(days=245)
_LEAD_CHARACTERS = 600

_MONTH_NAMES = (
    *("januari", "februari", "maret", "april", "mei", "juni"),
    *("juli", "agustus", "september", "oktober", "november", "desember"),
)
_MONTHS = {name[:3]: month for month, name in enumerate(_MONTH_NAMES, 1)}
_NUMBER_NAMES = (
    *("1 i satu pertama", "2 ii dua kedua", "3 iii tiga ketiga", "4 iv empat keempat"),
    *("5 lima", "6 enam", "7 tujuh", "8 delapan", "9 sembilan", "10 sepuluh", "11 sebelas"),
)
_NUMBERS = {name: number for number, names in enumerate(_NUMBER_NAMES, 1) for name in names.split()}
_MONTHS_IN = {
    **dict.fromkeys(("bulan", "m"), 1),
    **dict.fromkeys(("kuartal", "triwulan", "tw", "q"), 3),
    **dict.fromkeys(("semester", "paruh", "h"), 6),
    **dict.fromkeys(("tahun", "fy"), 12),
}
_STEPS = {"lalu": -1, "kemarin": -1, "ini": 0, "depan": 1, "mendatang": 1}

_MONTH = "|".join([*_MONTH_NAMES, *_MONTHS, "sept"])
_NUMBER = "|".join(_NUMBERS)
_STEP = "|".join(_STEPS)
_YEAR = r"20\d\d(?![.,:]?\d|\s?%)"
_UNTIL = r"hingga|sampai(?:\sdengan)?|s[./]d\.?"
_THROUGH = rf"\s?[-–—]\s?|\s(?:{_UNTIL}|dan)\s"
_MENTION = re.compile(
    rf"""\b(?:
        # kuartal II, paruh pertama, Q2, triwulan I-III
        (?P<unit>kuartal|triwulan|semester|paruh|tw|q|h(?=[12]))[\s-]*(?:ke[\s-]?)?
        (?:(?P<from_ordinal>{_NUMBER})(?:{_THROUGH})(?=[iv]+\b))?
        (?P<ordinal>{_NUMBER})(?![.,]?\d)
        # 9M25, 2Q2026, FY25
      | (?P<code>[1-4]q|[12]h|(?:[1-9]|1[01])m|fy|q[1-4]|h[12])['-]?(?P<code_year>(?:20)?[1-3]\d)\b
        # Mei, Januari-September, Desember 2025 hingga 15 Februari
      | (?:(?P<from_month>{_MONTH})(?:\s(?P<from_year>{_YEAR}))?
           (?:{_THROUGH})(?:akhir\s|bulan\s|\d\d?\s)?)?
        (?P<month>{_MONTH})
        # sembilan bulan pertama
      | (?P<count>sembilan|9|(?:{_NUMBER})(?=\sbulan\s(?:pertama|20)))\sbulan(?:\spertama)?
        # triwulan lalu, tahun ini
      | (?P<relative>kuartal|triwulan|semester|bulan|tahun)\s(?P<step>{_STEP})
        # a year alone
      | (?={_YEAR})
    )
    (?:
        [\s/–-]*(?:(?:di\s|pada\s)?tahun\s)?(?P<year>{_YEAR})(?P<second_year>\s?[-–/]\s?20\d\d)?
      | \s(?:di\s|pada\s)?tahun\s(?P<year_step>{_STEP})
      | \s(?:(?P<past>lalu|kemarin)|(?P<coming>mendatang|nanti))
    )?\b""",
    re.VERBOSE | re.ASCII,
)
_SENTENCE_END = re.compile(r"\n|\.(?<!Tbk\.)[ ,\"”]+(?=[A-Z“])")
_CLAUSE_END = re.compile(r"[,;] ")

_FORECAST = re.compile(
    r"argetkan|ditarget|bidik|incar|proyeksi|prediksi|perkirakan|ramal|berencana|optimis|yakin"
    r"|\b(?:akan|bakal|bisa|siap|kejar|berpotensi|terancam|diharap|rampung|selesai|beroperasi)"
)
_RESULT = re.compile(
    r"%|persen|catat|bukukan|naik|[nt]urun|tumbuh|[nt]ingkat|lonjak|capai|tembus|kinerja|laba|rugi"
    r"|pendapatan|penjualan|realisasi|sepanjang|selama|hingga|kuartal|triwulan|semester|paruh"
)

# These read the words that lead up to a mention.
_COMPARED_WITH = re.compile(
    # "dibanding periode yang sama pada", "dari Rp 2 triliun pada", until the clause turns.
    r"(?:banding|\b(?:daripada|ketimbang|setelah|sebelumnya|padahal|vs)\b|^(?:usai|meski)"
    r"|\b(?<!lebih )(?<!kurang )dari (?:rp|us|\d))(?:(?!jadi | ke |, ).)*$"
    r"|(?:\b(?:dari|sejak|sama|seperti|terhadap|atas|bawah|sebelum|se(?:baik|ramai|tinggi|besar))"
    r"|lampaui|lebihi|kalahkan) (?:(?:pada|di|dengan|akhir|awal|bulan|tahun|periode|posisi"
    r"|realisasi|\w*capaian|level|sepanjang|\d\d?) )*$"
)
_RANGE_OPENER = re.compile(r"\b(?:dari|sejak) (?:awal |bulan |periode |\d\d? )*$")
_STARTED_IN = re.compile(
    r"\b(?:(?:di)?mulai|beroperasi|diresmikan|diluncurkan|didirikan|pasca ?\w*) (?:pada |bulan )*$"
)
_TO_DATE = re.compile(rf"\b(?:{_UNTIL}) (?:akhir |bulan |periode |\d\d? )*$")
_DAY_OF_MONTH = re.compile(r"\b\d\d? $")
_CLOSING_DAY = re.compile(rf"\b(?:per|{_UNTIL}|berakhir(?: pada)?) (?:tanggal )?\d\d? $")
_NOT_THE_WHOLE = re.compile(
    rf"(?:\b(?:awal|pertengahan|beberapa|belasan|puluhan|{_NUMBER})|\d) (?:tahun )?$"
)
_BEFORE_A_YEAR = re.compile(
    r"(?:^|\b(?:di|pada|sepanjang|selama|hingga|sampai|per|akhiri?|tutup|buku|periode|tahun"
    r"|rampung|selesai|dibangun|beroperasi) )$"
    r"|\b(?:laba|(?:ke)?rugi(?:an)?|untung|pendapatan|penjualan|kinerja|ekonomi|pertumbuhan"
    r"|produksi|ekspor|investasi|realisasi|penerimaan|kredit|anggaran|target)\b[^,:;]{0,40}$"
)
_NOT_BEFORE_A_YEAR = re.compile(
    r"(?:\b(?:rp\.?|usd|no\.?|nomor|iso|model|edisi|keluaran|rups\w*|lebaran|ramadh?an|fitri|nataru"
    r"|baru|mudik|pemilu|pilpres|games|dunia|expo|iims|giias) |[/:$-] ?)(?:tahun )?$"
)
_AMOUNT = re.compile(r" (?:unit|ton|orang|hektare?|ha|km|meter|mw|ekor|rumah|karyawan|pekerja)\b")


def period_of(article: CleanArticle) -> Period | None:
    """What the main story reports on or forecasts, if the title or else the lead states it."""
    day = article.day
    if not day:
        return None
    title = article.title.lower()
    period = _main_period(title, day, _OLDEST)
    if period or not article.text:
        return period
    lead = _SENTENCE_END.split(article.text[:_LEAD_CHARACTERS], maxsplit=2)
    for sentence, oldest in zip(map(str.lower, lead), (_OLDEST, _RECENT), strict=False):
        period = _main_period(sentence, day, oldest)
        if period and (period.last_day >= day or _is_the_story(sentence, title)):
            return period
    return None


def quarter_of(day: date, period: Period | None) -> Quarter:
    """The workbook for an article published on `day`. A forecast stays where it was made."""
    return Quarter.of(min(day, period.last_day) if period else day)


def _is_the_story(sentence: str, title: str) -> bool:
    """Whether a sentence about the past is the news, and not the background to a plan or event."""
    looks_ahead = _FORECAST.search(_CLAUSE_END.split(title)[0])
    return bool((_FORECAST if looks_ahead else _RESULT).search(sentence))


def _main_period(sentence: str, day: date, oldest: timedelta) -> Period | None:
    this_year = None
    for period in _periods(sentence, day):
        if this_year:
            # "Sepanjang tahun ini hingga Mei" is about the months, not the year.
            return period if period.first_day.year == day.year else this_year
        if period == _period(day.year, 1, 12):
            this_year = period
        elif day - period.last_day <= oldest:
            return period
    return this_year


def _periods(sentence: str, day: date) -> Iterator[Period]:
    """The periods that a sentence names, less those that it compares with or dates a start by."""
    read_to = 0
    for mention in _MENTION.finditer(sentence):
        before = sentence[read_to : mention.start()]
        read_to = mention.end()
        opens_range = mention["from_month"] and _RANGE_OPENER.search(before)
        if not opens_range and _COMPARED_WITH.search(before):
            continue
        months = _months(mention, before, day)
        if not months:
            continue
        first, last = months
        if _TO_DATE.search(before) and first > 0:
            first = last - (last - 1) % 12
        period = _in_its_year(mention, first, last, day)
        if period and not (period.last_day < day and _STARTED_IN.search(before)):
            yield period


def _months(mention: re.Match[str], before: str, day: date) -> tuple[int, int] | None:
    """The first and last month that a mention covers, or None if it only looks like a period."""
    if unit := mention["unit"]:
        last = mention["ordinal"]
        return _parts(unit, _NUMBERS[mention["from_ordinal"] or last], _NUMBERS[last])
    if code := mention["code"]:
        unit, number = code.strip("0123456789"), int(code.strip("qhmfy") or 1)
        return _parts(unit, 1 if unit == "m" else number, number)
    if mention["month"]:
        return _named_months(mention, before)
    if count := mention["count"]:
        # "Tutup 9 bulan" and "9 bulan lalu" are lengths of time.
        is_dated = mention["year"] or mention["year_step"]
        is_result = _RESULT.search(mention.string) and not (mention["past"] or mention["coming"])
        return (1, _NUMBERS[count]) if is_dated or is_result else None
    if _NOT_THE_WHOLE.search(before):
        return None
    if unit := mention["relative"]:
        length = _MONTHS_IN[unit]
        last = ((day.month - 1) // length + 1 + _STEPS[mention["step"]]) * length
        return last - length + 1, last
    is_period = (
        mention["year"]
        and _BEFORE_A_YEAR.search(before)
        and not mention["second_year"]
        and not _NOT_BEFORE_A_YEAR.search(before)
        and not _AMOUNT.match(mention.string, mention.end())
    )
    return (1, 12) if is_period else None


def _parts(unit: str, first: int, last: int) -> tuple[int, int] | None:
    length = _MONTHS_IN[unit]
    return ((first - 1) * length + 1, last * length) if first <= last <= 12 // length else None


def _named_months(mention: re.Match[str], before: str) -> tuple[int, int] | None:
    last = _MONTHS[mention["month"][:3]]
    if mention["from_month"]:
        first = _MONTHS[mention["from_month"][:3]]
        years = int(first > last)
        if mention["from_year"] and mention["year"]:
            years = max(years, int(mention["year"]) - int(mention["from_year"]))
        return first - 12 * years, last
    # "3 Oktober" dates an event or a statement, but "per 30 September" closes a period.
    if _DAY_OF_MONTH.search(before) and not _CLOSING_DAY.search(before):
        return None
    return (last, last) if mention["year"] or mention["month"] in _MONTH_NAMES else None


def _in_its_year(mention: re.Match[str], first: int, last: int, day: date) -> Period | None:
    """Places months in the year that the mention states, or else the nearest that makes sense."""
    if mention["relative"]:
        return _period(day.year, first, last)
    if year := mention["code_year"] or mention["year"]:
        return _period(2000 + int(year[-2:]), first, last)
    if step := mention["year_step"]:
        return _period(day.year + _STEPS[step], first, last)
    candidates = [_period(day.year + step, first, last) for step in (-1, 0, 1)]
    if mention["coming"] or (not mention["past"] and _FORECAST.search(_clause_of(mention))):
        # A month's figures come out sooner than a quarter's.
        grace = _STILL_FORECAST if last > first else _STILL_FORECAST / 3
        return next(one for one in candidates if day - one.last_day <= grace)
    latest = max((one for one in candidates if one.first_day <= day), default=None)
    return latest if latest and day - latest.last_day <= _RECENT else None


def _clause_of(mention: re.Match[str]) -> str:
    """The words around a mention; the whole sentence where it stands alone, as in "Mei, ..."."""
    sentence = mention.string
    before = _CLAUSE_END.split(sentence[: mention.start()])[-1]
    after = _CLAUSE_END.split(sentence[mention.end() :])[0]
    return f"{before} {after}" if after or len(before.split()) > 1 else sentence


def _period(year: int, first_month: int, last_month: int) -> Period:
    """Months under 1 or over 12 run into the years on either side."""
    first_year, first = divmod(12 * year + first_month - 1, 12)
    last_year, last = divmod(12 * year + last_month - 1, 12)
    return Period(
        date(first_year, first + 1, 1),
        date(last_year, last + 1, monthrange(last_year, last + 1)[1]),
    )
