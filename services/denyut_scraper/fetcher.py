"""Polite HTTP: listed hosts only, robots.txt, one request at a time to a host, bounded replies."""

import asyncio
import ssl
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from datetime import datetime, timedelta
from importlib.metadata import version
from typing import NamedTuple, Self

import httpx
import truststore
from protego import Protego

from denyut.clock import Clock
from denyut.dates import parse_time
from denyut.errors import InputError
from denyut.pages import MAX_PAGE_BYTES, TOO_MANY_TAGS, decode_page, has_too_many_tags
from denyut.settings import Settings
from denyut.stores import Memory
from denyut_scraper.failures import MissingError, RefusedError, UnavailableError, backoff
from denyut_scraper.guard import PUBLIC_ONLY, Guard
from denyut_scraper.sources import PublicSource, Source, site_of

_AGENT = "Denyut"
_MAX_REDIRECTS = 5
_ROBOTS_LIFETIME = timedelta(hours=24)
_LONGEST_WAIT_S = 30
_LONGEST_REST = timedelta(days=1)
_PASSING_STATUSES = (401, 403, 408, 425, 429)


class Reply(NamedTuple):
    url: str
    status: int
    headers: httpx.Headers
    content: bytes
    charset: str | None = None

    def text(self) -> str:
        """The reply as HTML, in the charset of its header or else of its own declaration."""
        if has_too_many_tags(self.content):
            raise RefusedError(f"is {TOO_MANY_TAGS}")
        try:
            return self.content.decode(self.charset or "", "replace")
        except (LookupError, ValueError):
            return decode_page(self.content)


def _robots_address(url: httpx.URL) -> str:
    return str(url.join("/robots.txt"))


