"""Who may use the dashboard: no other website, and beyond loopback no one without the token."""

import hashlib
import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "denyut_session"
MAX_BODY_BYTES = 2**20
MAX_UPLOAD_BYTES = 200 * 2**20

_HEADERS = {
    # The chart library writes its own styles, and can run no script but ours.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def session_of(token: str) -> str:
    """The cookie's value. A browser sends it to every port of a host, so it is not the token."""
    return hmac.new(token.encode(), b"session", hashlib.sha256).hexdigest()


def matches(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = MAX_UPLOAD_BYTES if scope["path"] == "/api/uploads" else MAX_BODY_BYTES
        if refusal := self._refusal(Request(scope), limit):
            status, why = refusal
            return await JSONResponse({"detail": why}, status)(scope, receive, send_with_headers)
        return await self._app(scope, _at_most(limit, receive), send_with_headers)

    def _refusal(self, request: Request, limit: int) -> tuple[int, str] | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "")
        # Else a website could point its own name at this machine, and so pass for this page.
        if not self._token and not is_loopback(_hostname(host)):
            return 403, "without a token, the dashboard answers only to localhost"
        if not path.startswith("/api/"):
            return None
        site, origin = headers.get("sec-fetch-site"), headers.get("origin")
        # A browser sends the first only over HTTPS or to loopback, and the second on any change.
        if site not in ("same-origin", "none") if site else origin and _netloc(origin) != host:
            return 403, "another website may not use this API"
        if self._token and path != "/api/session" and not self._is_known(request):
            return 401, "give the token: Authorization: Bearer TOKEN"
        length = headers.get("content-length", "")
        return _too_large(limit) if length.isdecimal() and int(length) > limit else None

    def _is_known(self, request: Request) -> bool:
        bearer = request.headers.get("authorization", "").partition(" ")[2]
        cookie = request.cookies.get(COOKIE, "")
        return matches(bearer, self._token) or matches(cookie, session_of(self._token))


def _at_most(limit: int, receive: Receive) -> Receive:
    """For a body that does not state its length."""
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        if (size := size + len(message.get("body", b""))) > limit:
            raise HTTPException(*_too_large(limit))
        return message

    return counting


def _too_large(limit: int) -> tuple[int, str]:
    return 413, f"larger than the limit of {limit // 2**20} MB"


def _netloc(origin: str) -> str:
    return origin.partition("://")[2]


def _hostname(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
