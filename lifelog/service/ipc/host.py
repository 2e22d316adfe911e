"""The one process that holds the vault."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from filelock import FileLock, Timeout

from lifelog.errors import LifelogError, Locked
from lifelog.home import Home
from lifelog.logs import start_log, stop_log
from lifelog.service.ipc.server import LOCK, UNLOCK, Holder, Server
from lifelog.service.service import Service
from lifelog.settings.schema import Settings, load_settings
from lifelog.upkeep.retention import rules_in_words
from lifelog.vault.copies.replacing import discard_unfinished, finish_replacing
from lifelog.vault.storage.rotation import read_keys
from lifelog.vault.vault import Vault, create_vault, require_vault, vault_exists
from lifelog_models.models import Models

Result = TypeVar("Result")

FIRST_WORDS = """\
Keep this recovery key away from this machine. It opens the vault in place of the passphrase or \
the keyring, and it is shown only this once:

    {key}

Retention: {rules} A stranger's face and voice samples go after {days} days unseen. \
These rules can be changed in {file}.

Words that the camera sees are read and kept. To stop that: lifelog settings set read_writing false

For a backup every day, run: lifelog settings set backup.folder FOLDER"""


class Busy(Exception):
    """Another process holds the vault."""


@dataclass(frozen=True)
class Access:
    """How a front end gets at the vault's key."""

    secret: str | None = None
    # Gets the refusal and whether the vault is new, and returns a passphrase or raises.
    ask: Callable[[Locked, bool], str] | None = None
    # Shows a new vault's recovery key. Without it, no vault is made.
    announce: Callable[[str], None] | None = None
    # Gets that key alone, for a front end that has its own words for it.
    take_key: Callable[[str], None] = lambda _: None


@contextmanager
def holding(home: Home) -> Iterator[None]:
    """DuckDB's own lock is lost when anything in this process so much as reads its file."""
    home.create()
    if home.read_only:  # Nobody writes there, so readers need not take turns.
        yield
        return
    lock = FileLock(home.lock, timeout=0, mode=0o600, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise Busy from None
    try:
        home.address.unlink(missing_ok=True)
        discard_unfinished(home)
        finish_replacing(home)
        yield
    finally:
        lock.release()


@dataclass
class Aside:
    """The app's vault, while a restore or a repair works on its files."""

    host: "Host"
    key: bytes | None = None  # Of the database that the app is to open afterwards.

    def vacate(self) -> bytes:
        """Close the vault, and return its database's key."""
        self.host.lock()
        self.key = self.host.service.storage.database_key
        return self.key


class Host:
    def __init__(self, home: Home, access: Access, holder: Holder) -> None:
        self.home = home
        self._holder = holder
        settings = load_settings(home)
        if not access.announce:
            require_vault(home)
        self._changing = threading.Lock()
        self.locked = False
        self._aside: Aside | None = None
        self.on_lock_change: Callable[[], None] = lambda: None
        with ExitStack() as stack:
            stack.enter_context(holding(home))
            stack.callback(stop_log, start_log(home))
            self.service = _serve(home, partial(_unlock, home, access, settings), settings)
            stack.callback(lambda: None if self.locked else self.service.close())
            self.server = Server(home, self.service, holder)
            self.server.requests |= {LOCK: self.lock, UNLOCK: self.unlock}
            self._cleanup = stack.pop_all()

    @property
    def keyring_opens(self) -> bool:
        return "keyring" in read_keys(self.home).slots

    def lock(self) -> None:
        """Close the vault and keep holding it, so that no command opens it either."""
        if self._holder != "app":
            raise LifelogError("Only the app can be locked. Stop the running command instead.")
        with self._changing:
            if not self.locked:
                self.locked, self.server.service = True, None
                self.on_lock_change()
                self.service.close()

    def unlock(self, secret: str | None = None) -> None:
        if self._aside:
            raise LifelogError("The vault is being restored or repaired. Wait for that.")
        self._reopen(partial(Vault, self.home, secret))

    @contextmanager
    def stepping_aside(self) -> Iterator[Aside]:
        """Open the vault again afterwards, if the block has vacated it."""
        aside = self._aside = Aside(self)
        try:
            yield aside
        except BaseException:
            with suppress(LifelogError, OSError):  # It stays locked, and the first error is told.
                if aside.key:
                    self._reopen(partial(Vault, self.home, aside.key))
            raise
        else:
            self._reopen(partial(Vault, self.home, aside.key))
        finally:
            self._aside = None

    def _reopen(self, open_vault: Callable[[], Vault]) -> None:
        with self._changing:
            if self.locked:
                self.service = _serve(self.home, open_vault, load_settings(self.home))
                self.locked = False
                self.server.service = self.service
                self.on_lock_change()

    def close(self, finish_calls: bool = False) -> None:
        with self._cleanup:
            self.server.close(wait=finish_calls)
            with self._changing:  # A lock or an unlock under way has to end first.
                pass


def with_secret(
    access: Access, attempt: Callable[[str | None], Result], new: bool = False
) -> Result:
    """Make the attempt with the given secret, and then with each that the owner types."""
    secret = access.secret
    while True:
        try:
            return attempt(secret)
        except Locked as refusal:
            if not access.ask:
                raise
            secret = access.ask(refusal, new)


def _serve(home: Home, open_vault: Callable[[], Vault], settings: Settings) -> Service:
    endpoint = settings.server.endpoint() if settings.server else None
    models = Models(settings.inventory(home), settings.gpu, endpoint)
    with ExitStack() as failing:
        failing.callback((vault := open_vault()).close)
        service = Service(home, vault, settings, models)
        failing.pop_all()
    return service


def _unlock(home: Home, access: Access, settings: Settings) -> Vault:
    def show(key: str) -> None:
        rules = rules_in_words(settings.retention)
        days = settings.stranger_days
        access.take_key(key)
        if access.announce:
            access.announce(FIRST_WORDS.format(key=key, rules=rules, days=days, file=home.settings))

    def attempt(secret: str | None) -> Vault:
        if access.announce and not vault_exists(home):
            create_vault(home, secret, show)
        return Vault(home, secret)

    return with_secret(access, attempt, new=not vault_exists(home))
