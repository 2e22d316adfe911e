"""Opens a vault's files: also after a crash, with a damaged key file, or in a read-only folder."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lifelog.errors import Damaged, LifelogError, NoVault
from lifelog.home import Home
from lifelog.vault.copies.replacing import finish_replacing, is_being_replaced
from lifelog.vault.storage import essentials, migrations
from lifelog.vault.storage.blocks import log_of
from lifelog.vault.storage.database import Database, remove
from lifelog.vault.storage.keys import FORMAT, KeyFile
from lifelog.vault.storage.rotation import (
    commit_keys,
    read_keys,
    remove_other_databases,
    rewrite_key_file,
    settled_database,
    unsound_key_files,
)

# A passphrase or a recovery key; None for the keyring; or the database's key itself.
Secret = str | bytes | None
KEYS_MENDED = "A damaged key file was written anew from the other one."


@dataclass(frozen=True)
class Opened:
    keys: KeyFile
    db: Database


def vault_exists(home: Home) -> bool:
    there = home.keys.exists() or home.spare_keys.exists() or is_being_replaced(home)
    return there or any(home.folder.glob("vault-*.duckdb"))


def require_vault(home: Home) -> None:
    if not vault_exists(home):
        raise NoVault(f"Nothing is remembered in {home.folder} yet. Record or import first.")


def database_key(keys: KeyFile, secret: Secret) -> bytes:
    return secret if isinstance(secret, bytes) else keys.database_key(secret)


def open_files(home: Home, secret: Secret) -> Opened:
    require_vault(home)
    finish_replacing(home)
    keys = read_keys(home)
    key, path = database_key(keys, secret), settled_database(home, keys)
    if home.read_only:
        return Opened(keys, _open_read_only(path, key))
    shutil.rmtree(scratch := home.folder / "lifelog-scratch", ignore_errors=True)
    scratch.mkdir(mode=0o700, exist_ok=True)
    db = Database(path, key, migrations.scripts(), scratch)
    remove_other_databases(home, keys)
    with suppress(OSError, Damaged):  # A full disk or a bad block must not keep the vault shut.
        keys = _complete(home, keys, db)
    return Opened(keys, db)


def _complete(home: Home, keys: KeyFile, db: Database) -> KeyFile:
    """Write the files beside the database that a crash, damage or the first format left out."""
    if keys.format < FORMAT:
        commit_keys(home, keys := keys.sealing(keys.database, db.key))
    for path in unsound_key_files(home, keys):
        if path.exists():
            db.incidents.add(KEYS_MENDED)
        rewrite_key_file(path, keys)
    if not essentials.file_of(db.path).exists():
        essentials.Essentials.of(db).write(db.path, db.key)
    return keys


def _open_read_only(path: Path, key: bytes) -> Database:
    """Open the file as it is, or else a copy of it that can be mended and migrated."""
    scratch = Path(tempfile.mkdtemp(prefix="lifelog-"))
    scripts = migrations.scripts()
    if not log_of(path).exists():
        with suppress(LifelogError):
            return Database(path, key, scripts, scratch, read_only=True)
    copy = scratch / path.name
    try:
        for file in filter(Path.exists, (path, log_of(path))):
            shutil.copyfile(file, scratch / file.name)
        Database(copy, key, scripts).close()
        return Database(copy, key, scripts, read_only=True)
    finally:
        with suppress(OSError):  # Except on Windows, an open file can do without its name.
            remove(copy)
