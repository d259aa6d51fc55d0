"""`labels sample` and `labels merge`, for teams that label their own news."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from denyut.errors import InputError
from denyut_app.options import Data, ModelName, Order, OutputFormat
from denyut_app.output import Format, write_records

if TYPE_CHECKING:
    from denyut.dates import DateOrder
    from denyut.messages import ClassifiedArticle
    from denyut.settings import Settings

log = logging.getLogger(__name__)

app = typer.Typer(no_args_is_help=True, help="Label your own news, as a team.")

Sheet = Annotated[Path, typer.Option(metavar="FILE.xlsx", help="The sheet to write.")]


@app.command()
def sample(
    output: Sheet,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Else from the archive.")
    ] = None,
    rows: Annotated[int, typer.Option(min=1, max=100_000)] = 500,
    moving: Annotated[
        bool, typer.Option("--moving", help="Only what the model takes for up or down.")
    ] = False,
    seed: int = 0,
    model: ModelName = None,
    date_order: Order = None,
    data: Data = None,
) -> None:
    """Draw a sheet to label, with a like share of each sector. It hides the model's guesses."""
    from denyut.messages import MOVING
    from denyut.settings import load_settings
    from denyut_app.sheets import require_new_sheet, write_sheet
    from denyut_classifier.agreement import FIELDS
    from denyut_classifier.sampling import balanced_sample

    require_new_sheet(output)
    articles = _stories(files, load_settings(data=data, model=model), date_order)
    wanted = (one for one in articles if one.kind in MOVING or not moving)
    drawn = balanced_sample(wanted, lambda one: "".join(one.sectors[:1]), rows, seed)
    if not drawn:
        raise InputError("there are no articles to draw from")
    write_sheet(output, [(one, dict.fromkeys(FIELDS, "")) for one in drawn])
    log.info("Wrote %s articles to %s. Give each person a copy.", f"{len(drawn):,}", output)


def _stories(
    files: list[Path] | None, settings: "Settings", date_order: "DateOrder | None"
) -> Iterator["ClassifiedArticle"]:
    seen: set[str] = set()
    for article in _judged(files, settings, date_order):
        if seen.isdisjoint((article.id, article.story)):
            seen.update((article.id, article.story))
            yield article


def _judged(
    files: list[Path] | None, settings: "Settings", date_order: "DateOrder | None"
) -> Iterator["ClassifiedArticle"]:
    from denyut.archive import Archive
    from denyut.database import Database
    from denyut.selection import Selection
    from denyut_app.pipeline import judge
    from denyut_app.reading import Reading
    from denyut_classifier.fallback import ModelWithFallback

    if files:
        reading, model = Reading(files, date_order), ModelWithFallback(settings.model)
        for _, batch in reading.batches():
            yield from judge([row.article for row in batch], model)
        reading.finish()
    else:
        with Database(settings.data, create=False) as database:
            yield from (entry.article for entry in Archive(database).select(Selection()))


@app.command()
def merge(
    sheets: Annotated[list[Path], typer.Argument(metavar="SHEET...", help="One for each person.")],
    output: Sheet,
    form: OutputFormat = Format.TABLE,
    data: Data = None,
) -> None:
    """Merge sheets by majority vote, disputes first, and print Krippendorff's alpha."""
    from denyut_app.sheets import read_votes, require_new_sheet, write_sheet
    from denyut_classifier.agreement import DISPUTED, Agreement, agreement, differences, majority

    require_new_sheet(output)
    voted = read_votes(sheets)
    rows = [(one, majority(votes) | {"differences": differences(votes)}) for one, votes in voted]
    rows.sort(key=lambda row: (DISPUTED not in row[1].values(), not row[1]["differences"]))
    write_sheet(output, rows)
    scores = agreement([votes for _, votes in voted])
    write_records((score._asdict() for score in scores), form, Agreement._fields)
    disputed = sum(DISPUTED in cells.values() for _, cells in rows)
    log.info("Wrote %d articles to %s. The first %d have no majority.", len(rows), output, disputed)
