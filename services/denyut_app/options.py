"""Arguments and options that several commands share."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from denyut.clock import parse_day
from denyut.dates import DateOrder
from denyut.windows import Window
from denyut_app.output import Format

T = TypeVar("T")


def parser_of(parse: Callable[[str], T]) -> Callable[[str], T]:
    """Shows the reason for a ValueError, which typer would drop."""

    def parser(text: str) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None

    return parser


_day, _window = parser_of(parse_day), parser_of(Window.parse)

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="CSV, Excel, JSON, JSON Lines, Parquet or saved HTML."),
]
Data = Annotated[
    Path | None, typer.Option("--data", metavar="DIR", help="The data folder (or DENYUT_DATA).")
]
OutputFormat = Annotated[Format, typer.Option("--format", case_sensitive=False)]
ModelName = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="transformer|svm|PATH", help="The classifier (or DENYUT_MODEL)."
    ),
]
Order = Annotated[
    DateOrder | None,
    typer.Option("--date-order", help="How to read 01/02/2024, where the file does not show it."),
]
SourcesFile = Annotated[
    Path | None,
    typer.Option("--sources", metavar="FILE", help="Sources in TOML, in place of Detik's."),
]
OnlySources = Annotated[
    list[str] | None, typer.Option("--source", metavar="NAME", help="Only this one. Repeatable.")
]
Once = Annotated[bool, typer.Option("--once", help="Catch up, print the signals and stop.")]
AsOf = Annotated[
    date | None,
    typer.Option("--as-of", parser=_day, metavar="DAY", help="The window's last day; else today."),
]
FirstDay = Annotated[
    date, typer.Option("--from", parser=_day, metavar="DAY", help="Such as 2026-04-01.")
]
LastDay = Annotated[date, typer.Option("--to", parser=_day, metavar="DAY", help="Included.")]
WindowOption = Annotated[
    Window | None,
    typer.Option(
        "--window", parser=_window, metavar="7d|30d|90d|quarter", help="Any number of days works."
    ),
]
RegionName = Annotated[
    str | None,
    typer.Option("--region", metavar="NAME", help="A province, regency or city, or its BPS code."),
]
Host = Annotated[
    str | None, typer.Option("--host", help="Any but 127.0.0.1 needs DENYUT_WEB_TOKEN.")
]
Port = Annotated[int | None, typer.Option("--port", min=0, max=65535, help="Else 8750.")]
Opens = Annotated[bool, typer.Option("--open", help="Open the dashboard in a browser.")]
