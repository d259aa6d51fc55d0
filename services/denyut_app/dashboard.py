"""Wiring the dashboard to the pipeline, embedded or on Kafka."""

import asyncio
import logging
import shutil
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import cached_property
from pathlib import Path

from denyut.alerts import Alert
from denyut.archive import Archive
from denyut.clock import Clock
from denyut.corrections import Correction
from denyut.database import Database
from denyut.dates import DateOrder
from denyut.errors import InputError
from denyut.messages import CleanArticle, RawArticle
from denyut.quarters import Quarter
from denyut.regions import Region
from denyut.settings import Settings
from denyut_aggregator.publisher import latest_alerts, standing_alerts
from denyut_app import pipeline
from denyut_app.jobs import Jobs
from denyut_app.state import open_state, uses_kafka
from denyut_classifier.fallback import ModelWithFallback
from denyut_cleaner.stage import clean
from denyut_scraper.added import AddedSources, sources_of
from denyut_scraper.discovery import discover
from denyut_scraper.logbook import Health, forget_health, read_health
from denyut_scraper.presets import detik_channel, presets
from denyut_scraper.scopes import BUILT_IN_KEYWORDS
from denyut_scraper.sources import Source
from denyut_web.pipeline import Job, SourceState
from denyut_web.server import serving

log = logging.getLogger(__name__)

# Reports on a quarter go on coming until BPS publishes it, and a little after.
_REPORTING_LAG = timedelta(days=45)
_POLLS_MISSED = 3


@contextmanager
def dashboard(
    settings: Settings, *, opens: bool, sample: Sequence[Source] | None = None
) -> Iterator[None]:
    with closing(_Wiring(settings, sample)) as wiring, serving(wiring, settings) as address:
        with Database(settings.data) as database:
            Archive(database)  # Any upgrade shows its progress here, and not as a slow page.
        log.info("The dashboard is at %s", address)
        if opens:
            webbrowser.open(address)
        yield


class _Wiring:
    def __init__(self, settings: Settings, sample: Sequence[Source] | None) -> None:
        self.data = settings.data
        self.is_sample = sample is not None
        self._settings = settings
        self._sample = sample
        self._on_kafka = uses_kafka(settings)
        self._added = AddedSources(settings.data)
        self._jobs = Jobs(settings, is_sample=self.is_sample)

    def close(self) -> None:
        self._jobs.close()

    def correct(self, corrections: Sequence[Correction]) -> None:
        if self._on_kafka:
            from denyut.kafka.producer import Record, send_now
            from denyut.kafka.topics import CORRECTIONS

            records = [Record.of(CORRECTIONS, one.article_id, one) for one in corrections]
            send_now(self._settings, *records)
        else:
            with Database(self.data) as database:
                pipeline.correct(corrections, database)

    def clean(self, article: RawArticle) -> CleanArticle:
        return clean([article])[0]

    def add_article(self, article: RawArticle) -> None:
        if self._on_kafka:
            from denyut.kafka.producer import Record, send_now
            from denyut.kafka.topics import RAW

            send_now(self._settings, Record.of(RAW, self.clean(article).id, article))
        else:
            with Database(self.data) as database:
                pipeline.record(pipeline.judge([article], self._model), database)

    @cached_property
    def _model(self) -> ModelWithFallback:
        return ModelWithFallback(self._settings.model)

    def ingest(self, path: Path, date_order: DateOrder | None) -> Job:
        job = Job(kind="upload", subject=path.name)
        command = ["ingest", str(path), *([f"--date-order={date_order}"] if date_order else [])]
        return self._jobs.start(job, command, lambda: shutil.rmtree(path.parent))

    def set_up(self, province: Region, quarter: Quarter) -> Job:
        self._refuse_in_demo()
        local = presets(province.code)
        self._added.add(local)
        names = {detik_channel(province.code), *(source.name for source in local)}
        indexed = [
            one.name for one in sources_of(self._settings) if one.index and one.name in names
        ]
        if not indexed:
            raise InputError(
                f"the outlets of {province.name} are added, and are followed from now on; "
                "none has a date index, so past news must be uploaded"
            )
        last = min(quarter.last_day + _REPORTING_LAG, Clock().today())
        command = ["backfill", f"--from={quarter.first_day}", f"--to={last}"]
        command += [f"--keywords={BUILT_IN_KEYWORDS}", *(f"--source={name}" for name in indexed)]
        return self._jobs.start(Job(kind="backfill", subject=f"{province.name} {quarter}"), command)

    def jobs(self) -> Sequence[Job]:
        return list(self._jobs.latest)

    def alerts(self) -> Sequence[Alert]:
        with open_state(self._settings) as state:
            if self._on_kafka:
                alerts = latest_alerts(state.memory)
            else:  # Under `serve` alone, no publisher keeps the stored ones up to date.
                alerts = standing_alerts(state.ledger, state.memory, Clock().today())
        return [one for one in alerts.values() if one.state == "raised"]

    def sources(self) -> Sequence[SourceState]:
        with open_state(self._settings) as state:
            health = read_health(state.memory)
        added = {source.name for source in self._added.all()}
        return [
            self._state_of(source, health.get(source.name, Health()), source.name in added)
            for source in self._sample or sources_of(self._settings)
        ]

    def _state_of(self, source: Source, health: Health, is_added: bool) -> SourceState:
        patience = timedelta(seconds=max(_POLLS_MISSED * self._settings.poll_interval_s, 60))
        is_polled = health.polled_at and Clock().now() - health.polled_at < patience
        return SourceState(
            name=source.name,
            address=(*source.listings, source.index or "")[0],
            is_added=is_added,
            state="failing" if health.problems else "working" if is_polled else "not_polled",
            problems=list(health.problems.values()),
            newest_at=health.newest_stored_at,
        )

    async def add_source(self, address: str) -> str:
        self._refuse_in_demo()
        source = await discover(address, self._settings)
        await asyncio.to_thread(self._added.add, [source])
        return source.name

    def remove_source(self, name: str) -> bool:
        with open_state(self._settings) as state:
            if was_added := self._added.remove(name):
                forget_health(state.memory, name)
        return was_added

    def _refuse_in_demo(self) -> None:
        if self.is_sample:
            raise InputError("the demo fetches no real news; start `denyut run` for that")
