"""The winning version of every article, with full-text search and a catalogue to pick them by."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from typing import Any

from denyut.aliases import read_aliases, tagger_of
from denyut.catalogue import Entry, listing, place_in_story, shared_regions
from denyut.database import Database
from denyut.errors import InputError
from denyut.identity import winners
from denyut.messages import MOVING, ClassifiedArticle
from denyut.regions import Region, find_region
from denyut.selection import Selection
from denyut.signals import Signal, days_needed, signal_history
from denyut.sqlite_stores import SqliteLedger, SqliteMemory
from denyut.stores import Cell, Change
from denyut.votes import standings, stories_in
from denyut.windows import Window

log = logging.getLogger(__name__)

_FIELDS = tuple(name for name in ClassifiedArticle.model_fields if name != "version")
_JSON_FIELDS = ("scores", "sectors", "subsectors")
_LISTED = ("regions", "period", "quarter", "copy_of", "correction")
_AMONG = "IN (SELECT value FROM json_each(?))"
_PAGE_SIZE = 500
_UPGRADE_PAGE_SIZE = 10_000

_warn_once = cache(log.warning)


class Archive:
    """Opening it brings the catalogue up to date, after an upgrade or a change of aliases."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._ledger, self._notes = SqliteLedger(database), SqliteMemory(database)
        try:
            self._aliases = read_aliases(database.folder)
        except InputError as error:
            # A slip in that file must not stop the news from being stored.
            self._aliases = self._notes.items("aliases")
            _warn_once(f"{error}. The aliases stay as they were.")
        self._tagger = tagger_of(self._aliases)
        self._fill_catalogue()
        self._tag_again(self._aliases)

    def store(self, articles: Sequence[ClassifiedArticle], change: Change) -> int:
        """Keeps the versions that win, and returns how many did. `change` is what they counted."""
        with self._database.transaction() as connection:
            ranks = self._among("SELECT id, rank FROM articles WHERE id", (a.id for a in articles))
            won = winners(articles, dict(ranks))
            chosen, ids = f"FROM articles WHERE id {_AMONG}", (json.dumps(list(won)),)
            # The search index is kept by hand: a trigger would flush it after every row.
            connection.execute(
                f"""INSERT INTO search (search, rowid, title, text)
                    SELECT 'delete', number, title, text {chosen} ORDER BY number""",
                ids,
            )
            connection.execute(
                f"DELETE FROM catalogue WHERE number IN (SELECT number {chosen})", ids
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
            self._list([*self._stale(change), *(article for _, article in won.values())])
            self._share_regions(stories_in(change))
        return len(won)

    def follow(self, change: Change) -> None:
        """Takes in corrections that have been counted."""
        self._list(self._stale(change))
        self._share_regions(stories_in(change))

    def _stale(self, change: Change) -> list[ClassifiedArticle]:
        """The listed articles whose story now has another holder or correction."""
        sql = "SELECT id, story, is_set_aside, copy_of, correction FROM catalogue WHERE story"
        listed = self._among(sql, stories_in(change))
        now = standings((story for _, story, *_ in listed), self._ledger.lookup)
        stale = [
            key
            for key, story, is_set_aside, *place in listed
            if tuple(place) != place_in_story(key, is_set_aside, now.get(story))
        ]
        return self._articles(stale)

    def size(self, selection: Selection) -> int:
        condition, values = selection.where()
        sql = f"SELECT count(*) FROM catalogue WHERE {condition}"
        return int(self._database.query(sql, values)[0][0])

    def select(self, selection: Selection, limit: int = -1, offset: int = 0) -> Iterator[Entry]:
        """Newest first."""
        columns = [*(f"articles.{name}" for name in _FIELDS), *_LISTED]
        sql = f"SELECT {', '.join(columns)} FROM articles JOIN catalogue USING (number)"
        for ids in self._pages_of_ids(selection, limit, offset):
            entries = (
                Entry.of(_from_row(row), dict(zip(_LISTED, row[len(_FIELDS) :], strict=True)))
                for row in self._among(f"{sql} WHERE articles.id", ids)
            )
            by_id = {entry.article.id: entry for entry in entries}
            yield from (by_id[key] for key in ids if key in by_id)

    def pages(self, selection: Selection) -> Iterator[list[ClassifiedArticle]]:
        """The selected articles as the model judged them, a few hundred at a time."""
        return map(self._articles, self._pages_of_ids(selection))

    def span(self) -> tuple[date, date] | None:
        return self._ledger.span()

    def region(self, typed: str | None) -> Region | None:
        """By its code, its name or an alias, the user's own among them."""
        own = {alias.casefold(): code for alias, code in self._aliases.items()}
        return find_region(own.get(typed.strip().casefold(), typed)) if typed else None

    def signals(
        self, window: Window, days: Sequence[date], timing: str | None, region: str | None
    ) -> Iterator[list[Signal]]:
        counts = self._counts(*days_needed(window, *days), region)
        return signal_history(counts, window, days, timing)

    def _counts(self, first: date, last: date, region: str | None) -> Mapping[Cell, int]:
        """The votes, of one region if it is named, and one other cell for each day with news."""
        days, query = (str(first), str(last)), self._database.query
        in_days = "FROM counts WHERE day BETWEEN ? AND ? AND count"
        rows = query(f"SELECT day, '', '', '', '', 1 {in_days} GROUP BY day", days)
        if region:
            votes = Selection((first, last), kinds=MOVING, region=region, counted=True)
            condition, values = votes.where()
            sql = f"SELECT day, outlet, sectors, kind, timing FROM catalogue WHERE {condition}"
            cells = Counter(
                (day, outlet, sector, kind, timing or "actual")
                for day, outlet, sectors, kind, timing in query(sql, values)
                for sector in sectors.split()
            )
            rows += [(*cell, count) for cell, count in cells.items()]
        else:
            rows += query(f"SELECT * {in_days} AND sector != ''", days)
        return {
            Cell(date.fromisoformat(day), outlet, sector, kind, timing): count
            for day, outlet, sector, kind, timing, count in rows
        }

    def _pages_of_ids(
        self, selection: Selection, limit: int = -1, offset: int = 0
    ) -> Iterator[list[str]]:
        condition, values = selection.for_paging().where()
        sql = f"SELECT id FROM catalogue WHERE {condition} ORDER BY {selection.order()}"
        rows = self._database.query(f"{sql} LIMIT ? OFFSET ?", (*values, limit, offset))
        for start in range(0, len(rows), _PAGE_SIZE):
            yield [key for (key,) in rows[start : start + _PAGE_SIZE]]

    def _articles(self, ids: Iterable[str]) -> list[ClassifiedArticle]:
        rows = self._among(f"SELECT {', '.join(_FIELDS)} FROM articles WHERE id", ids)
        return list(map(_from_row, rows))

    def _among(self, sql: str, keys: Iterable[str]) -> list[Any]:
        return self._database.query(f"{sql} {_AMONG}", (json.dumps(list(keys)),))

    def _list(self, articles: Sequence[ClassifiedArticle]) -> None:
        if not articles:
            return
        with self._database.transaction() as connection:
            now = standings((article.story for article in articles), self._ledger.lookup)
            rows = [listing(one, now.get(one.story), self._tagger) for one in articles]
            connection.executemany(
                f"""INSERT OR REPLACE INTO catalogue (number, {", ".join(rows[0])})
                    VALUES ((SELECT number FROM articles WHERE id = ?){", ?" * len(rows[0])})""",
                ((row["id"], *row.values()) for row in rows),
            )

    def _share_regions(self, stories: Iterable[str]) -> None:
        sql = "SELECT story, number, own_regions, regions FROM catalogue WHERE story"
        copies = defaultdict(list)
        for story, *row in self._among(sql, stories):
            copies[story].append(row)
        with self._database.transaction() as connection:
            for rows in copies.values():
                shared = shared_regions(own for _, own, _ in rows)
                for number in (number for number, _, regions in rows if regions != shared):
                    update = "UPDATE catalogue SET regions = ? WHERE number = ?"
                    connection.execute(update, (shared, number))

    def _list_again(self, ids: Iterable[str]) -> None:
        with self._database.transaction():
            articles = self._articles(ids)
            self._list(articles)
            self._share_regions({article.story for article in articles})

    def _fill_catalogue(self) -> None:
        """A folder of format 1 has none. This goes on from where it was stopped."""
        while self._notes.get("catalogue", ["filled_to"]):
            with self._database.transaction():
                done = self._notes.get("catalogue", ["filled_to"]).get("filled_to", 2**62)
                rows = self._database.query(
                    "SELECT number, id FROM articles WHERE number > ? ORDER BY number LIMIT ?",
                    (int(done), _UPGRADE_PAGE_SIZE),
                )
                self._list_again(key for _, key in rows)
                reached = str(rows[-1][0]) if rows else None
                self._notes.write({"catalogue": {"filled_to": reached}})
            if rows:
                [(last,)] = self._database.query("SELECT max(number) FROM articles")
                log.info("Upgrading the archive, this once: %d%%", 100 * rows[-1][0] / last)

    def _tag_again(self, aliases: Mapping[str, str]) -> None:
        """Only articles with a changed alias's words, or its old region, can have other tags."""
        before = self._notes.items("aliases")
        for alias in {name for name, _ in aliases.items() ^ before.items()}:
            affected = [Selection(search=words) for words in {alias, alias.replace(" ", "")}]
            affected += [Selection(region=before[alias])] if alias in before else []
            for selection in affected:
                for ids in self._pages_of_ids(selection):
                    self._list_again(ids)
            self._notes.write({"aliases": {alias: aliases.get(alias)}})


def _to_row(its_rank: str, article: ClassifiedArticle) -> tuple[Any, ...]:
    record = article.model_dump(mode="json")
    record |= {name: json.dumps(record[name]) for name in _JSON_FIELDS}
    return its_rank, article.day and str(article.day), *(record[name] for name in _FIELDS)


def _from_row(row: Sequence[Any]) -> ClassifiedArticle:
    record = dict(zip(_FIELDS, row, strict=False))
    record |= {name: json.loads(record[name]) for name in _JSON_FIELDS}
    return ClassifiedArticle.model_validate(record)
