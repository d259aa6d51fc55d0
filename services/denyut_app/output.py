"""Records on standard output, in the format asked for."""

import csv
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import islice
from typing import Any, Self

from denyut.spreadsheets import csv_cell

Record = Mapping[str, Any]

_RECORDS_A_WRITE = 1000


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"


class RecordWriter:
    """Streams `columns` of each record. A table shows `brief` instead, if that is given."""

    def __init__(self, form: Format, columns: Sequence[str], brief: Sequence[str] = ()) -> None:
        self._form = form
        self._columns = brief if brief and form is Format.TABLE else columns
        self._csv = csv.writer(sys.stdout, lineterminator="\n")
        self._widths = [len(name) for name in self._columns]
        self._has_begun = False

    def write(self, records: Sequence[Record]) -> None:
        rows = [[record[name] for name in self._columns] for record in records]
        header = [] if self._has_begun else [list(self._columns)]
        if self._form is Format.TABLE:
            self._write_table(header + rows)
        elif self._form is Format.CSV:
            self._csv.writerows(map(csv_cell, row) for row in header + rows)
        else:
            objects = [_to_json(dict(zip(self._columns, row, strict=True))) for row in rows]
            if self._form is Format.JSONL:
                sys.stdout.writelines(f"{line}\n" for line in objects)
            else:
                sys.stdout.write(("[\n" if header else ",\n") + ",\n".join(objects))
        self._has_begun = True
        sys.stdout.flush()

    def _write_table(self, rows: Sequence[Sequence[object]]) -> None:
        cells = [list(map(_shown, row)) for row in rows]
        for row in cells:
            self._widths = list(map(max, self._widths, map(len, row)))
        for row in cells:
            print("  ".join(map(str.ljust, row, self._widths)).rstrip())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if not self._has_begun and not failure:
            self.write([])
        if self._has_begun and self._form is Format.JSON:
            print("\n]", flush=True)


def write_records(
    records: Iterable[Record], form: Format, columns: Sequence[str], brief: Sequence[str] = ()
) -> None:
    remaining = iter(records)
    with RecordWriter(form, columns, brief) as writer:
        while some := list(islice(remaining, _RECORDS_A_WRITE)):
            writer.write(some)


_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list | tuple):
        return "; ".join(value) or "-"
    text = " ".join(str("" if value is None else value).split()) or "-"
    return text if len(text) <= 300 else f"{text[:299]}…"
