"""Connects a command to the service: through the running host, or by becoming the host."""

import threading
import time
from contextlib import suppress
from operator import attrgetter
from typing import Any

from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.service.ipc.client import NoHost, call_host, read_address
from lifelog.service.ipc.host import Access, Busy, Host
from lifelog.service.ipc.protocol import CALLBACKS, from_plain, to_plain
from lifelog.service.ipc.remote import SERVED, Client
from lifelog.service.ipc.server import YIELD, Holder
from lifelog.service.progress import Progress

PATIENCE_S = 300  # For a host that holds the lock, and may be asking for its passphrase.
HEAD_START_S = 3  # For the one that the vault was handed to.
RETRY_S = 0.1


class _Yielding(BaseException):
    """Unwinds a call at its next sign of progress. Long calls resume where they stopped."""


class Session:
    def __init__(self, home: Home, access: Access) -> None:
        self._home, self._access = home, access
        self._host: Host | None = None
        self._in_use = threading.RLock()
        self._asked_to_yield = threading.Event()

    def __enter__(self) -> Client:
        return Client(self._call)

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._release(finish_calls=failure is not KeyboardInterrupt)

    def _release(self, finish_calls: bool = True) -> None:
        with self._in_use:
            host = self._host
            self._host = None
            if host:
                host.close(finish_calls)

    def _yield(self) -> None:
        self._asked_to_yield.set()
        threading.Thread(target=self._release, daemon=True).start()

    def _call(self, name: str, given: dict[str, Any]) -> Any:
        callbacks = {key: value for key, value in given.items() if key in CALLBACKS}
        arguments = {key: value for key, value in given.items() if key not in CALLBACKS}

        def progress_or_yield(text: str) -> None:
            if self._asked_to_yield.is_set():
                raise _Yielding
            callbacks["progress"](text)

        if "progress" in given:
            given = given | {"progress": progress_or_yield}
        waited_s = 0.0
        while waited_s < PATIENCE_S:
            with self._in_use:
                if self._host:
                    try:
                        return attrgetter(name)(self._host.service)(**given)
                    except _Yielding:
                        self._release()
            try:
                if not read_address(self._home):
                    raise NoHost
                result = call_host(self._home, name, to_plain(SERVED[name], arguments), callbacks)
                return from_plain(SERVED[name], result)["return"]
            except NoHost:
                if (
                    self._asked_to_yield.is_set() and waited_s < HEAD_START_S
                ) or not self._become_host():
                    time.sleep(RETRY_S)
                    waited_s += RETRY_S
        raise LifelogError("Another Lifelog holds the vault and is silent. Unlock or quit it.")

    def _become_host(self) -> bool:
        try:
            self._host = Host(self._home, self._access, "command")
        except Busy:
            return False
        self._asked_to_yield.clear()
        self._host.server.requests[YIELD] = self._yield
        return True


def take_over(home: Home, access: Access, holder: Holder, progress: Progress) -> Host:
    """Become the host for a long run. A short command is asked to hand the vault over."""
    told = False
    while True:
        try:
            return Host(home, access, holder)
        except Busy:
            address = read_address(home)
            if address and address.holder != "command":
                other = "The app" if address.holder == "app" else "`lifelog record`"
                raise LifelogError(f"{other} is running on this vault. Quit it first.") from None
            if not told:
                progress("Waiting for another Lifelog command to hand the vault over")
                told = True
            with suppress(NoHost, LifelogError):
                call_host(home, YIELD, {})
            time.sleep(RETRY_S)
