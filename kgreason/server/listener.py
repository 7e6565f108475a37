"""Opens the server's socket, and runs the app on it."""

import ipaddress
import os
import signal
import socket
from types import FrameType

import uvicorn
from fastapi import FastAPI

from kgreason.errors import KgreasonError


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """An analysis cannot be stopped and may take minutes. Each write is one transaction."""
        if self.server_state.tasks:
            signal.signal(sig, signal.SIG_DFL)
            signal.raise_signal(sig)
        super().handle_exit(sig, frame)


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, str]:
    """The address of a name; for one with both kinds, IPv4."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise KgreasonError(f"cannot find the host {host!r}: name one of this machine") from error
    family, *_, address = min(found, key=lambda row: row[0])
    return family, str(address[0])


def listen(host: str, port: int, *, public: bool) -> socket.socket:
    """Unless `public`, only a loopback address will do."""
    family, address = _resolve(host, port)
    if not public and not ipaddress.ip_address(address).is_loopback:
        raise KgreasonError(
            f"other machines could reach {host}: set KGREASON_TOKEN to a long secret first"
        )
    try:
        return socket.create_server((address, port), family=family)
    except OSError as error:
        raise KgreasonError(
            f"cannot listen on {host} port {port} ({os.strerror(error.errno or 0)}): "
            "choose another with --port or --host"
        ) from error


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # an address holds the words that a user searched for
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
    )
    return _Server(config)
