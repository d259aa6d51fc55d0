"""The embedded pipeline: the stage functions called in turn, in one process, on SQLite."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from denyut.archive import Archive, Selection
from denyut.database import Database
from denyut.errors import InputError
from denyut.messages import ClassifiedArticle, RawArticle
from denyut.sqlite_stores import SqliteLedger
from denyut_aggregator.stage import aggregate
from denyut_classifier.stage import Model, classify, judge_again
from denyut_cleaner.stage import clean


def judge(batch: Sequence[RawArticle], model: Model) -> list[ClassifiedArticle]:
    return classify(clean(batch), model)


def record(articles: Sequence[ClassifiedArticle], database: Database) -> int:
    """Archives and counts in one transaction. Returns how many versions were new."""
    with database.transaction():
        aggregate(articles, SqliteLedger(database))
        return Archive(database).store(articles)


def reclassify_archive(
    folder: Path, model: Model, now: datetime, progress: Callable[[int, int], None]
) -> tuple[int, int]:
    """Returns how many articles were judged again, and of how many."""
    seen = replaced = 0
    with Database(folder, create=False) as database:
        archive = Archive(database)
        if not (total := archive.size()):
            raise InputError(f"{folder} has no articles")
        for page in archive.pages(Selection()):
            replaced += record(judge_again(page, model, now), database)
            progress(seen := seen + len(page), total)
    return replaced, seen
