"""Serving the dashboard, in a thread of its own."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn

from denyut.errors import InputError
from denyut.settings import Settings
from denyut_web.app import create_app
from denyut_web.guard import is_loopback
from denyut_web.pipeline import Pipeline

DEFAULT_PORT = 8750
_SPARE_PORTS = 20
_SHORTEST_TOKEN = 16


@contextmanager
def serving(pipeline: Pipeline, settings: Settings) -> Iterator[str]:
    """Yields the dashboard's address."""
    host, token = settings.web_host, settings.web_token.get_secret_value()
    if (token or not is_loopback(host)) and len(token) < _SHORTEST_TOKEN:
        raise InputError(
            f"set DENYUT_WEB_TOKEN to a secret of {_SHORTEST_TOKEN} characters or more; "
            "without one, the dashboard listens on 127.0.0.1 alone"
        )
    app = create_app(pipeline, token)
    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, access_log=False, ws="none", lifespan="off")
    )
    app.state.is_stopping = lambda: server.should_exit
    with _listen(host, settings.web_port) as listener:
        # Connections inherit this. Without it, each answer waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join(3)


def _listen(host: str, chosen: int | None) -> socket.socket:
    """A second Denyut on the machine, such as the demo, takes the next free port."""
    *others, last = range(DEFAULT_PORT, DEFAULT_PORT + _SPARE_PORTS) if chosen is None else [chosen]
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in others:
        with suppress(OSError):
            return socket.create_server((host, port), family=family)
    try:
        return socket.create_server((host, last), family=family)
    except OSError as error:
        raise InputError(
            f"cannot serve the dashboard on {host}:{last} ({error.strerror}); set DENYUT_WEB_PORT"
        ) from error
