"""`signals` and `articles`."""

import logging
from enum import StrEnum
from itertools import islice
from typing import Annotated

import typer

from denyut.clock import Clock
from denyut.sectors import VOTING_SECTORS
from denyut.windows import DEFAULT_WINDOW
from denyut_app.commands.files import CLASSIFIED_COLUMNS
from denyut_app.options import AsOf, Data, OutputFormat, RegionName, WindowOption
from denyut_app.output import Format, write_records

log = logging.getLogger(__name__)


class TimingChoice(StrEnum):
    ACTUAL = "actual"
    FORWARD = "forward"


class KindChoice(StrEnum):
    UP = "up"
    DOWN = "down"
    PRICE = "price"
    NEUTRAL = "neutral"
    OFF_TOPIC = "off_topic"


def signals(
    as_of: AsOf = None,
    window: WindowOption = None,
    timing: Annotated[
        TimingChoice | None, typer.Option(help="Count only what happened, or only plans.")
    ] = None,
    region: RegionName = None,
    data: Data = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Show each sector's up and down votes over a window, 30 days by default."""
    from denyut.settings import load_settings
    from denyut_app.signal_table import write_signals
    from denyut_app.state import open_state, signals_of
    from denyut_scraper.logbook import read_health

    settings, day = load_settings(data=data), as_of or Clock().today()
    with open_state(settings, create=False) as state:
        [rows] = signals_of(state, settings, window or DEFAULT_WINDOW, [day], timing, region)
        cuts = ", ".join(filter(None, (region, timing and f"{timing} only")))
        write_signals(rows, form, f"GDP signals ({cuts})" if cuts else "GDP signals")
        if not rows[0].days_collected:
            if span := state.ledger.span():
                log.info("The news stored runs from %s to %s. Try --as-of %s.", *span, span[1])
            else:
                log.info("%s", state.advice_when_empty)
        if failing := [name for name, one in read_health(state.memory).items() if one.problems]:
            log.warning("Failing: %s. See `denyut sources status`.", ", ".join(failing))


def articles(
    sector: Annotated[
        str | None, typer.Option(metavar="CODE", help="Such as C, C4 or ALL.")
    ] = None,
    kind: Annotated[list[KindChoice] | None, typer.Option(help="Repeatable.")] = None,
    region: RegionName = None,
    search: Annotated[str | None, typer.Option(help="Words that must all occur.")] = None,
    as_of: AsOf = None,
    window: WindowOption = None,
    votes: Annotated[bool, typer.Option("--votes", help="Only those that cast a vote.")] = False,
    set_aside: Annotated[bool, typer.Option("--set-aside", help="Only those set aside.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="A table stops at 50.")] = None,
    data: Data = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """List stored articles, newest first: with --votes, the ones behind a signal."""
    from denyut.archive import Archive
    from denyut.database import Database
    from denyut.messages import MOVING
    from denyut.sector_names import SECTOR_NAMES
    from denyut.selection import Selection
    from denyut.settings import load_settings

    codes = {code.upper(): code for code in SECTOR_NAMES}
    if sector and sector.upper() not in codes:
        choices = f"choose from {', '.join(VOTING_SECTORS)}, or a sub-sector such as C4"
        raise typer.BadParameter(choices, param_hint="--sector")
    last_day = as_of or Clock().today()
    days = (window or DEFAULT_WINDOW).first_day(last_day), last_day
    with Database(load_settings(data=data).data, create=False) as database:
        archive = Archive(database)
        place = archive.region(region)
        selection = Selection(
            days=days if window or as_of else None,
            kinds=kind or (MOVING if votes else ()),
            sector=sector and codes[sector.upper()],
            region=place and place.code,
            search=search,
            counted=votes,
            set_aside=set_aside,
        )
        records = (
            entry.article.model_dump(mode="json") | entry._asdict() | {"day": entry.article.day}
            for entry in archive.select(selection)
            if not votes or entry.article.kind in MOVING
        )
        brief = ("day", "outlet", "set_aside" if set_aside else "kind", "subsectors", "title")
        shown = islice(records, limit or (50 if form is Format.TABLE else None))
        more = ("day", "copy_of", "regions", "period", "quarter", "is_corrected")
        write_records(shown, form, (*CLASSIFIED_COLUMNS, *more), brief)
        if next(records, None):
            log.info("There are more; raise --limit to see them.")
