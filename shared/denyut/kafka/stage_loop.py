"""A stage as a Faust worker. This module alone consumes, processes, publishes and commits.

Delivery is at least once, and every stage is safe to repeat. Bad input becomes a dead letter, an
outage is waited out, and a bug stops the process with the batch uncommitted.
"""

import asyncio
import base64
import logging
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import faust
import mode

from denyut import metrics
from denyut.clock import Clock
from denyut.errors import DenyutError
from denyut.health import through_outages
from denyut.kafka.connection import client_options
from denyut.kafka.decoding import PoisonError, decode, process_isolating
from denyut.kafka.groups import Position, group_of, move_group, position_of
from denyut.kafka.producer import Producer, Record
from denyut.kafka.topics import DEAD, MAX_MESSAGE_BYTES, REPLAY_MARK, SOURCE_OF, require_topics
from denyut.messages import ClassifiedArticle, CleanArticle, DeadLetter, RawArticle
from denyut.settings import Settings
from denyut.tasks import until_first_ends

log = logging.getLogger(__name__)

# While a stage waits out an outage, Faust would list every message in hand, again and again.
logging.getLogger("faust.transport.drivers.aiokafka").addFilter(
    lambda line: "wait_empty" not in str(line.msg)
)

In = TypeVar("In", RawArticle, CleanArticle, ClassifiedArticle)

_BATCH_WAIT_S = 0.05
_FLOOD_WINDOW = 1000
_LAG_EVERY_S = 5
_STOP_GRACE_S = 15


@dataclass(frozen=True)
class Stage(Generic[In]):
    name: str
    reads: type[In]
    process: Callable[[Sequence[In]], Sequence[CleanArticle]]
    """Returns the articles that are done. They are published if there is a `sink`."""
    sink: str | None = None
    batch: int = 2000


