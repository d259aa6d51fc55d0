"""The winning version of every article, with full-text search."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from denyut.database import Database
from denyut.identity import FALLBACK, winners
from denyut.messages import ClassifiedArticle
from denyut.sqlite_stores import SqliteLedger
from denyut.votes import story_holders

_FIELDS = tuple(name for name in ClassifiedArticle.model_fields if name != "version")
_JSON_FIELDS = ("scores", "sectors", "subsectors")
_PAGE_SIZE = 500
_IN_FALLBACK = f"model GLOB '{FALLBACK}*'"


@dataclass(frozen=True)
class Selection:
    """Which articles to read. What is left unset does not narrow them."""

    days: tuple[date, date] | None = None
    kinds: Sequence[str] = ()
    sector: str | None = None
    search: str | None = None
    set_aside: bool = False
    in_fallback: bool = False


class Archive:
    def __init__(self, database: Database) -> None:
        self._database = database

    def store(self, articles: Sequence[ClassifiedArticle]) -> int:
        """Keeps the versions that win. Returns how many did."""
        with self._database.transaction() as connection:
            won = winners(articles, self._ranks([article.id for article in articles]))
            chosen = "FROM articles WHERE id IN (SELECT value FROM json_each(?))"
            ids = (json.dumps(list(won)),)
            # The search index is kept by hand: a trigger would flush it after every row.
            connection.execute(
                f"""INSERT INTO search (search, rowid, title, text)
                    SELECT 'delete', number, title, text {chosen} ORDER BY number""",
                ids,
            )
            connection.execute(f"DELETE {chosen}", ids)
            connection.executemany(
                f"""INSERT INTO articles (rank, day, {", ".join(_FIELDS)})
                    VALUES (?, ?{", ?" * len(_FIELDS)})""",
                (_to_row(*winner) for winner in won.values()),
            )
            connection.execute(
                f"""INSERT INTO search (rowid, title, text)
                    SELECT number, title, text {chosen} ORDER BY number""",
                ids,
            )
        return len(won)

    def size(self, selection: Selection) -> int:
        if selection.in_fallback:
            # Asked every few seconds. The index is all but empty, and any version can keep it up.
            self._database.query(
                f"CREATE INDEX IF NOT EXISTS in_fallback ON articles (id) WHERE {_IN_FALLBACK}"
            )
        condition, values = _where(selection)
        sql = f"SELECT count(*) FROM articles WHERE {condition}"
        return int(self._database.query(sql, values)[0][0])

    def pages(self, selection: Selection) -> Iterator[list[ClassifiedArticle]]:
        """The selected articles, newest first, a few hundred at a time."""
        condition, values = _where(selection)
        sql = f"SELECT id FROM articles WHERE {condition} ORDER BY published_at DESC, id"
        ids = [article_id for (article_id,) in self._database.query(sql, values)]
        for start in range(0, len(ids), _PAGE_SIZE):
            rows = self._database.query(
                f"""SELECT {", ".join(_FIELDS)} FROM articles
                    WHERE id IN (SELECT value FROM json_each(?)) ORDER BY published_at DESC, id""",
                (json.dumps(ids[start : start + _PAGE_SIZE]),),
            )
            yield [_from_row(row) for row in rows]

    def select(self, selection: Selection) -> Iterator[tuple[ClassifiedArticle, str | None]]:
        """Each selected article and, if it is a copy, the id of the one that speaks for it."""
        for page in self.pages(selection):
            holders = story_holders(page, SqliteLedger(self._database).lookup)
            for article in page:
                holder = article.id if article.set_aside else holders.get(article.story)
                yield article, None if holder == article.id else holder

    def _ranks(self, ids: Sequence[str]) -> dict[str, str]:
        sql = "SELECT id, rank FROM articles WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._database.query(sql, (json.dumps(ids),)))


def _where(selection: Selection) -> tuple[str, list[str]]:
    conditions, values = ["true"], []
    if selection.days:
        conditions.append("day BETWEEN ? AND ?")
        values += [str(day) for day in selection.days]
    if selection.kinds:
        conditions.append("kind IN (SELECT value FROM json_each(?))")
        values.append(json.dumps(list(selection.kinds)))
    if selection.sector:
        conditions.append("? IN (SELECT value FROM json_each(sectors))")
        values.append(selection.sector)
    if selection.search is not None:
        conditions.append("number IN (SELECT rowid FROM search WHERE search MATCH ?)")
        # Quoted, so that a user's words are never read as search operators.
        words = selection.search.replace('"', " ").split() or [""]
        values.append(" ".join(f'"{word}"' for word in words))
    if selection.set_aside:
        conditions.append("set_aside IS NOT NULL")
    if selection.in_fallback:
        conditions.append(_IN_FALLBACK)
    return " AND ".join(conditions), values


def _to_row(its_rank: str, article: ClassifiedArticle) -> tuple[Any, ...]:
    record = article.model_dump(mode="json")
    record |= {name: json.dumps(record[name]) for name in _JSON_FIELDS}
    return its_rank, article.day and str(article.day), *(record[name] for name in _FIELDS)


def _from_row(row: Sequence[Any]) -> ClassifiedArticle:
    record = dict(zip(_FIELDS, row, strict=True))
    record |= {name: json.loads(record[name]) for name in _JSON_FIELDS}
    return ClassifiedArticle.model_validate(record)