class Fetcher:
    def __init__(
        self,
        settings: Settings,
        memory: Memory,
        clock: Clock,
        *,
        use_proxy: bool = True,
        guard: Guard = PUBLIC_ONLY,
    ) -> None:
        self._settings = settings
        self._memory = memory
        self._clock = clock
        self._guard = guard
        self._robots: dict[str, tuple[datetime, Protego]] = {}
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._robots_turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._throttles: Counter[str] = Counter()
        about = "; ".join(filter(None, ("reads news for economic statistics", settings.contact)))
        try:
            # Two pools, so that no public source inherits a connection whose peer was not checked.
            self._client, self._public_client = (
                httpx.AsyncClient(
                    headers={"User-Agent": f"{_AGENT}/{version('denyut')} ({about})"},
                    verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                    timeout=settings.request_timeout_s,
                    trust_env=use_proxy,
                )
                for _ in range(2)
            )
        except (ValueError, ImportError, httpx.InvalidURL) as error:
            raise InputError(f"cannot use the proxy that the environment names: {error}") from error

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()
        await self._public_client.aclose()

    async def get(
        self, source: Source, url: str, headers: Mapping[str, str] | None = None
    ) -> Reply:
        """A 2xx reply, or a 304 to a conditional request. Anything else raises a FetchError."""
        reply = await self._follow(source, url, headers or {}, obey_robots=True)
        if reply.status in _PASSING_STATUSES or reply.status >= 500:
            blocked = " (the site refuses this program)" if reply.status in (401, 403) else ""
            raise UnavailableError(f"HTTP {reply.status}{blocked}")
        if reply.status >= 300 and not (reply.status == 304 and headers):
            raise (MissingError if reply.status == 404 else RefusedError)(f"HTTP {reply.status}")
        return reply

    def sitemaps(self, fetched_url: str) -> list[str]:
        """The sitemaps that the robots.txt of an address names."""
        _, rules = self._robots[_robots_address(httpx.URL(fetched_url))]
        return list(rules.sitemaps)

    async def _follow(
        self, source: Source, url: str, headers: Mapping[str, str], *, obey_robots: bool
    ) -> Reply:
        for hop in range(_MAX_REDIRECTS + 1):
            if not source.allows(url):
                verb = "redirects to" if hop else "is on"
                raise RefusedError(f"{verb} {site_of(url) or url[:80]}, not one of its `hosts`")
            try:
                target = httpx.URL(url)
                delay_s = await self._permission(source, target) if obey_robots else 0
                reply = await self._request(source, target, headers, delay_s)
                if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
                    return reply
                url = str(target.join(reply.headers["location"]))
            except (httpx.InvalidURL, ValueError) as error:
                raise RefusedError(f"not a valid address ({error})") from error
        raise RefusedError(f"more than {_MAX_REDIRECTS} redirects")

    async def _permission(self, source: Source, url: httpx.URL) -> float:
        """The crawl delay in seconds, if robots.txt allows `url`."""
        address = _robots_address(url)
        async with self._robots_turns[address]:
            if address not in self._robots or self._robots[address][0] < self._clock.now():
                rules = await self._read_robots(source, address)
                self._robots[address] = self._clock.now() + _ROBOTS_LIFETIME, rules
        _, rules = self._robots[address]
        if not rules.can_fetch(str(url), _AGENT):
            raise RefusedError("robots.txt forbids it")
        return min(rules.crawl_delay(_AGENT) or 0, _LONGEST_REST.total_seconds())

    async def _read_robots(self, source: Source, address: str) -> Protego:
        """By RFC 9309, a missing file allows everything and an unreachable one nothing."""
        try:
            reply = await self._follow(source, address, {}, obey_robots=False)
        except RefusedError as error:
            raise UnavailableError(f"robots.txt {error}", reached_page=False) from error
        except UnavailableError as error:
            error.reached_page = False
            raise
        if reply.status == 429 or reply.status >= 500:
            raise UnavailableError(f"HTTP {reply.status} for robots.txt", reached_page=False)
        found = reply.status < 300
        return Protego.parse(reply.content.decode("utf-8-sig", "replace") if found else "")

    async def _request(
        self, source: Source, url: httpx.URL, headers: Mapping[str, str], delay_s: float
    ) -> Reply:
        host = url.netloc.decode()
        async with self._turns[host]:
            pause = timedelta(seconds=max(delay_s, self._settings.request_interval_s))
            await self._wait_for(host, max(pause.total_seconds(), _LONGEST_WAIT_S))
            if pause:
                self._rest(host, self._clock.now() + pause)
            reply = await self._download(source, url, headers)
            if reply.status == 429 or (reply.status == 503 and "retry-after" in reply.headers):
                self._throttles[host] += 1
                until = max(self._retry_after(reply, host), self._clock.now() + pause)
                self._rest(host, until)
                raise UnavailableError(f"HTTP {reply.status}", retry_at=until)
            self._throttles[host] = 0
            return reply

    async def _wait_for(self, host: str, longest_s: float) -> None:
        # Kept in the memory, so that a restart, or a backfill beside a live run, keeps the pace.
        while stored := self._memory.get("hosts", [host]).get(host):
            free_at = datetime.fromisoformat(stored)
            wait_s = (free_at - self._clock.now()).total_seconds()
            if wait_s <= 0:
                return
            if wait_s > longest_s:
                reason = f"{host} asked for a pause until {free_at:%Y-%m-%d %H:%M} WIB"
                raise UnavailableError(reason, retry_at=free_at, reached_page=False)
            await self._clock.sleep(wait_s)

    def _rest(self, host: str, until: datetime) -> None:
        self._memory.write({"hosts": {host: until.isoformat()}})

    def _retry_after(self, reply: Reply, host: str) -> datetime:
        now = self._clock.now()
        asked = reply.headers.get("retry-after", "").strip()
        if asked.isdecimal():
            return now + min(timedelta(seconds=int(asked[:9])), _LONGEST_REST)
        unasked = now + backoff(self._throttles[host], timedelta(minutes=15))
        return min(parse_time(asked) or unasked, now + _LONGEST_REST)

    async def _download(self, source: Source, url: httpx.URL, headers: Mapping[str, str]) -> Reply:
        limit_s = self._settings.request_timeout_s
        content = bytearray()
        try:
            # httpx times each read, which a reply that drips for ever would never exceed.
            async with (
                asyncio.timeout(limit_s),
                await self._stream(source, url, headers) as response,
            ):
                if response.is_success:
                    async for chunk in response.aiter_bytes():
                        content += chunk
                        if len(content) > MAX_PAGE_BYTES:
                            raise RefusedError(f"is over the limit of {MAX_PAGE_BYTES >> 20} MB")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            reason = f"cannot connect to {url.host} ({str(error) or 'no answer'})"
            raise UnavailableError(reason, reached_page=False) from error
        except (TimeoutError, httpx.TimeoutException) as error:
            raise UnavailableError(f"no whole answer within {limit_s:g} s") from error
        except (httpx.HTTPError, OSError) as error:
            raise UnavailableError(f"broken reply ({error or type(error).__name__})") from error
        return Reply(
            str(url),
            response.status_code,
            response.headers,
            bytes(content),
            response.charset_encoding,
        )

    async def _stream(
        self, source: Source, url: httpx.URL, headers: Mapping[str, str]
    ) -> AbstractAsyncContextManager[httpx.Response]:
        if not isinstance(source, PublicSource):
            return self._client.stream("GET", url, headers=headers)
        extensions = {"trace": await self._guard.check(url)}
        return self._public_client.stream("GET", url, headers=headers, extensions=extensions)
