"""The one process that holds the vault."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from filelock import FileLock, Timeout

from lifelog.errors import Locked
from lifelog.home import Home
from lifelog.logs import start_log, stop_log
from lifelog.memory.vault import Vault, create_vault, require_vault, vault_exists
from lifelog.service.server import Holder, Server
from lifelog.service.service import Service
from lifelog.settings import Settings, load_settings
from lifelog_models.models import Models

FIRST_WORDS = """\
Keep this recovery key away from this machine. It opens the vault in place of the passphrase or \
the keyring, and it is shown only this once:

    {key}

Retention: text, audio and pictures are kept until you delete {folder}. The prints that recognise \
a stranger go {days} days after the last one."""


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


class Owner:
    def __init__(self, home: Home, access: Access, holder: Holder) -> None:
        settings = load_settings(home)
        if not access.announce:
            require_vault(home)
        home.create()
        with ExitStack() as stack:
            # DuckDB's own lock is lost when anything in this process so much as reads its file.
            lock = FileLock(home.lock, timeout=0, mode=0o600, thread_local=False)
            try:
                stack.enter_context(lock)
            except Timeout:
                raise Busy from None
            home.address.unlink(missing_ok=True)
            stack.callback(stop_log, start_log(home))
            models = Models(
                settings.shelf(home),
                settings.gpu,
                settings.server.endpoint() if settings.server else None,
            )
            self.service = Service(home, _unlock(home, access, settings), settings, models)
            stack.callback(self.service.close)
            self.server = Server(home, self.service, holder)
            self._cleanup = stack.pop_all()

    def close(self, finish_calls: bool = False) -> None:
        with self._cleanup:
            self.server.close(wait=finish_calls)


def _unlock(home: Home, access: Access, settings: Settings) -> Vault:
    secret = access.secret
    while True:
        new = not vault_exists(home)
        try:
            if new and access.announce:
                key, days = create_vault(home, secret), settings.stranger_days
                access.announce(FIRST_WORDS.format(key=key, folder=home.folder, days=days))
            return Vault(home, secret)
        except Locked as refusal:
            if not access.ask:
                raise
            secret = access.ask(refusal, new)
