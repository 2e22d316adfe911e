"""Reads the whole vault, and says what is wrong with it."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress

from lifelog.domain.problems import Problem, Remedy
from lifelog.errors import LifelogError
from lifelog.vault.repair.files import SealedFile, media_files, spool_files, still_kept
from lifelog.vault.repair.references import broken_references
from lifelog.vault.storage import essentials
from lifelog.vault.storage.blocks import DatabaseFile
from lifelog.vault.storage.keys import FORMAT
from lifelog.vault.storage.rotation import unsound_key_files
from lifelog.vault.vault import Vault

FILES_A_STEP = 500


def faults(vault: Vault, progress: Callable[[str], None]) -> list[Problem]:
    found: list[Problem] = []
    with vault.db.copying:
        for check in (_keys, _blocks, _rows, _files, _indexes, _permissions):
            try:
                found.extend(check(vault, progress))
            except LifelogError as error:
                found.append(error.problem)
    return list(dict.fromkeys(found))


def _keys(vault: Vault, _: Callable[[str], None]) -> Iterator[Problem]:
    """Check the key files. Their checksum covers every slot, also those without a secret here."""
    if vault.keys.format < FORMAT:  # In a read-only folder, which has not been brought up to date.
        return
    unsound = unsound_key_files(vault.home, vault.keys)
    if not essentials.is_sound(database := vault.home.folder / vault.keys.database, vault.db.key):
        unsound.append(essentials.file_of(database))
    for path in unsound:
        yield Problem(f"{path} is missing or damaged.", Remedy.REPAIR)


def _blocks(vault: Vault, progress: Callable[[str], None]) -> Iterator[Problem]:
    """Authenticate the file's blocks on the disk, since no query reads all of an index."""
    progress("Reading the database")
    db = vault.db
    # Windows lets nobody else open a file in use. There, the queries have to do.
    with suppress(PermissionError), db.snapshot() as snapshot:
        sql = "SELECT free_blocks FROM pragma_database_size() WHERE database_name = ?"
        file = DatabaseFile(vault.home.folder / vault.keys.database, db.key)
        suspects = list(file.damaged(unused=snapshot.value(sql, db.name)))
        with db.lock:  # A large write may have been under way.
            count = sum(not file.is_whole(block) for block in suspects)
        if count:
            yield Problem(f"Blocks of the database that are damaged: {count}.", Remedy.REPAIR)


def _rows(vault: Vault, _: Callable[[str], None]) -> Iterator[Problem]:
    with vault.db.snapshot() as snapshot:
        for table in snapshot.column("SHOW TABLES"):
            snapshot.run(f"SELECT max(hash(COLUMNS(*))) FROM {table}")
        for fault in broken_references(snapshot):
            yield Problem(fault, Remedy.REPAIR)


def _files(vault: Vault, progress: Callable[[str], None]) -> Iterator[Problem]:
    with vault.db.snapshot() as snapshot:
        media = media_files(vault, snapshot, "lost IS NULL")

    def unsound(files: list[SealedFile]) -> Iterator[SealedFile]:
        for number, file in enumerate(files):
            if not number % FILES_A_STEP:
                vault.db.require_running()
                progress(f"Reading audio and pictures: {len(files) - number} to go")
            if not file.is_whole():
                yield file

    lost = {file.path.name for file in unsound(media)}
    if lost and (lost := still_kept(vault, lost)):
        yield Problem(
            f"Audio or pictures that are missing or damaged: {len(lost)}, such as that of record "
            f"{min(lost)}. Their words are whole.",
            Remedy.REPAIR,
        )
    if clips := sum(file.path.exists() for file in unsound(spool_files(vault))):
        yield Problem(f"Waiting clips that are damaged: {clips}.", Remedy.REPAIR)


def _indexes(vault: Vault, progress: Callable[[str], None]) -> Iterator[Problem]:
    """Check the saved indexes. A damaged segment is discarded, and needs no repair."""
    for segment in vault.segments.listed():
        vault.db.require_running()
        progress("Reading the search indexes")
        vault.segments.verify(segment)
    yield from ()


def _permissions(vault: Vault, _: Callable[[str], None]) -> Iterator[Problem]:
    folder = vault.home.folder
    if os.name == "posix" and folder.stat().st_mode & 0o077:
        yield Problem(f"Other accounts can look into {folder}. Run chmod 700 on it.")
    if vault.home.read_only:
        yield Problem(f"{folder} is read-only, so nothing can be remembered or forgotten.")
