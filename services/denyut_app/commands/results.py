"""`signals` and `articles`."""

import logging
from enum import StrEnum
from itertools import islice
from typing import Annotated

import typer

from denyut.clock import Clock
from denyut.sectors import VOTING_SECTORS
from denyut.windows import DEFAULT_WINDOW
from denyut_app.commands.files import JUDGED_COLUMNS
from denyut_app.options import AsOf, Data, OutputFormat, WindowOption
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
    data: Data = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Show each sector's up and down votes over a window, 30 days by default."""
    from denyut.settings import load_settings
    from denyut_aggregator.stage import read_signals
    from denyut_app.signal_table import write_signals
    from denyut_app.state import open_state, wait_until_whole
    from denyut_scraper.logbook import read_health

    with open_state(load_settings(data=data), create=False) as state:
        wait_until_whole(state)
        rows = read_signals(
            state.ledger, window or DEFAULT_WINDOW, as_of or Clock().today(), timing
        )
        write_signals(rows, form, f"GDP signals ({timing} only)" if timing else "GDP signals")
        if not rows[0].days_collected:
            if span := state.ledger.span():
                log.info("The news stored runs from %s to %s. Try --as-of %s.", *span, span[1])
            else:
                log.info("%s", state.advice_when_empty)
        if failing := [name for name, one in read_health(state.memory).items() if one.problems]:
            log.warning("Failing: %s. See `denyut sources status`.", ", ".join(failing))


def articles(
    sector: Annotated[str | None, typer.Option(metavar="CODE", help="Such as C or ALL.")] = None,
    kind: Annotated[list[KindChoice] | None, typer.Option(help="Repeatable.")] = None,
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
    from denyut.archive import Archive, Selection
    from denyut.database import Database
    from denyut.messages import MOVING
    from denyut.settings import load_settings

    if sector and sector.upper() not in VOTING_SECTORS:
        raise typer.BadParameter(f"choose from {', '.join(VOTING_SECTORS)}", param_hint="--sector")
    last_day = as_of or Clock().today()
    selection = Selection(
        days=((window or DEFAULT_WINDOW).first_day(last_day), last_day)
        if window or as_of
        else None,
        kinds=kind or (MOVING if votes else ()),
        sector=sector and sector.upper(),
        search=search,
        set_aside=set_aside,
    )
    with Database(load_settings(data=data).data, create=False) as database:
        records = (
            {**article.model_dump(mode="json"), "day": article.day, "copy_of": original}
            for article, original in Archive(database).select(selection)
            if not votes or (article.kind in MOVING and not (original or article.set_aside))
        )
        brief = ("day", "outlet", "set_aside" if set_aside else "kind", "subsectors", "title")
        shown = islice(records, limit or (50 if form is Format.TABLE else None))
        write_records(shown, form, (*JUDGED_COLUMNS, "day", "copy_of"), brief)
        if next(records, None):
            log.info("There are more; raise --limit to see them.")
