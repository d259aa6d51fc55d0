"""Labelled examples: from users' files, and from their archive as a model judges it."""

import logging
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from denyut.archive import Archive
from denyut.database import Database
from denyut.dates import DateOrder
from denyut.errors import InputError
from denyut.identity import headline_key
from denyut.messages import ClassifiedArticle, CleanArticle
from denyut.selection import Selection
from denyut.tables import BadRow
from denyut_app.reading import Reading
from denyut_app.terminal import progress
from denyut_classifier.labels import LABEL_COLUMNS, Example, Labels, read_labels
from denyut_classifier.stage import Model, classify
from denyut_cleaner.stage import clean

log = logging.getLogger(__name__)

_MOST_ARCHIVE_ROWS = 100_000
_MOST_VALIDATION_ROWS = 3000
_CORRECTED = ".corrected"


def read_examples(files: Sequence[Path], *, as_votes: bool = False) -> list[Example]:
    # A model never reads dates, so their order cannot matter here.
    reading = Reading(files, DateOrder.DAY_FIRST, LABEL_COLUMNS)
    examples, unlabelled = [], set(files)
    for path, rows in reading.batches():
        if not any("kind" in row.cells for row in rows):
            raise InputError(f"{path}: no column is named kind")
        for row, article in zip(rows, clean([row.article for row in rows]), strict=True):
            try:
                examples.append(Example(article, read_labels(row.cells, as_votes=as_votes)))
                unlabelled.discard(path)
            except ValueError as error:
                reading.reject(path, BadRow(row.place, str(error)))
    reading.finish()
    if unlabelled:
        raise InputError(f"{min(unlabelled)}: no row has a label")
    return examples


def judge_archive(data: Path, teacher: Model, snapshot: Path) -> None:
    """Writes the newest stories, as `teacher` judges them, and the corrected ones beside those."""
    partial = snapshot.with_suffix(".partial")
    with Database(data, create=False) as database, progress("Judging the archive") as update:
        archive = Archive(database)
        if not (total := min(archive.size(Selection()), _MOST_ARCHIVE_ROWS)):
            raise InputError(f"{data} has no articles. Try `denyut backfill` or `denyut ingest`.")
        corrected = archive.select(Selection(corrected=True, counted=True))
        with snapshot.with_suffix(_CORRECTED).open("w", encoding="utf-8") as file:
            file.writelines(f"{one.article.model_dump_json()}\n" for one in corrected)
        stories = (one.article for one in archive.select(Selection()) if not one.copy_of)
        newest, done = islice(stories, total), 0
        with partial.open("w", encoding="utf-8") as file:
            while page := list(islice(newest, 500)):
                judged = [one for one in page if one.model == teacher.name]
                judged += classify([one for one in page if one.model != teacher.name], teacher)
                file.writelines(f"{one.model_dump_json()}\n" for one in judged)
                update(done := done + len(page), total)
    partial.replace(snapshot)


def archived_corrections(snapshot: Path) -> list[Example]:
    with snapshot.with_suffix(_CORRECTED).open("rb") as file:
        articles = map(ClassifiedArticle.model_validate_json, file)
        return [Example(article, _labels_of(article)) for article in articles]


def taught_examples(snapshot: Path, corrections: Sequence[Example]) -> Iterator[Example]:
    """The teacher's judgements, but for the articles that a user has labelled."""
    corrected = {key for one in corrections for key in (one.article.id, _wording(one.article))}
    with snapshot.open("rb") as file:
        for one in map(ClassifiedArticle.model_validate_json, file):
            if corrected.isdisjoint((one.id, _wording(one))):
                yield Example(one, _labels_of(one), one.scores)


def hold_out(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Rows to train on, and a tenth to validate on. Rows with one headline stay together."""
    wordings = [_wording(example.article) for example in examples]
    shuffled = sorted(set(wordings), key=lambda wording: (zlib.crc32(wording.encode()), wording))
    if len(shuffled) < 2:
        raise InputError("the rows all have the same title, so none can be held out")
    held = set(shuffled[: min(max(len(shuffled) // 10, 1), _MOST_VALIDATION_ROWS)])
    return (
        [one for one, wording in zip(examples, wordings, strict=True) if wording not in held],
        [one for one, wording in zip(examples, wordings, strict=True) if wording in held],
    )


def _labels_of(one: ClassifiedArticle) -> Labels:
    return Labels(one.kind, one.sectors, one.subsectors, one.timing, one.basis, "")


def _wording(article: CleanArticle) -> str:
    return headline_key(None, article.title or article.text)
