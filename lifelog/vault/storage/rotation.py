"""How one database file takes over from another, safely across a crash at any step.

Writing keys.json, which names the new file, is the commit. What follows, writing the spare key file
and deleting the other databases, is finished by the next opening if need be.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from lifelog.crypto.sealing import write_private
from lifelog.domain.problems import Remedy
from lifelog.errors import Damaged
from lifelog.home import Home
from lifelog.vault.storage.keys import RESTORE, KeyFile

DATABASE_FILE = re.compile(
    r"vault-\d+\.duckdb(\.new|\.out)?(\.wal|\.wal\.damaged|\.spill|\.essentials(\.part)?)?"
)


def staged_database(home: Home, keys: KeyFile) -> Path:
    """Return where a new vault's database lies until it has keys: until then there is no vault."""
    return home.folder / f"{keys.database}.new"


def read_keys(home: Home) -> KeyFile:
    """Read keys.json, or the spare where that is damaged, missing or out of date."""
    whole = []
    for path in (home.keys, home.spare_keys):
        with suppress(OSError, Damaged):
            whole.append(KeyFile.read(path))
    if not whole:
        fault = "damaged" if home.keys.exists() else "missing"
        raise Damaged(f"{home.keys} is {fault}, and so is its spare. {RESTORE}")
    # The first format has no checksum, so it only counts where there is nothing better.
    return max(whole, key=lambda keys: (keys.format, (home.folder / keys.database).exists()))


def unsound_key_files(home: Home, keys: KeyFile) -> list[Path]:
    """Return the key files that do not hold exactly these keys."""
    unsound = [home.keys, home.spare_keys]
    for path in tuple(unsound):
        with suppress(OSError, Damaged):
            if KeyFile.read(path) == keys:
                unsound.remove(path)
    return unsound


def rewrite_key_file(path: Path, keys: KeyFile) -> None:
    with _erasing(path):
        write_private(path, keys.encode())


def commit_keys(home: Home, keys: KeyFile) -> None:
    # The spare goes first, so that no crash leaves one that leads to the former key.
    with _erasing(home.spare_keys):
        home.spare_keys.unlink(missing_ok=True)
    try:
        rewrite_key_file(home.keys, keys)
    finally:
        with suppress(OSError, Damaged):
            rewrite_key_file(home.spare_keys, KeyFile.read(home.keys))
    settled_database(home, keys)


@contextmanager
def _erasing(path: Path) -> Iterator[None]:
    """Overwrite the file's bytes once the block has replaced or deleted it."""
    with ExitStack() as stack:
        old = None
        if os.name == "posix":  # Windows cannot replace a file that is open.
            with suppress(OSError):
                old = stack.enter_context(path.open("r+b"))
        yield
        # A hard link to it is someone's copy, and is theirs to keep.
        if old and not os.fstat(old.fileno()).st_nlink:
            old.write(bytes(os.fstat(old.fileno()).st_size))
            old.flush()
            os.fsync(old.fileno())


def erase_folder(folder: Path) -> None:
    """Delete a copy of a vault, and overwrite its keys. They go last, as they mark it as one."""
    key_files = list(folder.glob("keys*.json*"))
    for path in folder.glob("*"):
        if path.is_dir() and not path.is_symlink():
            erase_folder(path)
        elif path not in key_files:
            path.unlink()
    for path in key_files:
        with _erasing(path):
            path.unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        folder.rmdir()


def settled_database(home: Home, keys: KeyFile) -> Path:
    path = home.folder / keys.database
    if not path.exists():
        if not staged_database(home, keys).exists():
            raise Damaged(
                f"{path} is missing. Put a copy of it in its place, if you have one.", Remedy.REPAIR
            )
        staged_database(home, keys).rename(path)
    return path


def database_files(home: Home) -> list[Path]:
    return sorted(p for p in home.folder.glob("vault-*") if DATABASE_FILE.fullmatch(p.name))


def remove_other_databases(home: Home, keys: KeyFile) -> None:
    """Call it only once the named one has opened."""
    own = {f"{keys.database}{ending}" for ending in ("", ".wal", ".essentials")}
    for path in database_files(home):
        if path.name not in own:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
