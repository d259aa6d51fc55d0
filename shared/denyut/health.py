"""A process's `/metrics` and `/health`, and its patience with outages."""

import asyncio
import json
import logging
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import ThreadingHTTPServer
from typing import TypeVar

from prometheus_client import MetricsHandler

from denyut import metrics
from denyut.errors import InputError, OutageError, StorageError
from denyut.settings import Settings

log = logging.getLogger(__name__)

T = TypeVar("T")

DEFAULT_PORTS = {
    "run": 9460,
    "scraper": 9461,
    "cleaner": 9462,
    "classifier": 9463,
    "aggregator": 9464,
    "archiver": 9465,
}
# A second worker on the same machine takes the default port plus 10, a third plus 20.
_PORT_STEP = 10
_LONGEST_RETRY_S = 5

_problems: dict[str, str] = {}


def report(part: str, problem: str | None) -> None:
    """Sets or clears one reason for `/health` to answer 503."""
    if problem and part not in _problems:
        log.warning("%s: %s; trying again", part, problem)
    elif not problem and part in _problems:
        log.info("%s works again", part)
    if problem:
        _problems[part] = problem
    else:
        _problems.pop(part, None)
    metrics.OUTAGE.set(bool(_problems))


async def through_outages(part: str, action: Callable[[], Awaitable[T]]) -> T:
    """Repeats `action` until no outage stops it. Any other failure is raised."""
    wait_s = 0.25
    while True:
        try:
            result = await action()
        except (OutageError, StorageError) as error:
            report(part, str(error))
            await asyncio.sleep(wait_s)
            wait_s = min(2 * wait_s, _LONGEST_RETRY_S)
        else:
            report(part, None)
            return result


class _Handler(MetricsHandler):
    timeout = 10

    def do_GET(self) -> None:  # noqa: N802
        with suppress(ConnectionError):
            if self.path.partition("?")[0] not in ("/health", "/healthz"):
                return super().do_GET()
            problems = dict(_problems)
            self.send_response(503 if problems else 200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"healthy": not problems, "problems": problems}).encode())
        return None


@contextmanager
def serve_metrics(name: str, settings: Settings) -> Iterator[None]:
    default = DEFAULT_PORTS[name]
    chosen = settings.metrics_port
    ports = range(default, default + 30 * _PORT_STEP, _PORT_STEP) if chosen is None else [chosen]
    for port in ports:
        try:
            server = ThreadingHTTPServer((settings.metrics_host, port), _Handler)
            break
        except OSError as error:
            if port == ports[-1]:
                raise InputError(
                    f"cannot serve metrics on {settings.metrics_host}:{port} ({error.strerror}); "
                    "set DENYUT_METRICS_PORT"
                ) from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        log.info(
            "Metrics and health at http://%s:%d/metrics", settings.metrics_host, server.server_port
        )
        try:
            yield
        finally:
            server.shutdown()
