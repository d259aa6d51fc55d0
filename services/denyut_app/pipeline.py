"""The embedded pipeline: the stage functions called in turn, in one process, on SQLite."""

import logging
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from denyut.archive import Archive
from denyut.corrections import Correction
from denyut.database import Database
from denyut.errors import InputError
from denyut.messages import ClassifiedArticle, RawArticle
from denyut.selection import Selection
from denyut.sqlite_stores import SqliteLedger
from denyut_aggregator.stage import aggregate, apply_corrections
from denyut_classifier.fallback import ModelWithFallback
from denyut_classifier.stage import Model, classify, judge_again
from denyut_cleaner.stage import clean

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]


def judge(batch: Sequence[RawArticle], model: Model) -> list[ClassifiedArticle]:
    return classify(clean(batch), model)


def record(articles: Sequence[ClassifiedArticle], database: Database) -> int:
    """Archives and counts in one transaction. Returns how many versions were new."""
    archive = Archive(database)
    with database.transaction():
        return archive.store(articles, aggregate(articles, SqliteLedger(database)))


def correct(corrections: Sequence[Correction], database: Database) -> None:
    archive = Archive(database)
    with database.transaction():
        archive.follow(apply_corrections(corrections, SqliteLedger(database)))


def reclassify_archive(
    folder: Path, model: Model, now: datetime, progress: Progress
) -> tuple[int, int]:
    """Returns how many articles were judged again, and of how many."""
    with Database(folder, create=False) as database:
        if not (total := Archive(database).size(Selection())):
            raise InputError(f"{folder} has no articles")
        seen = replaced = 0
        for page in Archive(database).pages(Selection()):
            replaced += record(judge_again(page, model, now), database)
            progress(seen := seen + len(page), total)
    return replaced, seen


def mend_archive(database: Database, model: ModelWithFallback) -> Iterator[tuple[int, int]]:
    """Judges again what the SVM judged in fallback. Yields how many are done, and of how many."""
    archive, selection, done = Archive(database), Selection(in_fallback=True), 0
    if (total := archive.size(selection)) > len(model.beyond_mending) and model.is_working():
        log.info("Judging again the %s articles that the SVM stood in for", f"{total:,}")
        for page in archive.pages(selection):
            if (mended := model.mend(page)) is None:
                return
            record(mended, database)
            yield (done := done + len(page)), total
