"""Puts one vault in another's place across any crash, and keeps track of the replaced ones.

The new vault is made in UNFINISHED, which the next start deletes. Renaming that to ARRIVING is
the commit: from then on, the next start finishes the exchange.
"""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from lifelog.crypto.sealing import sync_folder, write_private
from lifelog.dates.times import now
from lifelog.home import Home
from lifelog.vault.storage.rotation import database_files, erase_folder

# These get deleted, and LIFELOG_HOME may hold the owner's files too, so they have no common names.
UNFINISHED = "unfinished-vault"
ARRIVING = "arriving-vault"
REPLACED = "replaced-vaults"
UNPACKED_PART = re.compile(r"media|spool|(keys\.json|settings\.toml|vault-\d+\.duckdb).*")
DESTINATION = "destination"  # Names the present vault's new folder, until it has moved there.


@contextmanager
def workshop(home: Home) -> Iterator[Home]:
    """Give an empty folder in which to make a vault."""
    discard_unfinished(home)
    (inner := replace(home, folder=home.folder / UNFINISHED)).create()
    try:
        yield inner
    finally:
        discard_unfinished(home)


def discard_unfinished(home: Home) -> None:
    """Delete what a killed restore or repair has left, also one of the first release."""
    erase_folder(home.folder / UNFINISHED)
    for folder in filter(Path.is_dir, home.folder.glob("unpacked-????????")):
        if all(UNPACKED_PART.fullmatch(path.name) for path in folder.iterdir()):
            erase_folder(folder)


def replace_vault(home: Home, made: Home) -> Path | None:
    """Make the workshop's vault the home's. Return where the former one is now, if any."""
    former = new_replaced_folder(home) if any(map(Path.exists, _parts(home))) else None
    if former:
        write_private(made.folder / DESTINATION, former.name.encode())
    made.folder.rename(home.folder / ARRIVING)
    sync_folder(home.folder)
    finish_replacing(home)
    return former


def is_being_replaced(home: Home) -> bool:
    return (home.folder / ARRIVING).exists()


def finish_replacing(home: Home) -> None:
    if not is_being_replaced(home):
        return
    arriving = replace(home, folder=home.folder / ARRIVING)
    if (note := arriving.folder / DESTINATION).exists():
        _move(home, home.folder / REPLACED / note.read_text(encoding="utf-8"))
        note.unlink()
        sync_folder(arriving.folder)
    if arriving.settings.exists() and not home.settings.exists():
        arriving.settings.rename(home.settings)
    _move(arriving, home.folder)
    erase_folder(arriving.folder)


def new_replaced_folder(home: Home) -> Path:
    (parent := home.folder / REPLACED).mkdir(mode=0o700, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=f"{now():%Y-%m-%d}-", dir=parent))


def replaced_vaults(home: Home) -> list[Path]:
    """List them, with those that the first release put beside the folder.

    One of those that has been opened as a Lifelog folder since is the owner's own.
    """
    name = re.compile(rf"{re.escape(home.folder.name)}-replaced-\w{{8}}")
    found = [folder for folder in (home.folder / REPLACED).glob("*") if any(folder.glob("*"))]
    with suppress(OSError):
        beside = (replace(home, folder=f) for f in home.folder.parent.iterdir())
        named = (other for other in beside if name.fullmatch(other.folder.name))
        found += (
            other.folder for other in named if other.keys.exists() and not other.lock.exists()
        )
    return sorted(found)


def erase_replaced_vaults(home: Home) -> None:
    for folder in (*replaced_vaults(home), home.folder / REPLACED):
        erase_folder(folder)


def _parts(home: Home) -> list[Path]:
    return [home.indexes, home.media, home.spool, *database_files(home), home.spare_keys, home.keys]


def _move(source: Home, folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in filter(Path.exists, _parts(source)):
        path.rename(folder / path.name)
    sync_folder(folder)
