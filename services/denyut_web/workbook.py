"""The analyst's workbook for one quarter and region, in Indonesian and in BPS's order."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from denyut.archive import Archive
from denyut.catalogue import Entry
from denyut.messages import MOVING
from denyut.outlets import web_address
from denyut.quarters import Quarter
from denyut.regions import REGIONS, Region
from denyut.sector_names import SECTOR_NAMES
from denyut.sectors import GDP, VOTING_SECTORS
from denyut.selection import Selection

# Each column's name and width.
_NEWS = {
    "Kode": 7,
    "Sektor/Subsektor": 30,
    "Tanggal": 12,
    "Judul": 45,
    "Ringkasan Fenomena": 70,
    "Arah": 8,
    "Realisasi/Rencana": 19,
    "Basis": 16,
    "Wilayah": 24,
    "Sumber": 14,
    "Tautan": 40,
}
_PRICES = {
    name: width
    for name, width in _NEWS.items()
    if name not in ("Arah", "Realisasi/Rencana", "Basis")
}
_SUMMARY = {
    "Kode": 7,
    "Sektor/Subsektor": 68,
    "Naik": 9,
    "Turun": 9,
    "Di antaranya rencana": 22,
    "Saldo": 9,
    "Berita harga": 14,
    "Keterangan": 24,
}
_WORDS = {
    "up": "Naik",
    "down": "Turun",
    "actual": "Realisasi",
    "forward": "Rencana",
    "yoy": "y-on-y",
    "qtq": "q-to-q",
    "ctc": "c-to-c",
    "unspecified": "Tidak disebutkan",
}
_NOTE = (
    "Berita dipilih menurut periode yang diberitakan, dan setiap cerita dihitung sekali. "
    "Saldo = (naik − turun) / (naik + turun). Label berasal dari model kecuali yang dikoreksi: "
    "periksa sebelum dikutip."
)
_ORDER = {code: place for place, code in enumerate(SECTOR_NAMES)}
_FEW = 3
# Excel refuses a longer link, or more of them on a sheet.
_LONGEST_LINK, _MOST_LINKS = 2000, 65_000


def workbook(archive: Archive, quarter: Quarter, region: Region | None) -> tuple[bytes, int]:
    """The file, and how many articles are in it."""
    code = region.code if region else None
    selection = Selection(quarter=quarter, kinds=(*MOVING, "price"), region=code, counted=True)
    entries = list(archive.select(selection))[::-1]
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        title = f"Fenomena {quarter.in_indonesian()}: {region.name if region else 'Indonesia'}"
        _summary(book, title, entries)
        moving = (entry for entry in entries if entry.article.kind in MOVING)
        _news(book, "Berita", _NEWS, moving)
        _news(book, "Harga", _PRICES, (one for one in entries if one.article.kind == "price"))
    return content.getvalue(), len(entries)


def _summary(book: Workbook, title: str, entries: Sequence[Entry]) -> None:
    tally: Counter[tuple[str, str | None]] = Counter()
    for article, *_ in entries:
        within = {wider for code in article.subsectors for wider in (code, code.rstrip("abcde"))}
        for code in within | set(article.sectors):
            tally.update([(code, article.kind), (code, article.timing)])

    sheet = _sheet(book, "Ringkasan", _SUMMARY, header_row=3)
    sheet.write_string(0, 0, title, book.add_format({"bold": True, "font_size": 14}))
    note = book.add_format({"text_wrap": True, "valign": "top", "font_color": "#555555"})
    sheet.merge_range(1, 0, 1, len(_SUMMARY) - 1, _NOTE, note)
    sheet.set_row(1, 32)
    for row, code in enumerate((code for code in SECTOR_NAMES if code != GDP), 4):
        up, down = tally[code, "up"], tally[code, "down"]
        balance = (up - down) / (up + down) if up + down else None
        gap = "Belum ada berita" if not up + down else "Berita sedikit" if up + down < _FEW else ""
        style = {"bold": code in VOTING_SECTORS} | ({} if up + down else {"bg_color": "#FFF2CC"})
        counts = up, down, tally[code, "forward"], balance, tally[code, "price"]
        sheet.write_row(row, 0, (code, "", *counts, gap), book.add_format(style))
        depth = 0 if code in VOTING_SECTORS else 1 + code[-1].islower()
        sheet.write(row, 1, SECTOR_NAMES[code].official, book.add_format(style | {"indent": depth}))
        sheet.write(row, 5, balance, book.add_format(style | {"num_format": "+0.00;-0.00;0.00"}))


def _news(book: Workbook, name: str, columns: dict[str, int], entries: Iterable[Entry]) -> None:
    """An article stands under each of its sub-sectors."""
    rows = [
        _cells(entry, code)
        for entry in entries
        for code in entry.article.subsectors or entry.article.sectors
        if code in _ORDER
    ]
    rows.sort(key=lambda cells: _ORDER[str(cells["Kode"])])
    sheet = _sheet(book, name, columns, header_row=0)
    sheet.autofilter(0, 0, len(rows), len(columns) - 1)
    text = book.add_format({"text_wrap": True, "valign": "top"})
    day = book.add_format({"num_format": "dd/mm/yyyy", "valign": "top", "align": "left"})
    link = book.add_format({"font_color": "#0B57D0", "underline": 1, "valign": "top"})
    for row, cells in enumerate(rows, 1):
        for column, heading in enumerate(columns):
            value = cells[heading]
            if isinstance(value, date):
                sheet.write_datetime(row, column, value, day)
            elif heading == "Tautan" and _can_link(value, row):
                sheet.write_url(row, column, value, link)
            elif value:
                # As a string, so that news is never run as a formula.
                sheet.write_string(row, column, value, text)


def _can_link(address: str, row: int) -> bool:
    is_plain = address.startswith(("http://", "https://")) and address.isascii()
    return is_plain and len(address) <= _LONGEST_LINK and row <= _MOST_LINKS


def _cells(entry: Entry, code: str) -> dict[str, str | date]:
    article = entry.article
    return {
        "Kode": code,
        "Sektor/Subsektor": SECTOR_NAMES[code].official,
        "Tanggal": article.day or "",
        "Judul": article.title,
        "Ringkasan Fenomena": article.evidence,
        "Arah": _WORDS.get(article.kind, ""),
        "Realisasi/Rencana": _WORDS.get(article.timing or "", ""),
        "Basis": _WORDS.get(article.basis or "", ""),
        "Wilayah": "; ".join(REGIONS[code].name for code in entry.narrowest_regions()),
        "Sumber": article.outlet,
        "Tautan": web_address(article.url or ""),
    }


def _sheet(book: Workbook, name: str, columns: dict[str, int], header_row: int) -> Worksheet:
    sheet = book.add_worksheet(name)
    header = book.add_format({"bold": True, "bg_color": "#16324F", "font_color": "#FFFFFF"})
    sheet.write_row(header_row, 0, columns, header)
    for column, width in enumerate(columns.values()):
        sheet.set_column(column, column, width)
    sheet.freeze_panes(header_row + 1, 0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(header_row)
    return sheet
