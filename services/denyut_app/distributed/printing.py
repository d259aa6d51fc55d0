"""A subscription, printed as it arrives."""

from collections.abc import AsyncIterator, Collection

from denyut.alerts import Alert
from denyut.kafka import subscribe
from denyut.settings import Settings
from denyut.signals import SignalUpdate
from denyut.windows import Window
from denyut_app.output import Format, RecordWriter

_SIGNAL_BRIEF = ("as_of", "sector", "window", "up", "down", "balance", "normal", "status")
_ALERT_BRIEF = ("raised_on", "state", "sector", "message")


async def print_subscription(
    settings: Settings,
    form: Format,
    sectors: Collection[str],
    window: Window | None,
    *,
    alerts: bool,
    follow: bool,
) -> None:
    messages: AsyncIterator[Alert | SignalUpdate]
    if alerts:
        messages = subscribe.alerts(settings, follow=follow)
        writer = RecordWriter(form, list(Alert.model_fields), _ALERT_BRIEF)
    else:
        messages = subscribe.signals(settings, follow=follow)
        writer = RecordWriter(form, list(SignalUpdate.model_fields), _SIGNAL_BRIEF)
    with writer:
        async for message in messages:
            record = message.model_dump(mode="json")
            if isinstance(message, Alert):
                record["message"] = message.describe()
            elif window and message.window != str(window):
                continue
            if message.sector in sectors:
                writer.write([record])
