"""Makes a backup the vault. Either no process holds one, or the app steps aside for it."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from lifelog.errors import Damaged, LifelogError, Locked
from lifelog.home import Home
from lifelog.service.ipc.host import Busy, Host, holding
from lifelog.service.rekey import renew_keys, spool_of
from lifelog.settings.file import change_settings
from lifelog.settings.schema import load_settings
from lifelog.vault.copies.backup import unpack_backup
from lifelog.vault.copies.carry_over import carry_exclusions, carry_removals, is_blank, record_ids
from lifelog.vault.copies.replacing import replace_vault, workshop
from lifelog.vault.copies.unfinished import discard_leftovers
from lifelog.vault.storage.essentials import Essentials
from lifelog.vault.storage.keys import KeyFile
from lifelog.vault.storage.rotation import erase_folder, read_keys
from lifelog.vault.vault import Vault, vault_exists


class PresentLocked(Locked):
    """The vault that is to be replaced needs another secret than the backup."""


@dataclass(frozen=True)
class Restored:
    locks: tuple[str, ...]
    former: str | None  # The folder that the vault which was here has moved to.
    records: int
    kept_keys: bool  # Whether the secrets of the vault that was here still hold.
    # The rest compares the two vaults, and is None where the former one does not tell.
    brought_back: int | None  # Records that it did not have.
    forgotten: int | None  # The turns, pictures and messages among those that were forgotten.
    left_behind: int | None  # Records that only the former vault has.
    excluded: int | None  # People whose exclusion has carried over.
    backups_off: str | None = None  # The folder of the backup's schedule, which is now turned off.


@dataclass
class _Present:
    """What could be read of the vault that is replaced."""

    keys: KeyFile | None = None
    essentials: Essentials | None = None
    records: set[str] | None = None
    blank: bool = False


@contextmanager
def alone_with(home: Home) -> Iterator[None]:
    """Hold the folder for work that replaces the vault."""
    if home.read_only:
        raise LifelogError(f"{home.folder} is read-only. Make it writable, or use another folder.")
    try:
        with holding(home):
            yield
    except Busy:
        raise LifelogError(
            "Lifelog is running on this folder. Quit it first, or do this in its Settings."
        ) from None


def restore_vault(
    home: Home,
    file: Path,
    secret: str | None,
    new_passphrase: str | None,
    replacing: bool,
    present_secret: str | None = None,
    start_over: bool = False,
) -> Restored:
    """Make a backup the vault.

    With `start_over`, nothing carries over from a present vault, which then needs no secret.
    """
    with alone_with(home):
        if vault_exists(home) and not replacing:
            raise LifelogError(f"{home.folder} holds a vault. --replace moves that aside.")

        def present_key() -> bytes | None:
            if start_over or not vault_exists(home):
                return None
            return _unlock_present(home, (secret, new_passphrase, present_secret))

        return _restore(home, file, secret, new_passphrase, present_key)[0]


def restore_in_app(host: Host, file: Path, secret: str, new_passphrase: str | None) -> Restored:
    """Restore a backup in the running app.

    The present vault stays open until the backup has proved sound.
    """
    with host.stepping_aside() as aside:
        restored, aside.key = _restore(host.home, file, secret, new_passphrase, aside.vacate)
    return restored


def _unlock_present(home: Home, secrets: tuple[str | None, ...]) -> bytes | None:
    for secret in dict.fromkeys(secrets):
        try:
            with suppress(Locked):
                return read_keys(home).database_key(secret)
        except Damaged:
            return None
    raise PresentLocked(
        "The vault that is here has other secrets than the backup. Give its passphrase too, so "
        "that its exclusions and keys carry over. If its secrets are lost, add --start-over."
    )


def _restore(
    home: Home,
    file: Path,
    secret: str | None,
    passphrase: str | None,
    present_key: Callable[[], bytes | None],
) -> tuple[Restored, bytes]:
    """Return what came of it, and the restored database's key."""
    with workshop(home) as room:
        with closing(Vault(room, unpack_backup(file, secret, room)[1])) as vault:
            present = _read_present(home, present_key())
            if present.blank and present.keys and present.keys.identity != vault.keys.identity:
                present = _Present(blank=True)  # The app's first start made it, a minute ago.
            excluded = forgotten = None
            if present.essentials:
                excluded = carry_exclusions(vault, present.essentials)
                forgotten = carry_removals(vault, present.essentials)
            _relock(vault, present.keys, passphrase)
            records = record_ids(vault)
        backups_off = None if home.settings.exists() else _turn_off_backups(room)
        former = replace_vault(home, room)
    if former and present.blank:
        erase_folder(former)
        former = None
    before = present.records
    return Restored(
        locks=tuple(sorted(vault.keys.slots)),
        former=str(former) if former else None,
        records=len(records),
        kept_keys=present.keys is not None,
        brought_back=None if before is None else len(records - before),
        forgotten=forgotten,
        left_behind=None if before is None else len(before - records),
        excluded=excluded,
        backups_off=backups_off,
    ), vault.db.key


def _turn_off_backups(restored: Home) -> str | None:
    """Unset the backups' folder, and return it. Its backup may be newer than the restored one."""
    with suppress(LifelogError):  # Settings that do not parse schedule nothing.
        if folder := load_settings(restored).backup.folder:
            change_settings(restored, {"backup.folder": None})
            return folder
    return None


def _read_present(home: Home, key: bytes | None) -> _Present:
    if not key:
        return _Present()
    keys = read_keys(home)
    present = _Present(keys, Essentials.read(home.folder / keys.database, key))
    with suppress(LifelogError), closing(Vault(home, key)) as vault:
        present.essentials = Essentials.of(vault.db)
        present.records, present.blank = record_ids(vault), is_blank(vault)
        discard_leftovers(vault)
        if vault.state.erasure_pending.get():  # Or the replaced vault would keep what it hides.
            renew_keys(vault, spool_of(vault))
    return present


def _relock(vault: Vault, present: KeyFile | None, passphrase: str | None) -> None:
    """Rewrite under a key that the backup does not have, and under the present secrets if any."""
    keys = vault.keys
    if present:
        keys = keys.model_copy(update={"vault": present.vault, "slots": present.slots})
    if passphrase or not (present or "passphrase" in keys.slots):
        with suppress(Locked):  # There is no keyring, and the recovery key still opens it.
            keys = keys.locked_by(passphrase)
    # The other machine's consent is not this one's.
    vault.state.consented_at.clear()
    vault.state.setup.clear()
    vault.outdate_copies()
    vault.state.replaced_outdated.set(False)
    renew_keys(vault, spool_of(vault), keys)
