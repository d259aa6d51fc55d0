"""`run`, `demo` and `backfill`."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from denyut.clock import Clock
from denyut.errors import DenyutError, InputError
from denyut_app.options import (
    Data,
    FirstDay,
    LastDay,
    ModelName,
    Once,
    OnlySources,
    Opens,
    OutputFormat,
    Port,
    SourcesFile,
)
from denyut_app.output import Format, write_records
from denyut_app.terminal import progress, run_until_stopped, set_up_logging

if TYPE_CHECKING:
    from denyut.settings import Settings
    from denyut_app.embedded import Embedded
    from denyut_scraper.scraper import Scraper
    from denyut_scraper.sources import Source

log = logging.getLogger(__name__)

_REPRINT_EVERY_S = 60


def run(
    sources: SourcesFile = None,
    once: Once = False,
    port: Port = None,
    opens: Opens = False,
    data: Data = None,
    model: ModelName = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Follow the live news, fill any gaps, and serve the dashboard."""
    from denyut.settings import load_settings
    from denyut_scraper.added import sources_of

    settings = load_settings(data=data, sources=sources, model=model, web_port=port)
    if settings.kafka or settings.redis:
        raise InputError(
            "`run` is the embedded pipeline: unset DENYUT_KAFKA and DENYUT_REDIS, "
            "or start `denyut service scraper`"
        )
    _run(sources_of(settings), settings, form, once=once, opens=opens, is_sample=False)


def demo(
    once: Once = False,
    port: Port = None,
    opens: Opens = False,
    data: Data = None,
    model: ModelName = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Run the real pipeline on a sample site of invented news, served on this machine."""
    from denyut.settings import load_settings
    from denyut_app.demo.setup import demo_settings, demo_sources, fresh_folder
    from denyut_app.demo.site import SampleSite, sample_articles, serve

    settings, clock = demo_settings(load_settings(data=data, model=model, web_port=port)), Clock()
    site = SampleSite(sample_articles(clock.now(), still_to_come=not once), clock)
    with fresh_folder(settings.data), serve(site) as address:
        log.info("A sample site of invented news is at %s/finance/rss", address)
        _run(demo_sources(address), settings, form, once=once, opens=opens, is_sample=True)
    log.info('To see the articles: denyut articles --votes --sector C --data "%s"', settings.data)


def _run(
    sources: list["Source"],
    settings: "Settings",
    form: Format,
    *,
    once: bool,
    opens: bool,
    is_sample: bool,
) -> None:
    from denyut.database import Database
    from denyut.health import serve_metrics
    from denyut.tasks import until_first_ends
    from denyut_app.embedded import Embedded
    from denyut_app.signal_table import write_signals
    from denyut_app.watching import show_progress, totals

    set_up_logging(timestamps=not once)
    title = "SAMPLE signals from invented news" if is_sample else "GDP signals"

    async def keep_printing(pipeline: "Embedded") -> None:
        printed: Sequence[object] = []
        wait_s = 5
        while True:
            await asyncio.sleep(wait_s)
            if not once and (signals := pipeline.signals()) != printed:
                write_signals(printed := signals, form, title)
            wait_s = 15 if is_sample else _REPRINT_EVERY_S

    with ExitStack() as stack:
        pipeline = Embedded(
            stack.enter_context(Database(settings.data)), sources, settings, Clock()
        )
        pipeline.scraper.use_proxy = not is_sample
        if not once:
            stack.enter_context(serve_metrics("run", settings))
            from denyut_app.dashboard import dashboard

            sample = sources if is_sample else None
            stack.enter_context(dashboard(settings, opens=opens, sample=sample))
        log.info("Following %d sources, into %s", len(sources), settings.data)
        update = stack.enter_context(progress("Catching up"))
        jobs = (
            pipeline.run(once=once),
            show_progress(pipeline.scraper, update),
            keep_printing(pipeline),
        )
        finished = run_until_stopped(until_first_ends(*jobs))
        outcomes, articles, days = totals(pipeline.scraper)
    log.info(
        "Fetched %s articles, and set %s aside.", f"{outcomes['fetched']:,}", outcomes["set_aside"]
    )
    if articles or days:
        log.warning("%d articles and %d days of indexes are left for the next run.", articles, days)
    if finished:
        write_signals(pipeline.signals(), form, title)
        _fail_if_no_source_works(pipeline.scraper)
    elif once:
        raise DenyutError("stopped before it had caught up; the next run goes on from here")


def _fail_if_no_source_works(scraper: "Scraper") -> None:
    if all(one.health.problems and not one.outcomes["fetched"] for one in scraper.progress()):
        raise DenyutError("no source works; `denyut sources check` says why")


def backfill(
    first: FirstDay,
    last: LastDay,
    sources: SourcesFile = None,
    only: OnlySources = None,
    keywords: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Only headlines with a keyword; see `sources keywords`."),
    ] = None,
    data: Data = None,
    model: ModelName = None,
    form: OutputFormat = Format.TABLE,
) -> None:
    """Fetch past days from the date indexes, newest first. Run it again to resume."""
    from denyut.settings import load_settings
    from denyut_app.backfilling import backfill_days
    from denyut_scraper.added import sources_of
    from denyut_scraper.scopes import EVERYTHING, keyword_scope

    if first > min(last, Clock().today()):
        raise typer.BadParameter("it must not be after --to, or in the future", param_hint="--from")
    settings = load_settings(data=data, sources=sources, model=model)
    chosen = [source for source in sources_of(settings, only) if source.index]
    if not chosen:
        raise InputError("no source has an `index`, and feeds do not reach into the past")
    scope = keyword_scope(keywords) if keywords else EVERYTHING
    reports = asyncio.run(backfill_days(chosen, settings, first, last, scope))
    write_records((report._asdict() for report in reports), form, reports[0]._fields)
    if any(report.days_left or report.articles_left for report in reports):
        raise DenyutError("some days or articles are left; run the same command again to resume")
    if not any(report.days_complete for report in reports):
        raise DenyutError("no index listed any article; `denyut sources check` may say why")
