"""Listening on a port, and serving the application there."""

import errno
import ipaddress
import socket

import uvicorn
from starlette.applications import Starlette

from backtrail.core.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 takes any free port."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # A name that cannot be encoded is a TypeError.
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another Backtrail. "
                "Choose another with --port, or any free one with --port 0."
            ) from None
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot listen on {host}, port {port}: {reason}.") from None
    # Connections inherit this. Without it, an answer's body waits some 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def is_private(listener: socket.socket) -> bool:
    """Whether only this machine can connect."""
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def address(listener: socket.socket) -> str:
    """Where a browser on this machine finds the page."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class Server(uvicorn.Server):
    """Uvicorn, which on Ctrl-C cancels the work in hand rather than wait for it."""

    def __init__(self, app: Starlette) -> None:
        config = uvicorn.Config(
            app, log_level="warning", ws="none", lifespan="off", timeout_graceful_shutdown=1
        )
        super().__init__(config)
        self.jobs = app.state.jobs

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.jobs.cancel_all()
        await super().shutdown(sockets)
