"""A command's way to the service: through the running owner, or as the owner itself."""

import inspect
import time
from functools import partial
from typing import Any, cast

from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.service.client import NoOwner, call_owner, read_address
from lifelog.service.owner import Access, Busy, Owner
from lifelog.service.protocol import OFFERED, Progress, from_plain, quiet, to_plain
from lifelog.service.server import Holder
from lifelog.service.service import Service

PATIENCE_S = 60  # For an owner that holds the lock, and is still starting or already closing.
RETRY_S = 0.1


class Session:
    def __init__(self, home: Home, access: Access) -> None:
        self._home, self._access = home, access
        self._owner: Owner | None = None

    def __enter__(self) -> Service:
        """It stands in for the service's offered methods."""
        return cast(Service, self)

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._owner:
            self._owner.close(finish_calls=failure is not KeyboardInterrupt)

    def __getattr__(self, method: str) -> Any:
        return partial(self._call, method)

    def _call(self, method: str, *args: Any, **kwargs: Any) -> Any:
        arguments = inspect.signature(OFFERED[method]).bind(None, *args, **kwargs).arguments
        del arguments["self"]
        progress, deadline = arguments.pop("progress", quiet), time.monotonic() + PATIENCE_S
        while not self._owner:
            try:
                if not read_address(self._home):
                    raise NoOwner
                result = call_owner(self._home, method, to_plain(method, arguments), progress)
                return from_plain(method, result)["return"]
            except NoOwner:
                try:
                    self._owner = Owner(self._home, self._access, "command")
                except Busy:
                    if time.monotonic() > deadline:
                        raise LifelogError(
                            "Another Lifelog holds the vault and is silent. Unlock or quit it."
                        ) from None
                    time.sleep(RETRY_S)
        return getattr(self._owner.service, method)(*args, **kwargs)


def take_over(home: Home, access: Access, holder: Holder, progress: Progress) -> Owner:
    """Become the owner for a long run, once any short command has finished."""
    told = False
    while True:
        try:
            return Owner(home, access, holder)
        except Busy:
            address = read_address(home)
            if address and address.holder != "command":
                other = "The app" if address.holder == "app" else "`lifelog record`"
                raise LifelogError(f"{other} is running on this vault. Quit it first.") from None
            if not told:
                progress("Waiting for another Lifelog command to finish")
                told = True
            time.sleep(RETRY_S)
