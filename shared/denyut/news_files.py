"""Users' files of news, read as raw articles."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, time
from pathlib import Path
from typing import Any, NamedTuple

from denyut.dates import DateOrder, parse_time, settle_order
from denyut.errors import InputError
from denyut.messages import RawArticle
from denyut.outlets import web_address
from denyut.pages import MAX_PAGE_BYTES, TOO_MANY_TAGS, decode_page, has_too_many_tags
from denyut.tables import BadRow, Columns, Row, open_table, read_bytes

MAX_TEXT_CHARACTERS = 1_000_000

_NEWS_COLUMNS = {
    "title": "title judul headline judulberita judulartikel newstitle articletitle heading",
    "text": "text content isi isiberita body artikel article konten teks paragraf isiartikel "
    "teksberita kontenberita fulltext articletext articlebody newstext berita news "
    "description deskripsi ringkasan summary ringkasanfenomena fenomena uraian",
    "date": "publishedat publishdate publisheddate publicationdate datepublished pubdate published "
    "publishtime publishedtime tanggalterbit tanggalpublikasi tanggalpublish tanggalberita "
    "tanggalrilis tanggaltayang waktuterbit waktupublikasi tanggalwaktu datetime tanggal date tgl "
    "*tanggal* tgl* published* publish*date* date* posted* waktu time timestamp createdat waktu*",
    "time": "jam pukul waktu time",
    "edited": "editedat updatedat modifiedat datemodified lastmodified updated modified",
    "url": "url link tautan articleurl articlelink newsurl linkberita urlberita tautanberita "
    "linkartikel urlartikel sourceurl permalink href",
    "outlet": "outlet media source sumber sumberberita publisher penerbit portal situs site",
    "channel": "channel kanal section rubrik category kategori",
    "author": "author penulis reporter wartawan byline",
}
NO_VALUE = {"", "-", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "unknown"}
_TIME_ALONE = re.compile(r"\d\d?[:.]\d\d(?:[:.]\d\d)? ?[A-Za-z]{0,4}")


class NewsRow(NamedTuple):
    place: str
    article: RawArticle
    cells: Mapping[str, Any]


class NewsFile:
    """A table of news or a saved page. Opening checks it whole, before any row is used."""

    def __init__(
        self,
        path: Path,
        now: datetime,
        date_order: DateOrder | None = None,
        more_columns: Mapping[str, str] | None = None,
    ) -> None:
        self.path = path
        self._now = now
        self._page = None
        self.size = 1
        self.has_dates = True
        try:
            if path.suffix.lower() in (".html", ".htm"):
                if has_too_many_tags(content := read_bytes(path, MAX_PAGE_BYTES)):
                    raise InputError(TOO_MANY_TAGS)
                self._page = decode_page(content)
                return
            columns = Columns({**_NEWS_COLUMNS, **(more_columns or {})}, one_of=("title", "text"))
            self._rows = open_table(path, columns)
            dates: dict[str, None] = {}
            self.size = 0
            for row in self._rows():
                self.size += 1
                if isinstance(row, Row):
                    dates[_text(row.cells.get("date"))[:100]] = None
            self.has_dates = any(dates) or not dates
            self._order = date_order or settle_order(dates)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}") from error

    def __iter__(self) -> Iterator[NewsRow | BadRow]:
        if self._page is not None:
            yield NewsRow("page", self._saved_page(self._page), {})
            return
        for row in self._rows():
            yield self._news_row(row) if isinstance(row, Row) else row

    def _saved_page(self, html: str) -> RawArticle:
        if re.search(r"<(?:html|head|body)\b", html, re.IGNORECASE):
            return RawArticle(source=self._name, received_at=self._now, pages=(html,))
        return RawArticle(source=self._name, received_at=self._now, text=html)

    @property
    def _name(self) -> str:
        return _text(self.path.name)

    def _news_row(self, row: Row) -> NewsRow | BadRow:
        cells = {column: _text(row.cells.get(column)) for column in _NEWS_COLUMNS}
        if not cells["title"] and not cells["text"]:
            return BadRow(row.place, "no title or text")
        if has_too_many_tags(cells["title"] + cells["text"]):
            return BadRow(row.place, TOO_MANY_TAGS)
        if sum(map(len, cells.values())) > MAX_TEXT_CHARACTERS:
            return BadRow(row.place, f"longer than the limit of {MAX_TEXT_CHARACTERS:,} characters")
        when = cells["date"][:100]
        published_at = parse_time(when, self._order)
        if published_at and published_at.time() == time() and _TIME_ALONE.fullmatch(cells["time"]):
            published_at = parse_time(f"{published_at.date()} {cells['time']}") or published_at
        unreadable = not published_at and re.search(r"\d", when)
        article = RawArticle(
            source=self._name,
            received_at=self._now,
            url=cells["url"] or web_address(cells["outlet"]),
            outlet=cells["outlet"],
            channel=cells["channel"],
            title=cells["title"],
            text=cells["text"],
            author=cells["author"],
            published_at=published_at,
            edited_at=parse_time(cells["edited"][:100], self._order) if cells["edited"] else None,
            set_aside=f"impossible date {when!r}" if unreadable else None,
        )
        return NewsRow(row.place, article, row.cells)


def _text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, list):
        cell = "\n".join(part for part in cell if isinstance(part, str))
    elif isinstance(cell, dict):
        cell = cell.get("name") or ""
    elif isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    # JSON can carry half a surrogate pair, which no database or terminal accepts.
    text = str(cell).strip().encode(errors="replace").decode()
    return "" if len(text) < 8 and text.lower() in NO_VALUE else text
