"""Mock news sites on loopback, and a clock that tests can move."""

import asyncio
import json
import time
from collections import Counter
from datetime import timedelta
from urllib.parse import urlsplit

from denyut.clock import Clock
from denyut_app.demo.setup import demo_sources
from denyut_app.demo.site import SampleSite


class FastClock(Clock):
    """Runs `speed` times as fast as real time, and can jump."""

    def __init__(self, start, speed=200):
        self._start, self._speed, self._began = start, speed, time.monotonic()

    def now(self):
        return self._start + timedelta(seconds=(time.monotonic() - self._began) * self._speed)

    async def sleep(self, seconds):
        await asyncio.sleep(seconds / self._speed)

    def jump(self, **span):
        self._start += timedelta(**span)


class MockSite(SampleSite):
    """The sample site, with a log of requests and answers that a test overrides."""

    def __init__(self, articles, clock):
        super().__init__(articles, clock)
        self.requests = []
        self._overrides = []
        self._used = Counter()

    def on(self, part, answer, times=None):
        """Requests whose address holds `part` get `answer(request)`, the first `times` of them."""
        self._overrides.append((part, answer, times))

    def answer(self, request):
        self.requests.append((self._clock.now(), request.path, request.headers))
        for at, (part, answer, times) in enumerate(self._overrides):
            if part in request.path and (times is None or self._used[at] < times):
                self._used[at] += 1
                return answer(request)
        return super().answer(request)

    def mend(self):
        self._overrides.clear()
        self._used.clear()

    def asked(self, part):
        return [path for _, path, _ in self.requests if part in urlsplit(path).path]


def reply(status=200, body="", **headers):
    def answer(request):
        content = body if isinstance(body, bytes) else body.encode()
        request.send_response(status)
        for name, value in headers.items():
            request.send_header(name.replace("_", "-"), value)
        request.send_header("Content-Length", str(len(content)))
        request.end_headers()
        request.wfile.write(content)

    return answer


def hang(seconds):
    return lambda request: time.sleep(seconds)


def endless(chunk_size, pause_s=0):
    def answer(request):
        request.send_response(200)
        request.end_headers()
        while True:  # Until the client hangs up.
            request.wfile.write(b"x" * chunk_size)
            time.sleep(pause_s)

    return answer


def write_sources(folder, address, channels):
    """A sources file for the sample site."""
    lines = []
    for source in demo_sources(address, channels):
        lines.append(f"[sources.{source.name}]")
        fields = source.model_dump(exclude={"name"}, exclude_defaults=True)
        lines += [f"{key} = {json.dumps(value)}" for key, value in fields.items()]
    path = folder / "sources.toml"
    path.write_text("\n".join(lines))
    return path


def webhook(received):
    def answer(request):
        received.append(json.loads(request.rfile.read(int(request.headers["Content-Length"]))))
        reply()(request)

    return answer
