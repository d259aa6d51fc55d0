"""`sources check`, `sources status`, `sources coverage` and the files to start from."""

import asyncio
from datetime import timedelta
from typing import TYPE_CHECKING

import typer

from denyut.clock import Clock, days_back
from denyut.errors import DenyutError
from denyut.windows import DEFAULT_WINDOW
from denyut_app.options import AsOf, Data, OnlySources, OutputFormat, SourcesFile, WindowOption
from denyut_app.output import Format, write_records
from denyut_app.terminal import progress

if TYPE_CHECKING:
    from denyut_scraper.check import Verdict

app = typer.Typer(help="Check the sources, and see what has been collected.", no_args_is_help=True)

_CHECK_TIMEOUT_S = 6


@app.command()
def check(
    sources: SourcesFile = None,
    only: OnlySources = None,
    form: OutputFormat = Format.TABLE,
    data: Data = None,
) -> None:
    """Try each source's listings and one article. Exits 1 if a source does not work."""
    from denyut.settings import load_settings
    from denyut_app.state import open_state
    from denyut_cleaner.stage import lacks_body
    from denyut_scraper.check import check_source
    from denyut_scraper.fetcher import Fetcher
    from denyut_scraper.sources import load_sources

    settings, clock = load_settings(data=data, sources=sources), Clock()
    settings.request_timeout_s = min(settings.request_timeout_s, _CHECK_TIMEOUT_S)
    chosen = load_sources(settings.sources, only)

    async def check_all() -> list["Verdict"]:
        with open_state(settings, create=False) as state, progress("Checking") as update:
            async with Fetcher(settings, state.memory, clock) as fetcher:
                checks = [
                    asyncio.create_task(check_source(source, fetcher, lacks_body, clock))
                    for source in chosen
                ]
                for done, finished in enumerate(asyncio.as_completed(checks), 1):
                    await finished
                    update(done, len(checks), "sources")
                return [task.result() for task in checks]

    verdicts = asyncio.run(check_all())
    write_records((verdict._asdict() for verdict in verdicts), form, verdicts[0]._fields)
    if failing := sum(not verdict.works for verdict in verdicts):
        raise DenyutError(f"{failing} of {len(verdicts)} sources do not work")


@app.command()
def status(data: Data = None, form: OutputFormat = Format.TABLE) -> None:
    """Show each source's health as `denyut run` last saw it. Fetches nothing."""
    from denyut.settings import load_settings
    from denyut_app.state import open_state
    from denyut_scraper.logbook import read_health

    with open_state(load_settings(data=data), create=False) as state:
        records = (
            {
                "source": name,
                "polled_at": health.polled_at and health.polled_at.isoformat(timespec="seconds"),
                "newest_article_at": health.newest_stored_at
                and health.newest_stored_at.isoformat(timespec="seconds"),
                "problems": list(health.problems.values()),
            }
            for name, health in sorted(read_health(state.memory).items())
        )
        write_records(records, form, ("source", "polled_at", "newest_article_at", "problems"))


@app.command()
def coverage(
    as_of: AsOf = None,
    window: WindowOption = None,
    sources: SourcesFile = None,
    only: OnlySources = None,
    data: Data = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Show which days have been collected from each source: by default, the last 30 that ended."""
    from denyut.settings import load_settings
    from denyut_app.state import open_state
    from denyut_scraper.logbook import read_coverage, read_health
    from denyut_scraper.sources import load_sources

    settings = load_settings(data=data, sources=sources)
    last = as_of or Clock().today() - timedelta(days=1)
    days = list(days_back(last, (window or DEFAULT_WINDOW).first_day(last)))
    with open_state(settings, create=False) as state:
        followed = sorted(read_health(state.memory)) if not settings.sources and not only else []
        names = followed or [source.name for source in load_sources(settings.sources, only)]
        known = {name: read_coverage(state.memory, name) for name in names}
    unknown = {"state": "not_collected", "scope": None, "listed": None}
    records = (
        {"source": name, "day": day, **(dict(by_day[day]) if day in by_day else unknown)}
        for name, by_day in known.items()
        for day in days
    )
    write_records(records, form, ("source", "day", *unknown))


@app.command()
def template() -> None:
    """Print the built-in sources, to copy and edit."""
    from denyut_scraper.sources import BUILT_IN_SOURCES

    print(BUILT_IN_SOURCES.read_text("utf-8"), end="")


@app.command()
def keywords() -> None:
    """Print the built-in sector keywords, to copy and edit for `backfill --keywords`."""
    from denyut_scraper.scopes import BUILT_IN_KEYWORDS

    print(BUILT_IN_KEYWORDS.read_text("utf-8"), end="")
