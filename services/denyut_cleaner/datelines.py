"""The place and outlet that open a story: "Jakarta -", "KONTAN.CO.ID - JAKARTA."."""

import re

_PLACE = r"(?P<place>[A-Z][A-Za-z.']+(?: [A-Z][A-Za-z.']+){0,3})"
_OUTLET = (
    r"(?i:[\w-]+\. ?(?:com|co\.id|co|id|tv|net)|CNBC Indonesia|CNN Indonesia|ANTARA(?: News)?)"
)
_DASH = r"\s*[-–—]+\s*"
_DATELINES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"{_OUTLET}{_DASH}(?P<place>[A-Z][A-Z /]+?) ?[.–-]\s*",
        rf"{_OUTLET}(?:{_DASH}| )(?P<place>JAKARTA)\.? ",
        rf"{_OUTLET} ?, ?{_PLACE}{_DASH}",
        rf"{_PLACE}(?: ?, ?{_OUTLET}|(?:, [A-Z][\w ]{{1,20}})? \({_OUTLET}\)){_DASH}",
        rf"{_OUTLET}{_DASH}(?P<place>)",
        rf"{_PLACE}\s[-–—]+(?:\s+|$|(?=[A-Z\"“]))",
        # What is left when a scraper drops the bold place name and keeps its dash.
        r"[,\s]*[-–—]+\s+(?P<place>)(?!.*\n[-–—] )",
    )
)
# "Tol Pekanbaru - Dumai dibuka" and "Januari - Maret" look like datelines, and are not.
_ROUTE_OR_PERIOD = re.compile(
    r"\b(?:Tol|Ruas|Rute|Jalur|Jalan|Kereta|KA|KRL|LRT|MRT|Penerbangan|Lintas|Proyek|Periode|Pada"
    r"|Selama|Sepanjang|Januari|April|Juli|Oktober|PT|Ekspor|Perdagangan|Hubungan)\b"
)


def split_dateline(text: str) -> tuple[str | None, str]:
    """The dateline's place, if there is one, and the text that follows it."""
    for pattern in _DATELINES:
        match = pattern.match(text)
        if match and not _ROUTE_OR_PERIOD.search(match["place"]):
            place = match["place"].title() if match["place"].isupper() else match["place"]
            return place or None, text[match.end() :]
    return None, text
