"""Telling a person about alerts and dead sources, by webhook, email or chat."""

import asyncio
import json
import logging
import time
import zlib
from collections.abc import Iterable, Mapping

from denyut.alerts import Alert
from denyut.errors import InputError
from denyut.settings import Settings
from denyut.stores import Memory

log = logging.getLogger(__name__)

_CHECK_EVERY_S = 1
_LONGEST_RETRY_S = 600


def as_announced(alerts: Iterable[Alert]) -> dict[str, dict[str, str]]:
    return {"announced": {alert.sector: f"{alert.id} {alert.state}" for alert in alerts}}


class Notifier:
    """Notices wait in the memory until each address has taken them, so none is lost to a crash."""

    def __init__(self, settings: Settings, memory: Memory, sender: str) -> None:
        self._memory = memory
        self._outbox = f"outbox:{sender}"
        self._channels = {}
        if addresses := settings.notify.get_secret_value().split():
            import apprise

            # Its warnings quote the address, which holds a password or a token.
            logging.getLogger("apprise").disabled = True
            for position, address in enumerate(addresses, 1):
                channel = apprise.Apprise()
                if not channel.add(address):
                    raise InputError(
                        f"address {position} of DENYUT_NOTIFY is not one that Apprise knows"
                    )
                self._channels[f"{zlib.crc32(address.encode()):08x}"] = position, channel

    def announce(self, alerts: Iterable[Alert]) -> None:
        """Safe to repeat: an alert that was announced before is passed over."""
        for alert in alerts:
            notes = as_announced([alert])
            if self._memory.get("announced", [alert.sector]) != notes["announced"]:
                message = alert.describe()
                log.log(logging.WARNING if alert.state == "raised" else logging.INFO, "%s", message)
                self.post(f"Denyut: alert {alert.state} for {alert.sector}", message, notes)

    def post(self, title: str, body: str, notes: Mapping[str, Mapping[str, str | None]]) -> None:
        """`notes` record that it was posted, and are written in the same step."""
        notice = json.dumps([title, body])
        # The keys sort by time, so that "recovered" never overtakes "failing".
        outbox = {f"{name} {time.time_ns()} {title}": notice for name in self._channels}
        self._memory.write({self._outbox: outbox, **notes})

    async def keep_sending(self) -> None:
        wait_s = _CHECK_EVERY_S
        while True:
            await asyncio.sleep(wait_s)
            all_sent = await asyncio.to_thread(self.send)
            wait_s = _CHECK_EVERY_S if all_sent else min(2 * wait_s, _LONGEST_RETRY_S)

    def send(self) -> bool:
        """Tries each waiting notice once. Returns whether none is left."""
        failed = set()
        for key, notice in (
            sorted(self._memory.items(self._outbox).items()) if self._channels else ()
        ):
            name = key.partition(" ")[0]
            if name in self._channels and name not in failed:
                position, channel = self._channels[name]
                title, body = json.loads(notice)
                if not channel.notify(body, title, body_format="text"):
                    log.warning(
                        "Address %d of DENYUT_NOTIFY took no notice; will try again", position
                    )
                    failed.add(name)
            if name not in failed:
                self._memory.write({self._outbox: {key: None}})
        return not failed
