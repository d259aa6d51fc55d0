"""Rows of named cells from CSV, Excel, JSON, JSON Lines and Parquet, as people save them."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from denyut.errors import InputError

# These formats are read whole; Parquet is read in pieces and has no limit.
MAX_FILE_BYTES = 500 * 2**20
_HEADER_SEARCH_ROWS = 30
# "Tanggal scraping" is when a row was collected, not when it was published.
_OF_THE_SCRAPE = re.compile("scrap|crawl|akses|unduh|ambil|input|fetch|collect")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class Row(NamedTuple):
    place: str
    cells: Mapping[str, Any]


class BadRow(NamedTuple):
    place: str
    reason: str


class Columns:
    """The columns that a reader wants, each with the names that it goes by, best first.

    A `*` in a name stands for any letters.
    """

    def __init__(self, names: Mapping[str, str], *, one_of: Sequence[str]) -> None:
        self._names = {column: spellings.split() for column, spellings in names.items()}
        self._one_of = one_of

    def locate(self, header: Iterable[object]) -> dict[str, int]:
        """Each column's position in `header`; empty if this is no header."""
        names = [str(name)[:80].lower() for name in header]
        whole = [re.sub(r"[\W_]", "", name) for name in names]
        unbracketed = [re.sub(r"\(.*\)|[\W_]", "", name) for name in names]
        found = {}
        for column, spellings in self._names.items():
            fitting = (
                at
                for spelling in spellings
                for plain in (whole, unbracketed)
                for at, name in enumerate(plain)
                if fnmatchcase(name, spelling) and not _OF_THE_SCRAPE.search(whole[at])
            )
            if (at := next(fitting, None)) is not None:
                found[column] = at
        return found if any(column in found for column in self._one_of) else {}

    def missing(self, header: Iterable[object]) -> InputError:
        wanted = ", ".join(name for column in self._one_of for name in self._names[column][:3])
        seen = ", ".join(repr(str(name)[:30]) for name in islice(header, 12))
        return InputError(f"no column is named any of {wanted}; found {seen or 'no columns'}")


Rows = Iterator[Row | BadRow]


def open_table(path: Path, columns: Columns) -> Callable[[], Rows]:
    """Returns a function that goes through the file's rows, as often as it is called."""
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".pq"):
        return lambda: _parquet_rows(path, columns)
    if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        rows = list(_workbook_rows(path, columns))
    elif suffix in (".json", ".jsonl", ".ndjson"):
        rows = list(_json_rows(_read_text(path), columns))
    elif suffix in (".csv", ".tsv", ".txt"):
        rows = list(_csv_rows(_read_text(path), columns))
    else:
        raise InputError("the name must end in .csv, .xlsx, .json, .jsonl, .parquet or .html")
    return lambda: iter(rows)


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    if path.stat().st_size > limit:
        raise InputError(f"larger than the limit of {limit // 2**20} MB")
    if not (content := path.read_bytes()):
        raise InputError("the file is empty")
    return content


def _read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    # A threshold of 1 accepts text however messy; scraped news often is.
    match = from_bytes(read_bytes(path), cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise InputError("not text in UTF-8, UTF-16 or Windows-1252 (a mix of them?)")
    return str(match)


class _Misquoted(list[str]):
    """The cells of a line whose quotes do not pair up."""


def _csv_rows(text: str, columns: Columns) -> Rows:
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = io.StringIO(text, newline="").readlines()

    def columns_found(separator: str) -> int:
        top = _csv_records(lines[:_HEADER_SEARCH_ROWS], separator)
        return max((len(columns.locate(record)) for record in top), default=0)

    separator = max(",;\t|", key=columns_found)
    return _grid_rows(_csv_records(lines, separator), columns, "row", separator)


def _csv_records(lines: Sequence[str], separator: str) -> Iterator[list[str]]:
    """A line with a stray quote is read alone, where a lenient reader would swallow the rest."""
    done = 0
    while done < len(lines):
        start = done
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for record in reader:
                done = start + reader.line_num
                yield record
        except csv.Error:
            yield _Misquoted(next(csv.reader([lines[done]], reader.dialect, strict=False)))
            done += 1


def _workbook_rows(path: Path, columns: Columns) -> Rows:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path))) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for name in book.sheet_names
            }
    except CalamineError as error:
        raise InputError(f"not a readable workbook ({error})") from error
    tables = {
        name: grid
        for name, grid in sheets.items()
        if any(columns.locate(record) for record in grid[:_HEADER_SEARCH_ROWS])
    }
    if not tables:
        raise columns.missing(next((grid[0] for grid in sheets.values() if grid), ()))
    for name, grid in tables.items():
        yield from _grid_rows(iter(grid), columns, f"sheet {name}, row")


