"""Repairs the vault. Either no process holds it, or the app steps aside for that."""

from contextlib import closing, suppress
from pathlib import Path

from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.service.ipc.host import Access, Host, with_secret
from lifelog.service.progress import Progress
from lifelog.service.rekey import renew_keys, spool_of
from lifelog.service.restore import alone_with
from lifelog.settings.schema import load_settings
from lifelog.vault.copies.backup import earlier_of, scheduled_file
from lifelog.vault.repair.donor import Backup
from lifelog.vault.repair.repair import Repaired, repair
from lifelog.vault.storage.rotation import read_keys
from lifelog.vault.vault import Vault, require_vault


def repair_vault(home: Home, access: Access, given: Backup | None, progress: Progress) -> Repaired:
    """Repair the vault. A backup that is given without a secret is tried with the vault's."""
    require_vault(home)
    with alone_with(home):
        keys = read_keys(home)
        secret, key = with_secret(access, lambda typed: (typed, keys.database_key(typed)))
        return _repair(home, key, secret, given, progress)[0]


def repair_in_app(
    host: Host, file: Path | None, secret: str | None, progress: Progress
) -> Repaired:
    """`secret` opens the backups. Recording stops meanwhile."""
    with host.stepping_aside() as aside:
        given = Backup(file, secret) if file else None
        done, aside.key = _repair(host.home, aside.vacate(), secret, given, progress)
    return done


def _repair(
    home: Home, key: bytes, secret: str | None, given: Backup | None, progress: Progress
) -> tuple[Repaired, bytes]:
    keys = read_keys(home)
    backups = [Backup(given.file, given.secret or secret)] if given else []
    if given and not given.file.is_file():
        raise LifelogError(f"There is no file {given.file}.")
    with suppress(LifelogError):  # Settings that do not parse must not prevent a repair.
        if folder := load_settings(home).backup.folder:
            latest = scheduled_file(Path(folder), keys)
            files = filter(Path.exists, (latest, earlier_of(latest)))
            backups += (Backup(file, secret, required=False) for file in files)
    done, key = repair(home, keys, key, backups, progress)
    with closing(Vault(home, key)) as vault:
        if vault.state.erasure_pending.get():
            renew_keys(vault, spool_of(vault))
        return done, vault.db.key
