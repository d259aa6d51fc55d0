"""Sheets for people to label: writing one, and reading several back."""

import io
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from xlsxwriter import Workbook

from denyut.errors import InputError
from denyut.messages import BASES, KINDS, TIMINGS, CleanArticle
from denyut.sector_names import SECTOR_NAMES
from denyut.sectors import GDP
from denyut_app.examples import read_examples
from denyut_classifier.agreement import Votes
from denyut_classifier.labels import Labels

log = logging.getLogger(__name__)

_WIDTHS = {"date": 11, "outlet": 16, "url": 12, "title": 40, "text": 80, "differences": 50}
_CHOICES = {"kind": KINDS, "timing": TIMINGS, "basis": BASES}
_EXCEL_CELL_CHARACTERS = 32_767
_MEANINGS = {
    "up": "More real activity, or faster growth. A shrinking loss is up.",
    "down": "Less activity, or slower growth. Rising lay-offs are down.",
    "price": "Only prices, rates or share prices move",
    "neutral": "About Indonesia's economy, with no direction",
    "off_topic": "Anything else, foreign economies too. It needs no sector.",
    "actual": "It has happened",
    "forward": "A plan, target or forecast",
    "yoy": "Compared with the same period a year before",
    "qtq": "Compared with the period just before",
    "ctc": "The year so far, compared with the same stretch a year before",
    "unspecified": "No comparison is stated",
    "C4+G2": "Up to three sectors or sub-sectors, the main one first:",
    **{code: name.official for code, name in SECTOR_NAMES.items() if code != GDP},
}


def require_new_sheet(path: Path) -> None:
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"{path}: the name must end in .xlsx")
    if path.exists():
        raise InputError(f"{path} exists, and may hold someone's labels; name a new file")


def write_sheet(path: Path, rows: Sequence[tuple[CleanArticle, Mapping[str, str]]]) -> None:
    """Each article, then the cells that are given beside it."""
    records = [
        {"date": str(one.day or ""), "outlet": one.outlet, "url": one.url or ""}
        | {"title": one.title, "text": one.text, **cells}
        for one, cells in rows
    ]
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Labels")
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        sheet.write_row(0, 0, records[0], book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(records), len(records[0]) - 1)
        for column, name in enumerate(records[0]):
            sheet.set_column(column, column, _WIDTHS.get(name, 12), wrapped)
            if name in _CHOICES:
                choices = {"validate": "list", "source": list(_CHOICES[name])}
                sheet.data_validation(1, column, len(records), column, choices)
            for row, record in enumerate(records, 1):
                if record[name]:
                    # As a string, so that a headline is never run as a formula.
                    sheet.write_string(row, column, record[name][:_EXCEL_CELL_CHARACTERS])
        codes = book.add_worksheet("Codes")
        codes.set_column(0, 0, 12)
        for row, line in enumerate(_MEANINGS.items()):
            codes.write_row(row, 0, line)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.getvalue())


def read_votes(sheets: Sequence[Path]) -> list[tuple[CleanArticle, Votes]]:
    """Rows are matched by article, so people may sort their sheets and share out the rows."""
    if len({path.resolve() for path in sheets}) < max(len(sheets), 2):
        raise InputError("name two or more different sheets, one for each person")
    stems = [path.stem for path in sheets]
    found: dict[str, tuple[CleanArticle, dict[str, Labels]]] = {}
    for path in sheets:
        who = path.stem if stems.count(path.stem) == 1 else str(path)
        for article, labels, _ in read_examples([path], as_votes=True):
            votes = found.setdefault(article.id, (article, {}))[1]
            if votes.setdefault(who, labels) != labels:
                raise InputError(f"{path} has two different labels for {article.title[:60]!r}")
    if alone := sum(len(votes) == 1 for _, votes in found.values()):
        log.warning("Only one person labelled %d of %d articles", alone, len(found))
    return list(found.values())
