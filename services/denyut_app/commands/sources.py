"""`denyut sources`: adding, removing and checking them, and the files to start from."""

import asyncio
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from denyut.clock import Clock, days_back
from denyut.errors import DenyutError, InputError
from denyut.windows import DEFAULT_WINDOW
from denyut_app.options import AsOf, Data, OnlySources, OutputFormat, SourcesFile, WindowOption
from denyut_app.output import Format, write_records
from denyut_app.terminal import progress

if TYPE_CHECKING:
    from denyut_scraper.check import Verdict

app = typer.Typer(help="Add and check sources, and see what was collected.", no_args_is_help=True)

_CHECK_TIMEOUT_S = 6


@app.command()
def add(
    address: Annotated[
        str | None, typer.Argument(help="A public site's home page, feed or news sitemap.")
    ] = None,
    province: Annotated[
        str | None, typer.Option(metavar="NAME", help="Add this province's local outlets.")
    ] = None,
    data: Data = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Follow an outlet, or a province's outlets. A running `denyut run` picks them up."""
    from denyut.settings import load_settings
    from denyut_scraper.added import AddedSources
    from denyut_scraper.discovery import discover
    from denyut_scraper.presets import presets

    settings = load_settings(data=data)
    if address and not province:
        found = [asyncio.run(discover(address, settings))]
    elif province and not address:
        from denyut.regions import find_region

        found = presets(find_region(province).province)
    else:
        raise typer.BadParameter("give either an ADDRESS or --province NAME")
    AddedSources(settings.data).add(found)
    records = (
        {"source": source.name, "feed": source.listings[0], "has_index": bool(source.index)}
        for source in found
    )
    write_records(records, form, ("source", "feed", "has_index"))


@app.command()
def remove(
    name: Annotated[str, typer.Argument(help="A source that was added.")], data: Data = None
) -> None:
    """Stop following a source that was added. Its articles stay."""
    from denyut.settings import load_settings
    from denyut_app.state import open_state
    from denyut_scraper.added import AddedSources
    from denyut_scraper.logbook import forget_health

    settings = load_settings(data=data)
    added = AddedSources(settings.data)
    with open_state(settings, create=False) as state:
        if not added.remove(name):
            names = ", ".join(source.name for source in added.all())
            remedy = f"choose from {names}" if names else "none has been added"
            raise InputError(f"no added source is named {name}; {remedy}")
        forget_health(state.memory, name)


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
    from denyut_scraper.added import sources_of
    from denyut_scraper.check import check_source
    from denyut_scraper.fetcher import Fetcher

    settings, clock = load_settings(data=data, sources=sources), Clock()
    settings.request_timeout_s = min(settings.request_timeout_s, _CHECK_TIMEOUT_S)
    chosen = sources_of(settings, only)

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
    from denyut_scraper.added import sources_of
    from denyut_scraper.logbook import read_coverage, read_health

    settings = load_settings(data=data, sources=sources)
    last = as_of or Clock().today() - timedelta(days=1)
    days = list(days_back(last, (window or DEFAULT_WINDOW).first_day(last)))
    with open_state(settings, create=False) as state:
        followed = sorted(read_health(state.memory)) if not settings.sources and not only else []
        names = followed or [source.name for source in sources_of(settings, only)]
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