class StageLoop(Generic[In]):
    def __init__(self, stage: Stage[In], settings: Settings) -> None:
        self._stage: Stage[In] = stage
        self._settings = settings
        self._producer = Producer(settings)
        self._expired = 0
        self._recent_deaths: deque[bool] = deque(maxlen=_FLOOD_WINDOW)
        metrics.start_counting(stage.name)

    async def run(self) -> None:
        await through_outages("Kafka", self._mend_position)
        async with self._producer:
            await until_first_ends(self._consume(), self._watch_position())

    async def _handle(self, events: Sequence[Any]) -> None:
        """The order of these steps is what makes `kill -9` harmless."""
        stage, messages = self._stage, [event.message for event in events]
        # 1. Process, in a thread, so that heartbeats and rebalances go on.
        done, dead = await through_outages(
            stage.name, lambda: asyncio.to_thread(self._process, messages)
        )
        self._stop_at_a_flood(messages, dead)
        # 2. Publish, and wait until the brokers have confirmed every record.
        records = [Record.of(stage.sink, one.id, one) for one in done] if stage.sink else []
        records += [Record.of(DEAD, letter.id, letter) for letter in dead]
        await through_outages("Publishing", lambda: self._producer.send(records))
        # 3. Acknowledge all, in order: Faust would commit past an event that was left out.
        for event in events:
            event.ack()
        metrics.count_done(stage.name, done)
        metrics.ITEMS.labels(stage.name, "dead").inc(len(dead))
        for letter in dead:
            log.warning("Dead letter %s: %s", letter.id, letter.reason)

    def _process(self, messages: Sequence[Any]) -> tuple[list[CleanArticle], list[DeadLetter]]:
        usable, batch, dead = [], [], []
        for message in messages:
            try:
                batch.append(decode(message.value, self._stage.reads))
                usable.append(message)
            except PoisonError as error:
                dead.append(self._dead_letter(message, str(error)))
        done, failed = process_isolating(self._stage.process, batch) if batch else ([], {})
        for position, failure in failed.items():
            dead.append(self._dead_letter(usable[position], f"the stage failed: {failure!r}"[:500]))
        if failed:
            log.error("The stage failed on a message", exc_info=next(iter(failed.values())))
        return done, dead

    def _dead_letter(self, message: Any, reason: str) -> DeadLetter:
        value = message.value or b""
        return DeadLetter(
            stage=self._stage.name,
            topic=SOURCE_OF[self._stage.name],
            partition=message.partition,
            offset=message.offset,
            reason=reason,
            failed_at=Clock().now(),
            size=len(value),
            payload=base64.b64encode(value).decode() if len(value) <= MAX_MESSAGE_BYTES else None,
        )

    def _stop_at_a_flood(self, messages: Sequence[Any], dead: Sequence[DeadLetter]) -> None:
        reasons = {(letter.partition, letter.offset): letter.reason for letter in dead}
        for message in messages:
            if (message.key or b"").startswith(REPLAY_MARK.encode()):
                continue  # Known to have failed before, so failing again is no sign of a new bug.
            reason = reasons.get((message.partition, message.offset))
            self._recent_deaths.append(reason is not None)
            if reason and (deaths := sum(self._recent_deaths)) > self._settings.dead_letter_limit:
                raise DenyutError(
                    f"the {self._stage.name} stops: {deaths} of its last "
                    f"{len(self._recent_deaths)} messages were unusable, which points to a bug. "
                    f"The last: {reason}. If they are junk, set "
                    f"DENYUT_DEAD_LETTER_LIMIT={_FLOOD_WINDOW} to get past them."
                )

    async def _consume(self) -> None:
        batch = self._stage.batch
        app = _faust_app(group_of(self._stage.name, self._settings), self._settings, batch)
        failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()

        @app.agent(
            app.topic(self._settings.prefixed(SOURCE_OF[self._stage.name])), name=self._stage.name
        )  # type: ignore[untyped-decorator]
        async def agent(stream: Any) -> None:
            async for events in stream.noack_take(batch, within=_BATCH_WAIT_S):
                try:
                    await self._handle(events)
                except Exception as error:
                    # Raised outside Faust, which would bury the cause under its own tracebacks.
                    failure.set_exception(error)
                    await asyncio.Future()

        try:
            await app.start()
            log.info("The %s is consuming %s", self._stage.name, SOURCE_OF[self._stage.name])
            while not (app.crashed or app.should_stop):
                await asyncio.wait([failure], timeout=0.25)
                if failure.done():
                    app.conf.stream_wait_empty = False  # That batch will never be acknowledged.
                    failure.result()
            raise DenyutError(f"the Kafka consumer stopped: {app.crash_reason!r}")
        finally:
            # An orderly stop commits and leaves the group, so that others take over at once.
            await asyncio.wait([asyncio.ensure_future(app.stop())], timeout=_STOP_GRACE_S)

    async def _mend_position(self) -> None:
        await require_topics(self._settings)
        if overrun := (await self._position()).overrun:
            name = self._stage.name
            await move_group(self._settings, name, SOURCE_OF[name], overrun)
            log.warning("Reading partitions %s again from their start", sorted(overrun))

    async def _watch_position(self) -> None:
        while True:
            await asyncio.sleep(_LAG_EVERY_S)
            if (await through_outages("Kafka", self._position)).overrun:
                # Faust would drop every message up to the offset that it remembers.
                raise DenyutError(
                    f"{SOURCE_OF[self._stage.name]} is shorter than it was, as after a restore. "
                    "Start this service again, and it will read the topic anew."
                )

    async def _position(self) -> Position:
        name = self._stage.name
        position = await position_of(self._settings, name)
        metrics.LAG.labels(name).set(position.lag)
        if (lost := position.expired - self._expired) > 0:
            log.error("%d messages expired unread; backfill or ingest their days again", lost)
            metrics.ITEMS.labels(name, "expired").inc(lost)
        self._expired = position.expired
        return position


def _faust_app(group: str, settings: Settings, batch: int) -> Any:
    options = client_options(settings)
    return faust.App(
        group,
        broker=[f"kafka://{broker}" for broker in options["bootstrap_servers"]],
        broker_credentials=_credentials(options),
        # Faust's default supervisor restarts a failed agent, and skips what it had in hand.
        agent_supervisor=mode.CrashingSupervisor,
        key_serializer="raw",
        value_serializer="raw",
        consumer_auto_offset_reset="earliest",
        consumer_max_fetch_size=2**20,
        broker_max_poll_records=batch,
        stream_buffer_maxsize=4 * batch,
        broker_commit_interval=1,
        consumer_metadata_max_age_ms=30_000,  # How soon added partitions are read.
        # A killed worker's partitions wait this long for another.
        broker_session_timeout=8,
        broker_heartbeat_interval=1,
        broker_rebalance_timeout=30,
        broker_request_timeout=35,
        # Topics come from `denyut topics create`, and there are no tables to recover.
        topic_allow_declare=False,
        topic_disable_leader=True,
        stream_recovery_delay=0,
        store="memory://",
        web_enabled=False,
        datadir=tempfile.gettempdir(),
        tabledir=tempfile.gettempdir(),
    )


def _credentials(options: dict[str, Any]) -> Any:
    if "sasl_mechanism" in options:
        return faust.SASLCredentials(
            username=options["sasl_plain_username"],
            password=options["sasl_plain_password"],
            mechanism=options["sasl_mechanism"],
            ssl_context=options.get("ssl_context"),
        )
    return options.get("ssl_context")
