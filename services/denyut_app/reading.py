"""Going through users' files in batches, with progress, and with every fault reported."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from denyut.clock import Clock
from denyut.dates import DateOrder
from denyut.errors import InputError
from denyut.news_files import NewsFile, NewsRow
from denyut.tables import BadRow
from denyut_app.terminal import progress

log = logging.getLogger(__name__)

_BATCH_ROWS = 1000
_BATCH_CHARACTERS = 4_000_000


class Reading:
    """An unreadable file or row is reported, and the rest go on. Call `finish` at the end."""

    def __init__(
        self,
        paths: Sequence[Path],
        date_order: DateOrder | None,
        more_columns: Mapping[str, str] | None = None,
    ) -> None:
        self.rows: Counter[Path] = Counter()
        self.bad_rows: Counter[Path] = Counter()
        self._paths = paths
        self._date_order = date_order
        self._more_columns = more_columns
        self._unread = 0

    def batches(self) -> Iterator[tuple[Path, list[NewsRow]]]:
        now = Clock().now()
        with progress("Reading") as update:
            for path in self._paths:
                try:
                    file = NewsFile(path, now, self._date_order, self._more_columns)
                    self.rows[path] += 0
                    if not file.has_dates and not self._more_columns:
                        log.info("%s has no dates in a column such as `date` or `tanggal`", path)
                    for batch in self._batches_of(file):
                        yield path, batch
                        update(self.rows[path], file.size, f"rows of {path.name}")
                except InputError as error:
                    if len(self._paths) == 1:
                        raise
                    log.error("%s", error)
                    self._unread += 1

    def reject(self, path: Path, row: BadRow) -> None:
        log.warning("%s, %s: %s; skipped", path, row.place, row.reason)
        self.bad_rows[path] += 1

    def summary(self, path: Path) -> dict[str, object]:
        return {"file": str(path), "rows": self.rows[path], "bad_rows": self.bad_rows[path]}

    def finish(self) -> None:
        if self._unread:
            raise InputError(f"{self._unread} of {len(self._paths)} files could not be read")

    def _batches_of(self, file: NewsFile) -> Iterator[list[NewsRow]]:
        batch: list[NewsRow] = []
        characters = 0
        for row in file:
            self.rows[file.path] += 1
            if isinstance(row, BadRow):
                self.reject(file.path, row)
                continue
            if row.article.set_aside:
                log.warning("%s, %s: %s; not counted", file.path, row.place, row.article.set_aside)
            batch.append(row)
            characters += len(row.article.text)
            if len(batch) >= _BATCH_ROWS or characters >= _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
        if batch:
            yield batch
