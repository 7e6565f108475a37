"""Who may ask, and how much at once."""

import secrets
from collections.abc import AsyncIterator
from dataclasses import dataclass

from fastapi import HTTPException, Response
from fastapi.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgreason.server.replies import refusal

MAX_BODY_BYTES = 1_000_000
MAX_UPLOAD_BYTES = 25_000_000

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


@dataclass(frozen=True)
class Access:
    token: str | None = None
    hosts: frozenset[str] = frozenset()  # names, besides localhost and the server's own address


class Guard:
    """Refuses a request before its body is read, and gives every reply the safety headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *Headers(_HEADERS).raw]
            await send(message)

        await (self._refuse(scope) or self._app)(scope, receive, send_safely)

    def _refuse(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        # A web page whose own name resolves to this machine would count as the same origin.
        if name not in ("localhost", "127.0.0.1", "::1", scope["server"][0], *self._access.hosts):
            return refusal(403, "the Host is not this server's: add it with --allow-host")
        is_page = scope["path"] == "/" or scope["path"].startswith("/static/")
        origin = headers.get("origin", f"http://{host}").lower()
        site = "none" if is_page else headers.get("sec-fetch-site", "none")
        if origin.partition("://")[2] != host or site not in ("none", "same-origin"):
            return refusal(403, "other web sites may not call this server: use its own page")
        if self._access.token and not is_page:
            scheme, _, token = headers.get("authorization", "").partition(" ")
            right = secrets.compare_digest(token.encode(), self._access.token.encode())
            if scheme.lower() != "bearer" or not right:
                message = "send the server's token as 'Authorization: Bearer TOKEN'"
                return refusal(401, message, {"WWW-Authenticate": "Bearer"})
        return None


class Lane:
    """A dependency that admits `places` requests at a time, each until its reply is sent."""

    def __init__(self, places: int) -> None:
        self._free = places

    async def __call__(self) -> AsyncIterator[None]:
        if not self._free:
            raise HTTPException(429, "the server is busy: try again soon", {"Retry-After": "5"})
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1
