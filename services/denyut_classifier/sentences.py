"""The parts of an article that a model reads."""

import re

_LEAD_CHARACTERS = 500
_OPENING_CHARACTERS = 1200
_SEARCHED_CHARACTERS = 8000

# Scrapers often drop the space between paragraphs, so a full stop needs none after it.
_BOUNDARY = re.compile(
    r"\n|(?<=[.!?])(?: +|(?<=[a-z)%]\.))(?=[A-Z“]|\"\w)|(?<=[.!?][\"”]) +(?=[A-Z\"“])"
)
_ABBREVIATION = re.compile(r"\b(?:PT|Tbk|Rp|No|Jl|Dr|dr|Prof|Ir|Hj|Kab|Kec|[A-Z])\.$")
_PERIOD = re.compile(
    r"\b(?:yoy|y-on-y|qtq|q-to-q|qoq|ctc|c-to-c|ytd|year[ -]on[ -]year|tahunan|kuartalan|kumulatif"
    r"|periode (?:yang )?sama|(?:tahun|kuartal|triwulan) (?:lalu|sebelumnya)|semester)\b"
)
# Every match of that pattern holds one of these, which are far quicker to look for.
_PERIOD_HINTS = (
    *("yoy", "-on-", "qtq", "-to-", "qoq", "ctc", "ytd", "year", "tahunan", "kuartal", "kumulatif"),
    *("periode", "tahun lalu", "tahun sebelum", "triwulan", "semester"),
)


def split_sentences(text: str) -> list[str]:
    """Each sentence is a slice of `text`, unchanged."""
    sentences, start = [], 0
    for boundary in _BOUNDARY.finditer(text):
        end = boundary.start()
        if boundary[0] == "\n" or not _ABBREVIATION.search(text, max(end - 6, 0), end):
            sentences.append(text[start:end])
            start = boundary.end()
    return [sentence for sentence in (*sentences, text[start:]) if sentence]


def lead(text: str) -> str:
    return text[:_LEAD_CHARACTERS]


def opening_and_periods(text: str) -> str:
    """The opening, and two later passages that name a comparison period, for the basis."""
    rest = text[_OPENING_CHARACTERS:_SEARCHED_CHARACTERS].lower()
    passages, position = [text[:_OPENING_CHARACTERS]], 0
    has_period = any(map(rest.__contains__, _PERIOD_HINTS))
    while has_period and len(passages) < 3 and (period := _PERIOD.search(rest, position)):
        position = period.end() + 60
        passages.append(rest[max(period.start() - 100, 0) : position])
    return " ".join(passages)
