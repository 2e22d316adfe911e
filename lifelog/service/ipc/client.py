"""Sends a call to the host, which runs in another process."""

import json
from collections.abc import Mapping
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from typing import Any

from pydantic import ValidationError

from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.service.ipc.protocol import VERSION, encode, error_from_plain
from lifelog.service.ipc.server import Address
from lifelog.service.progress import Progress


class NoHost(Exception):
    """Nobody took the call, so it is safe to make it elsewhere."""


def read_address(home: Home) -> Address | None:
    try:
        return Address.model_validate_json(home.address.read_bytes())
    except (OSError, ValidationError):
        return None


def call_host(
    home: Home,
    method: str,
    arguments: dict[str, Any],
    callbacks: Mapping[str, Progress] | None = None,
) -> Any:
    address = read_address(home)
    accepted = False
    if not address:
        raise NoHost
    try:
        with Client(address.socket, authkey=address.key.encode()) as connection:
            if address.protocol != VERSION:
                raise LifelogError("Another version of Lifelog is running. Quit it, and try again.")
            connection.send_bytes(encode(method=method, arguments=arguments))
            while True:
                message = json.loads(connection.recv_bytes())
                accepted = True
                if "error" in message:
                    raise error_from_plain(message["error"])
                if "result" in message:
                    return message["result"]
                for name, callback in (callbacks or {}).items():
                    if name in message:
                        callback(message[name])
    except (OSError, EOFError, AuthenticationError):
        if accepted:
            raise LifelogError(
                "The running Lifelog quit before it had finished. Try again."
            ) from None
        raise NoHost from None


def tell_host(home: Home, request: str, arguments: dict[str, Any]) -> bool:
    """Send a request to the host process itself. Return False if none runs."""
    try:
        call_host(home, request, arguments)
    except NoHost:
        return False
    return True
