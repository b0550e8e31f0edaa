"""Keeps other web sites away from the local server."""

import ipaddress
import re
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[0-9a-z._-]+))(?::[0-9]{1,5})?")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # An upgrade must not meet the last version's scripts.
}


class Guard:
    """Refuses a request with a foreign Host or Origin, and adds protective headers to the rest.

    A hostile site can point its own *name* at this machine, so only known names are served. It
    cannot do that with a numeric address, so a server that is open to a network takes any.
    """

    def __init__(self, app: ASGIApp, public_names: Collection[str] = ()) -> None:
        self.app = app
        self.public_names = {name.lower() for name in public_names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self.app
        if scope["type"] == "http" and (reason := self._objection(Headers(scope=scope))):
            app = JSONResponse({"error": reason}, status_code=403)
        await app(scope, receive, send_with_headers)

    def _objection(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return "This server does not go by that host name. Open the address that it printed."
        if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return "Requests from other web sites are refused."
        return None

    def _is_ours(self, host: str) -> bool:
        match = _HOST.fullmatch(host)
        if match is None:
            return False
        name = match["v6"] or match["name"]
        try:
            return ipaddress.ip_address(name).is_loopback or bool(self.public_names)
        except ValueError:
            return name == "localhost" or name in self.public_names
