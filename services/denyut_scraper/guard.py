"""Keeping a source on the public internet, so that adding one is no way into the local network."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpx

from denyut_scraper.failures import NotPublicError

Trace = Callable[[str, dict[str, Any]], Awaitable[None]]

_WEB_PORTS = {"http": 80, "https": 443}
_GLOBAL_UNICAST = ip_network("2000::/3")
_CARRYING_IPV4 = (ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96"))  # Mapped, and NAT64.
# Some releases of Python call these global.
_NOT_PUBLIC = (
    ip_network("168.63.129.16/32"),  # Azure's host agent.
    ip_network("192.0.0.0/24"),
    ip_network("192.88.99.0/24"),
    ip_network("2001::/23"),  # Teredo, which like 6to4 can lead to any IPv4 address.
    ip_network("2002::/16"),
    ip_network("3fff::/20"),
)
_ENDS_IN_A_NUMBER = re.compile(r"(?:^|\.)(?:\d+|0x[\da-f]*)\.?$", re.IGNORECASE)


def is_public(address: str, port: int) -> bool:
    """Whether an IP address is a global one, and the port one of the web's."""
    ip = _parse(address)
    if ip is None or port not in _WEB_PORTS.values():
        return False
    if any(ip in network for network in _CARRYING_IPV4):
        ip = IPv4Address(ip.packed[-4:])
    if ip.version == 6 and ip not in _GLOBAL_UNICAST:
        return False
    return ip.is_global and not ip.is_multicast and not any(ip in one for one in _NOT_PUBLIC)


def _parse(address: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(address)
    except ValueError:
        return None


async def _look_up(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


@dataclass(frozen=True)
class Guard:
    """No setting reaches these two fields. Tests pass in their own, to admit a mock site."""

    admits: Callable[[str, int], bool] = is_public
    look_up: Callable[[str], Awaitable[Sequence[str]]] = _look_up

    async def check(self, url: httpx.URL) -> Trace:
        """Raises unless every address of the host is admitted.

        Returns a `trace` extension for the request, which checks the peer before a byte is sent:
        the name is looked up again to connect, and may have another answer by then.
        """
        host, port = url.raw_host.decode(), url.port or _WEB_PORTS[url.scheme]
        refusal = NotPublicError(f"{url.netloc.decode()} is not a public address on port 80 or 443")
        # Resolvers and proxies disagree on what 0177.1 and its like mean.
        if _ENDS_IN_A_NUMBER.search(host) and _parse(host) is None:
            raise refusal
        try:
            addresses = await self.look_up(host)
        except OSError as error:
            raise httpx.ConnectError(str(error)) from error
        if not addresses or not all(self.admits(address, port) for address in addresses):
            raise refusal
        is_proxy = False

        async def check_peer(event: str, info: dict[str, Any]) -> None:
            nonlocal is_proxy
            if event.endswith(".connect_tcp.started"):
                is_proxy = (info["host"], info["port"]) != (host, port)
            elif event.endswith(".connect_tcp.complete") and not is_proxy:
                stream = info["return_value"]
                peer = stream.get_extra_info("server_addr")
                if not peer or not self.admits(*peer[:2]):
                    await stream.aclose()
                    raise refusal

        return check_peer


PUBLIC_ONLY = Guard()
