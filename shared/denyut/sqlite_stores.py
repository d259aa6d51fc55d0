"""The ledger and the memory, on SQLite."""

import json
from collections.abc import Callable, Collection, Mapping
from datetime import date

from denyut.database import Database
from denyut.stores import Cell, Change, Lookup


class SqliteMemory:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, table: str, keys: Collection[str]) -> Mapping[str, str]:
        sql = """SELECT key, value FROM notes
                 WHERE topic = ? AND key IN (SELECT value FROM json_each(?))"""
        return dict(self._database.query(sql, (table, json.dumps(list(keys)))))

    def items(self, table: str) -> Mapping[str, str]:
        return dict(self._database.query("SELECT key, value FROM notes WHERE topic = ?", (table,)))

    def write(self, tables: Mapping[str, Mapping[str, str | None]]) -> None:
        with self._database.transaction() as connection:
            for table, notes in tables.items():
                connection.executemany(
                    "INSERT OR REPLACE INTO notes VALUES (?, ?, ?)",
                    ((table, key, value) for key, value in notes.items() if value is not None),
                )
                connection.executemany(
                    "DELETE FROM notes WHERE topic = ? AND key = ?",
                    ((table, key) for key, value in notes.items() if value is None),
                )


class SqliteLedger:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._memory = SqliteMemory(database)

    def lookup(self, keys: Collection[str]) -> Mapping[str, str]:
        return self._memory.get("ledger", keys)

    def update(self, plan: Callable[[Lookup], Change]) -> Change:
        with self._database.transaction() as connection:
            change = plan(self.lookup)
            revised = {"revision": str(self.revision() + 1)} if change.counts else {}
            self._memory.write({"ledger": {**change.entries, **revised}})
            connection.executemany(
                """INSERT INTO counts VALUES (?, ?, ?, ?, ?, ?)
                   ON CONFLICT (day, outlet, sector, kind, timing)
                   DO UPDATE SET count = count + excluded.count""",
                ((str(day), *rest, step) for (day, *rest), step in change.counts.items()),
            )
        return change

    def counts(self, first: date, last: date) -> Mapping[Cell, int]:
        sql = "SELECT * FROM counts WHERE day BETWEEN ? AND ? AND count"
        rows = self._database.query(sql, (str(first), str(last)))
        return {Cell(date.fromisoformat(day), *rest): count for day, *rest, count in rows}

    def span(self) -> tuple[date, date] | None:
        [(first, last)] = self._database.query(
            """SELECT (SELECT day FROM counts WHERE count ORDER BY day LIMIT 1),
                      (SELECT day FROM counts WHERE count ORDER BY day DESC LIMIT 1)"""
        )
        return (date.fromisoformat(first), date.fromisoformat(last)) if first else None

    def revision(self) -> int:
        return int(self.lookup(["revision"]).get("revision", 0))
