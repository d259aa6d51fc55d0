"""`serve` and `export`."""

import asyncio
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from denyut.errors import InputError
from denyut.quarters import Quarter
from denyut.windows import DEFAULT_WINDOW
from denyut_app.options import (
    Data,
    Host,
    ModelName,
    Opens,
    Port,
    RegionName,
    WindowOption,
    parser_of,
)
from denyut_app.terminal import run_until_stopped, set_up_logging

if TYPE_CHECKING:
    from denyut.archive import Archive
    from denyut.regions import Region
    from denyut.windows import Window

log = logging.getLogger(__name__)


def serve(
    host: Host = None,
    port: Port = None,
    opens: Opens = False,
    model: ModelName = None,
    data: Data = None,
) -> None:
    """Serve the dashboard and its API, without following the news."""
    from denyut.settings import load_settings
    from denyut_app.dashboard import dashboard

    async def for_ever() -> None:
        await asyncio.Event().wait()

    settings = load_settings(data=data, model=model, web_host=host, web_port=port)
    set_up_logging(timestamps=True)
    with dashboard(settings, opens=opens):
        run_until_stopped(for_ever())


_quarter = parser_of(Quarter.parse)


def export(
    output: Annotated[
        Path,
        typer.Option(metavar="FILE", help="The workbook (.xlsx), or the signal's history (.csv)."),
    ],
    quarter: Annotated[
        Quarter | None,
        typer.Option(parser=_quarter, metavar="2026Q2", help="Without one, a CSV has every day."),
    ] = None,
    region: RegionName = None,
    window: WindowOption = None,
    corrections: Annotated[
        bool, typer.Option("--corrections", help="Your corrections as training data, in CSV.")
    ] = False,
    data: Data = None,
) -> None:
    """Write the analyst's workbook for a quarter, or the signal's history."""
    from denyut.archive import Archive
    from denyut.database import Database
    from denyut.settings import load_settings
    from denyut_web.tables import corrections_csv

    suffix = output.suffix.lower()
    if suffix not in ((".csv",) if corrections else (".xlsx", ".csv")):
        endings = ".csv" if corrections else ".xlsx or .csv"
        raise typer.BadParameter(f"the name must end in {endings}", param_hint="--output")
    if corrections and (quarter or region or window):
        raise typer.BadParameter("all of them are written, uncut", param_hint="--corrections")
    if suffix == ".xlsx" and not quarter:
        raise typer.BadParameter("a workbook needs one, such as 2026Q2", param_hint="--quarter")
    folder = load_settings(data=data).data
    with Database(folder, create=False) as database:
        archive = Archive(database)
        place = archive.region(region)
        if not archive.span():
            raise InputError(f"{folder} has no news yet. Try `denyut run` or `denyut ingest`.")
        if corrections:
            content = corrections_csv(archive)
        elif quarter and suffix == ".xlsx":
            content = _workbook(archive, quarter, place)
        else:
            content = _history(archive, quarter, place, window or DEFAULT_WINDOW)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(content)
    log.info("Wrote %s", output)


def _workbook(archive: "Archive", quarter: Quarter, region: "Region | None") -> bytes:
    from denyut_web.workbook import workbook

    content, articles = workbook(archive, quarter, region)
    if not articles:
        log.warning("No news is about %s%s", quarter, f" in {region.name}" if region else "")
    return content


def _history(
    archive: "Archive", quarter: Quarter | None, region: "Region | None", window: "Window"
) -> bytes:
    from denyut.clock import Clock
    from denyut_web.tables import history_csv

    today = Clock().today()
    first, last = (
        (quarter.first_day, quarter.last_day) if quarter else archive.span() or (today,) * 2
    )
    if first > today:
        raise InputError(f"{quarter} has not begun")
    return history_csv(archive, first, min(last, today), window, None, region and region.code)
