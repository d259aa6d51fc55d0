"""The SQLite file in the data folder: its format, and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, Self

from denyut.errors import StorageError
from denyut.identity import FALLBACK

FILE_NAME = "denyut.sqlite"
IN_FALLBACK = f"model GLOB '{FALLBACK}*'"

_FORMAT_1 = (
    """CREATE TABLE articles (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, rank TEXT NOT NULL, day TEXT,
        story TEXT NOT NULL, kind TEXT NOT NULL, sectors TEXT NOT NULL, subsectors TEXT NOT NULL,
        timing TEXT, basis TEXT, scores TEXT NOT NULL, model TEXT NOT NULL, set_aside TEXT,
        source TEXT NOT NULL, outlet TEXT NOT NULL, channel TEXT, url TEXT, author TEXT,
        dateline TEXT, published_at TEXT, edited_at TEXT, received_at TEXT NOT NULL,
        reclassified_at TEXT, title TEXT NOT NULL, evidence TEXT NOT NULL, text TEXT NOT NULL)""",
    "CREATE INDEX articles_by_day ON articles (day, kind)",
    """CREATE VIRTUAL TABLE search
        USING fts5 (title, text, content = articles, content_rowid = number)""",
    """CREATE TABLE counts (
        day TEXT, outlet TEXT, sector TEXT, kind TEXT, timing TEXT, count INTEGER NOT NULL,
        PRIMARY KEY (day, outlet, sector, kind, timing)) WITHOUT ROWID""",
    """CREATE TABLE notes (
        topic TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (topic, key)) WITHOUT ROWID""",
)
_FORMAT_2 = (
    # What articles are picked by, as corrected. It is worked out from the other tables, and is
    # apart from the text so that a scan of it is quick. See catalogue.py.
    """CREATE TABLE catalogue (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL, story TEXT NOT NULL, day TEXT,
        published_s INTEGER, outlet TEXT NOT NULL, kind TEXT NOT NULL, sectors TEXT NOT NULL,
        subsectors TEXT NOT NULL, timing TEXT, basis TEXT, regions TEXT NOT NULL,
        own_regions TEXT NOT NULL, period TEXT, quarter TEXT, doubt REAL NOT NULL,
        is_set_aside INTEGER NOT NULL, copy_of TEXT, correction TEXT NOT NULL)""",
    "CREATE INDEX catalogue_by_story ON catalogue (story)",
    # These two hold every column that is filtered on, so that no row need be looked up.
    """CREATE INDEX catalogue_by_kind ON catalogue (kind, day DESC, published_s DESC, id, quarter,
        regions, sectors, subsectors, timing, basis, outlet, copy_of, is_set_aside)""",
    """CREATE INDEX catalogue_by_doubt ON catalogue (doubt, kind, day, quarter, regions,
        sectors, subsectors, copy_of, is_set_aside) WHERE doubt > 0""",
    "CREATE INDEX catalogue_corrected ON catalogue (correction) WHERE correction != ''",
    f"CREATE INDEX articles_in_fallback ON articles (id) WHERE {IN_FALLBACK}",
    "INSERT INTO notes SELECT 'catalogue', 'filled_to', '0' FROM articles LIMIT 1",
)
_MIGRATIONS = (_FORMAT_1, _FORMAT_2)
FORMAT_VERSION = len(_MIGRATIONS)
_BUSY_TIMEOUT_S = 120


class Database:
    """One connection, which threads take turns on. Other processes may use the file meanwhile."""

    def __init__(self, folder: Path, *, create: bool = True) -> None:
        self.folder = folder
        self._path = folder / FILE_NAME
        self._turn = threading.RLock()
        with self._explained():
            if create:
                folder.mkdir(parents=True, exist_ok=True)
            # Asking about a folder with no data must not leave a file there.
            target = self._path if create or self._path.exists() else ":memory:"
            self._connection = sqlite3.connect(
                target, timeout=_BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare()
        except StorageError:
            self._connection.close()
            raise

    def _prepare(self) -> None:
        version = self._version()
        if version > FORMAT_VERSION:
            raise StorageError(
                f"{self._path} has format {version}, from a newer Denyut; "
                f"this one reads format {FORMAT_VERSION}"
            )
        self.query("PRAGMA synchronous = FULL")
        if version == 0:
            self._write_ahead()
        if version < FORMAT_VERSION:
            with self.transaction() as connection:
                # Asked again, since another process may have got here first.
                for statement in chain.from_iterable(_MIGRATIONS[self._version() :]):
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _write_ahead(self) -> None:
        from tenacity import Retrying, stop_after_delay, wait_random

        # SQLite does not wait for this one lock, which two first runs can ask for at once.
        retrying = Retrying(stop=stop_after_delay(1), wait=wait_random(0, 0.05), reraise=True)
        retrying(self.query, "PRAGMA journal_mode = WAL")

    def _version(self) -> int:
        return int(self.query("PRAGMA user_version")[0][0])

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        with self._turn, self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of the block's writes or none. An inner block joins the outer one."""
        with self._turn, self._explained():
            if self._connection.in_transaction:
                yield self._connection
                return
            with self._connection:
                # Only a writer gains from a large cache. A brief reader loses time filling it.
                self._connection.execute("PRAGMA cache_size = -65536")
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            raise StorageError(f"cannot use {self._path}: {error}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._turn:
            self._connection.close()
