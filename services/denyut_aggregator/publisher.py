"""Turning changes in the ledger, and the passing of midnight, into signal and alert messages."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from datetime import date

from denyut import metrics
from denyut.alerts import Alert, alerts_due
from denyut.clock import Clock
from denyut.signals import Signal, SignalUpdate, compute_signals, days_needed
from denyut.stores import Ledger, Memory
from denyut.windows import STANDARD_WINDOWS, Window

Send = Callable[[Sequence[SignalUpdate], Sequence[Alert]], Awaitable[None]]
"""Returns only once all of them are delivered."""

_TICK_S = 0.2
# However large the ledger, publishing takes at most this share of a core.
_DUTY = 0.15
# Reaches far enough back for every standard window, and for the alert rule's look at last week.
_REACH = Window(100)


def latest_alerts(memory: Memory) -> dict[str, Alert]:
    stored = memory.items("alerts").items()
    return {sector: Alert.model_validate_json(alert) for sector, alert in stored}


def standing_alerts(ledger: Ledger, memory: Memory, today: date) -> dict[str, Alert]:
    """The latest alerts as they would be once a publisher had had its turn."""
    latest, counts = latest_alerts(memory), ledger.counts(*days_needed(_REACH, today))
    return latest | {alert.sector: alert for alert in alerts_due(counts, today, latest)}


class Publisher:
    """Only one may be at work on a ledger at a time."""

    def __init__(self, ledger: Ledger, memory: Memory, clock: Clock, send: Send) -> None:
        self.signals: dict[tuple[str, str], Signal] = {}
        """What was last sent, by sector and window."""
        self.alerts: dict[str, Alert] = {}
        self._ledger = ledger
        self._memory = memory
        self._clock = clock
        self._send = send
        self._published: tuple[int, date] | None = None
        self._work_s = 0.0

    async def tick(self) -> None:
        """Sends whatever changed. A new publisher sends every signal once."""
        moment = await asyncio.to_thread(self._ledger.revision), self._clock.today()
        self._work_s = 0
        if moment == self._published:
            return
        updates, alerts = await asyncio.to_thread(self._work_out, moment[1])
        await self._send(updates, alerts)
        # Noted after sending: a crash in between repeats an alert, under the same id.
        if alerts:
            notes = {"alerts": {alert.sector: alert.model_dump_json() for alert in alerts}}
            await asyncio.to_thread(self._memory.write, notes)
        self.alerts = self.alerts | {alert.sector: alert for alert in alerts}
        self.signals = self.signals | {(one.sector, one.window): one.signal() for one in updates}
        self._published = moment
        metrics.show_signals(self.signals.values(), self.alerts)

    async def keep_publishing(self) -> None:
        while True:
            await self.tick()
            metrics.PUBLISHED_AT.set_to_current_time()
            await self._clock.sleep(max(_TICK_S, self._work_s / _DUTY))

    def _work_out(self, today: date) -> tuple[list[SignalUpdate], list[Alert]]:
        began = time.thread_time()
        # Taken before the counts are read, so that a later revision never has older counts. It
        # follows the clock, and so goes on rising even if the memory is lost.
        last = int(self._memory.get("publisher", ["revision"]).get("revision", 0))
        revision = max(last + 1, int(self._clock.now().timestamp() * 1000))
        self._memory.write({"publisher": {"revision": str(revision)}})

        counts = self._ledger.counts(*days_needed(_REACH, today))
        updates = [
            SignalUpdate(**vars(signal), revision=revision)
            for window in STANDARD_WINDOWS
            for signal in compute_signals(counts, window, today)
            if signal != self.signals.get((signal.sector, signal.window))
        ]
        self.alerts = latest_alerts(self._memory)
        alerts = list(alerts_due(counts, today, self.alerts))
        self._work_s = time.thread_time() - began
        return updates, alerts
