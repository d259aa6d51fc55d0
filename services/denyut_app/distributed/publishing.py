"""The one aggregator worker that holds the lease sends the signals and alerts."""

import asyncio
import itertools
import logging
import secrets
from collections.abc import Sequence
from contextlib import suppress

from denyut import health, metrics
from denyut.alerts import Alert
from denyut.clock import Clock
from denyut.errors import OutageError
from denyut.kafka import topics
from denyut.kafka.producer import Producer, Record
from denyut.redis_stores import RedisLedger, RedisMemory, RedisServer
from denyut.settings import Settings
from denyut.signals import SignalUpdate
from denyut.tasks import until_first_ends
from denyut_aggregator.publisher import Publisher, latest_alerts
from denyut_app.distributed.recovery import advance_checkpoint, catch_up
from denyut_app.notifications import Notifier

log = logging.getLogger(__name__)

_LEASE = "publisher"
_LEASE_S = 6
_RENEW_EVERY_S = 1
_CHECKS_A_CHECKPOINT = 15


async def publish_when_leader(settings: Settings, server: RedisServer) -> None:
    leader = _Leader(settings, server)
    try:
        while True:
            await health.through_outages("publisher", leader.serve_a_term)
            await asyncio.sleep(_RENEW_EVERY_S)
    finally:
        with suppress(OutageError):
            leader.hold_lease(0)


class _Leader:
    def __init__(self, settings: Settings, server: RedisServer) -> None:
        self._settings = settings
        self._server = server
        self._name = secrets.token_hex(8)
        self._memory = RedisMemory(server)
        self._notifier = Notifier(settings, self._memory, "aggregator")
        self._has_led = False

    def hold_lease(self, seconds: float = _LEASE_S) -> bool:
        return self._server.hold(_LEASE, self._name, seconds)

    async def serve_a_term(self) -> None:
        """Returns at once if another worker leads, and otherwise when the lease is lost."""
        if not await asyncio.to_thread(self.hold_lease):
            if self._has_led:
                # If this worker was frozen, its last signals came after its successor's, and
                # compaction would keep them. So the successor is asked to send all of its own.
                note = {"publisher": {"resend": secrets.token_hex(8)}}
                await asyncio.to_thread(self._memory.write, note)
                self._has_led = False
            return
        self._has_led = True
        try:
            await until_first_ends(self._keep_lease(), self._publish())
        finally:
            metrics.hide_signals()

    async def _keep_lease(self) -> None:
        while await asyncio.to_thread(self.hold_lease):  # noqa: ASYNC110
            await asyncio.sleep(_RENEW_EVERY_S)

    async def _resend_mark(self) -> object:
        return await asyncio.to_thread(self._memory.get, "publisher", ["resend"])

    async def _keep_checkpoint(self, resend_mark: object) -> None:
        """Returns as soon as Redis may have lost something, or a resend is asked for."""
        for check in itertools.count(1):
            await asyncio.sleep(_RENEW_EVERY_S)
            if not (await asyncio.to_thread(self._server.checkpoint)).is_whole:
                return
            if await self._resend_mark() != resend_mark:
                return
            if check % _CHECKS_A_CHECKPOINT == 0:
                await advance_checkpoint(self._settings, self._server)

    async def _publish(self) -> None:
        settings, server = self._settings, self._server
        if not (await asyncio.to_thread(server.checkpoint)).is_whole:
            log.warning("Redis was emptied or restarted; counting what it may have lost")
            await catch_up(settings, server, lambda done, total: None)
        term = await asyncio.to_thread(server.checkpoint)
        resend_mark = await self._resend_mark()
        # An outage may have come between an alert's message and its notice.
        await asyncio.to_thread(
            lambda: self._notifier.announce(latest_alerts(self._memory).values())
        )
        health.report("publisher", None)
        log.info("This worker publishes the signals")

        async def send(updates: Sequence[SignalUpdate], alerts: Sequence[Alert]) -> None:
            # Asked after the counts were read, so that figures from part of them never go out.
            now = await asyncio.to_thread(server.checkpoint)
            if not now.is_whole or now.run_id != term.run_id:
                raise OutageError("Redis was emptied or restarted")
            if not await asyncio.to_thread(self.hold_lease):
                raise OutageError("another worker took the lease")
            records = [
                Record.of(topics.SIGNALS, f"{one.sector}:{one.window}", one) for one in updates
            ]
            await producer.send(
                records + [Record.of(topics.ALERTS, one.sector, one) for one in alerts]
            )
            await asyncio.to_thread(self._notifier.announce, alerts)

        async with Producer(settings) as producer:
            publisher = Publisher(RedisLedger(server), self._memory, Clock(), send)
            await until_first_ends(
                publisher.keep_publishing(),
                self._keep_checkpoint(resend_mark),
                self._notifier.keep_sending(),
            )
