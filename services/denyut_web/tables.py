"""The CSV files that users download."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from denyut.archive import Archive
from denyut.selection import Selection
from denyut.signals import Signal
from denyut.spreadsheets import csv_cell
from denyut.windows import Window

_CORRECTED = ("published_at", "outlet", "url", "title", "text")
_LABELS = ("kind", "sectors", "subsectors", "timing", "basis")


def history_csv(
    archive: Archive,
    first: date,
    last: date,
    window: Window,
    timing: str | None,
    region: str | None,
) -> bytes:
    """A row for each day and sector, counted from all that is stored today."""
    days = [first + timedelta(days=step) for step in range((last - first).days + 1)]
    columns = ["as_of", *(name for name in Signal.model_fields if name != "as_of")]
    history = archive.signals(window, days, timing, region)
    return _csv(columns, (signal for signals in history for signal in signals))


def corrections_csv(archive: Archive) -> bytes:
    """As `denyut train` reads labelled rows."""
    entries = archive.select(Selection(corrected=True, counted=True))
    return _csv((*_CORRECTED, *_LABELS), (entry.article for entry in entries))


def _csv(columns: Sequence[str], records: Iterable[object]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([csv_cell(getattr(record, name)) for name in columns] for record in records)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to know UTF-8.