def _grid_rows(
    records: Iterator[Sequence[Any]], columns: Columns, unit: str, separator: str | None = None
) -> Rows:
    top = list(islice(records, _HEADER_SEARCH_ROWS))
    header = max(top, key=lambda record: len(columns.locate(record)), default=[])
    if not (positions := columns.locate(header)):
        raise columns.missing(header)
    start = top.index(header) + 1
    is_adrift = False
    for number, record in enumerate(chain(top[start:], records), start + 1):
        if record == header or not any(re.search(r"\w", str(cell)) for cell in record):
            continue
        cells = {column: record[at] for column, at in positions.items() if at < len(record)}
        # After a stray quote, short lines are the rest of that row's text, not rows of their own.
        is_short = len(record) < len(header)
        is_adrift = isinstance(record, _Misquoted) or (is_adrift and is_short)
        fault = None
        if separator and ((is_adrift and is_short) or "".join(record[len(header) :]).strip()):
            fault = f"{len(record)} cells under {len(header)} column names"
        elif separator and _holds_rows(cells.get("title", ""), separator):
            fault = "its title runs on into the rows below"
        place = f"{unit} {number}"
        yield BadRow(place, f"{fault} (is a quote missing?)") if fault else Row(place, cells)


def _holds_rows(title: str, separator: str) -> bool:
    """A quote left open in a title is closed by the next one, however many rows further down."""
    first_line, *rest = title.strip().splitlines() or [""]
    return bool(rest) and bool(re.search(rf"{re.escape(separator)}\S", first_line))


def _json_rows(text: str, columns: Columns) -> Rows:
    located: dict[tuple[str, ...], dict[str, int]] = {}
    for place, item in _json_items(text, columns):
        if isinstance(item, dict):
            if (keys := tuple(item)) not in located:
                located[keys] = columns.locate(keys)
            yield Row(place, {column: item[keys[at]] for column, at in located[keys].items()})
        else:
            yield BadRow(place, f"not JSON ({item})" if _failed(item) else "not a JSON object")
    if located and not any(located.values()):
        raise columns.missing(next(iter(located)))


def _json_items(text: str, columns: Columns) -> Iterable[tuple[str, Any]]:
    whole = _loads(text)
    if _failed(whole):
        numbered = enumerate(io.StringIO(text, newline=None), 1)
        items = [(f"line {number}", _loads(line)) for number, line in numbered if line.strip()]
        if text.lstrip().startswith("[") or not any(isinstance(item, dict) for _, item in items):
            raise InputError(f"not JSON or JSON Lines ({whole})")
        return items
    if isinstance(whole, dict):
        # An API's reply wraps its articles: {"status": "ok", "articles": [...]}.
        lists = (value for value in whole.values() if isinstance(value, list) and value)
        wrapped = (one for one in lists if isinstance(one[0], dict) and columns.locate(one[0]))
        is_one = len(columns.locate(whole)) > 1
        whole = _by_column(whole, columns) or ([whole] if is_one else next(wrapped, [whole]))
    if not isinstance(whole, list):
        raise InputError("the JSON is not a list of objects")
    return ((f"item {number}", item) for number, item in enumerate(whole, 1))


def _by_column(table: dict[str, Any], columns: Columns) -> list[dict[str, Any]]:
    """The rows of {"title": [...], "date": [...]}, or of pandas' {"title": {"0": ...}}."""
    if not columns.locate(table) or not all(isinstance(one, list | dict) for one in table.values()):
        return []
    rows: dict[object, dict[str, Any]] = {}
    for name, cells in table.items():
        for key, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            if isinstance(cell, dict):
                return []
            rows.setdefault(key, {})[name] = cell
    return list(rows.values())


def _loads(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        return error


def _failed(parsed: object) -> bool:
    return isinstance(parsed, Exception)


def _parquet_rows(path: Path, columns: Columns) -> Rows:
    import pyarrow
    import pyarrow.parquet

    try:
        with path.open("rb") as stream:
            file = pyarrow.parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            header = file.schema_arrow.names
            names = {column: header[at] for column, at in columns.locate(header).items()}
            if not names:
                raise columns.missing(header)
            batches = file.iter_batches(1000, columns=list(names.values()), use_threads=False)
            records = chain.from_iterable(batch.to_pylist() for batch in batches)
            for number, record in enumerate(records, 1):
                yield Row(f"row {number}", {column: record[name] for column, name in names.items()})
    except pyarrow.ArrowException as error:
        raise InputError(f"not a readable Parquet file ({error})") from error
