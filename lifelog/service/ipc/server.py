"""The host's socket, through which other processes call its service."""

import inspect
import json
import os
import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import AuthenticationError
from multiprocessing.connection import (
    Client,
    Connection,
    Listener,
    answer_challenge,
    deliver_challenge,
)
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from lifelog.crypto.sealing import write_private
from lifelog.domain.problems import Problem, Remedy
from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.logs import log_failure
from lifelog.service.ipc.protocol import (
    CALLBACKS,
    VERSION,
    encode,
    error_to_plain,
    from_plain,
    to_plain,
)
from lifelog.service.ipc.remote import SERVED
from lifelog.service.service import Service
from lifelog.service.status import Status

MAX_REQUEST_BYTES = 16_000_000
SHOW = "show"  # Asks the app to raise its window.
POPUP = "popup"  # Asks it to open the quick ask.
YIELD = "yield"  # Asks a short command to hand the vault over.

LOCK, UNLOCK = "lock", "unlock"
LOCKED = Problem("The vault is locked.", Remedy.UNLOCK)
Holder = Literal["app", "recorder", "command"]


class Address(BaseModel):
    """owner.json. It is in the home folder, since that is all that every client knows."""

    socket: str
    key: str
    holder: Holder
    protocol: int = 1  # The first release wrote none.


class Server:
    def __init__(self, home: Home, service: Service, holder: Holder) -> None:
        self._home = home
        self.service: Service | None = service  # None while the vault is locked.
        # What can be asked of the process itself.
        self.requests: dict[str, Callable[..., None]] = dict.fromkeys(
            (SHOW, POPUP, YIELD), lambda: None
        )
        self._key = secrets.token_hex(32)
        # A socket's path has about 100 bytes at most, which a home folder may exceed.
        runtime = os.environ.get("XDG_RUNTIME_DIR", "")  # Under su it is someone else's.
        parent = runtime if os.access(runtime, os.W_OK) else None
        self._folder = tempfile.mkdtemp(prefix="lifelog-", dir=parent)
        name = Path(self._folder).name
        self._socket = rf"\\.\pipe\{name}" if os.name == "nt" else str(Path(self._folder, "socket"))
        self._listener = Listener(self._socket, backlog=16)
        self._calls, self._closing = 0, False
        self._idle = threading.Condition()
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()
        address = Address(socket=self._socket, key=self._key, holder=holder, protocol=VERSION)
        if not home.read_only:
            write_private(home.address, address.model_dump_json().encode())

    def close(self, wait: bool) -> None:
        """Take no more calls, and `wait` for those under way."""
        with suppress(OSError):
            self._home.address.unlink()
        with self._idle:
            self._closing = True
        with suppress(OSError):
            Client(self._socket).close()  # Nothing else wakes a blocked accept.
            self._thread.join()
        with suppress(OSError):
            self._listener.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        with self._idle:
            self._idle.wait_for(lambda: not wait or not self._calls)

    def _accept(self) -> None:
        while not self._closing:
            with suppress(OSError):
                # The key is checked in the caller's own thread, where a stalled one blocks nobody.
                connection = self._listener.accept()
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection: Connection) -> None:
        with (
            connection,
            suppress(OSError, EOFError, ValueError, AssertionError, AuthenticationError),
        ):
            deliver_challenge(connection, self._key.encode())
            answer_challenge(connection, self._key.encode())
            request = json.loads(connection.recv_bytes(MAX_REQUEST_BYTES))
            with self._idle:
                if self._closing:
                    return
                self._calls += 1
            try:
                connection.send_bytes(encode(accepted=True))
                connection.send_bytes(self._answer(request, connection))
            finally:
                with self._idle:
                    self._calls -= 1
                    self._idle.notify_all()

    def _answer(self, request: Any, connection: Connection) -> bytes:
        try:
            return encode(result=self._call(request["method"], request["arguments"], connection))
        except Exception as error:
            log_failure("serving a command", error)
            return encode(error=error_to_plain(error))

    def _call(self, name: str, plain: dict[str, Any], connection: Connection) -> dict[str, Any]:
        if name in self.requests:
            self.requests[name](**plain)
            return {}
        method = SERVED[name]
        if not (service := self.service):
            if name != "status.read":
                raise LifelogError(LOCKED.cause, LOCKED.remedy)
            return to_plain(method, {"return": Status(problems=(LOCKED,))})
        arguments = from_plain(method, plain)
        for callback in inspect.signature(method).parameters.keys() & CALLBACKS:
            arguments[callback] = partial(_call_back, connection, callback)
        return to_plain(method, {"return": attrgetter(name)(service)(**arguments)})


def _call_back(connection: Connection, name: str, text: str) -> None:
    """Send a callback's text. Once the caller is gone this raises, which ends its work."""
    connection.send_bytes(encode(**{name: text}))
