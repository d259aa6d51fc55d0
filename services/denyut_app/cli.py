"""The `denyut` command."""

import gc
import io
import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from denyut.errors import DenyutError
from denyut_app.commands import analyst, files, kafka, labels, live, models, results, sources
from denyut_app.options import Data
from denyut_app.terminal import set_up_logging

log = logging.getLogger(__name__)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

_PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Collect": (live.demo, live.run, live.backfill, files.ingest),
    "Read": (analyst.serve, analyst.export, results.signals, results.articles),
    "Try on files": (files.clean, files.classify),
    "Models": (models.train, models.evaluate, models.reclassify),
    "On Kafka": (kafka.service, kafka.subscribe, kafka.rebuild, kafka.schema),
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.add_typer(sources.app, name="sources", rich_help_panel="Collect")
app.add_typer(labels.app, name="labels", rich_help_panel="Models")
app.add_typer(kafka.topics, name="topics", rich_help_panel="On Kafka")
app.add_typer(kafka.dead, name="dead", rich_help_panel="On Kafka")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("denyut"))
        raise typer.Exit


@app.callback()
def _before_any_command(
    data: Data = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Rolling up/down signals for the 17 sectors of Indonesia's GDP, read from the news."""
    if data:
        os.environ["DENYUT_DATA"] = str(data)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    set_up_logging()
    # A batch keeps tens of thousands of objects alive, which the default would scan over and over.
    gc.set_threshold(50_000)
    try:
        app(prog_name="denyut")
    except (DenyutError, OSError) as error:
        log.error("%s", error)
        sys.exit(1)
