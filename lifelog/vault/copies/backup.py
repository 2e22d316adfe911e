"""A whole vault in one encrypted file.

The file is a line that names the format, the keys as in keys.json, and a sealed stream that holds a
tar archive of the database, the media, the spool and the settings. In format 1 the keys are one
line. In format 2 they stand twice, each time padded to the same length.
"""

import hmac
import io
import os
import re
import shutil
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from cryptography.exceptions import InvalidTag

from lifelog.crypto.sealing import new_key, partial_of, private_file
from lifelog.crypto.stream import SealingWriter, UnsealingReader
from lifelog.errors import Damaged, LifelogError
from lifelog.home import Home
from lifelog.vault.copies.unfinished import unfinished
from lifelog.vault.repair.files import SealedFile, media_files, spool_files, still_kept
from lifelog.vault.repair.salvage import despite_damage
from lifelog.vault.storage.database import remove
from lifelog.vault.storage.keys import KeyFile
from lifelog.vault.storage.rotation import commit_keys
from lifelog.vault.vault import Vault

MAGIC, FORMAT = b"lifelog backup ", b"2\n"
KEYS_BYTES = 4096
MEMBER = re.compile(r"vault-\d+\.duckdb|settings\.toml|(media/\w+|spool)/[\w-][\w.-]*")
FILES_A_STEP = 500
# What concerns this vault's own files, and would mislead a restored one.
LOCAL_STATE = """DELETE FROM state WHERE name IN ('erasure_pending', 'replaced_outdated',
    'scheduled_backup', 'former_backups', 'unfinished', 'incidents', 'segments')"""


@dataclass(frozen=True)
class BackedUp:
    file: str
    opens_with: tuple[str, ...]
    unreadable: dict[str, int]  # How many rows of each table, and how many `files`, it lacks.
    earlier: str | None = None  # Where the backup that it replaced is kept, as it may have those.


def earlier_of(backup: Path) -> Path:
    return backup.with_name(f"{backup.stem}-earlier{backup.suffix}")


def scheduled_file(folder: Path, keys: KeyFile) -> Path:
    return folder / f"memory-{keys.identity}.lifelog"


def write_backup(
    vault: Vault, target: Path, progress: Callable[[str], None], portable: bool = True
) -> BackedUp:
    """Write a backup. Unless it is `portable`, this machine's keyring can open it too."""
    if not target.parent.is_dir():
        raise LifelogError(f"The folder {target.parent} does not exist.")
    with vault.db.copying, unfinished(vault, partial_of(target)):
        _require_replaceable(vault, target)
        keys = vault.keys.portable() if portable else vault.keys
        return despite_damage(vault, partial(_write, vault, keys, target, progress))


def _require_replaceable(vault: Vault, target: Path) -> None:
    if not target.exists():
        return
    try:
        with target.open("rb") as file:
            identity = _read_header(file, target).identity
    except (LifelogError, IsADirectoryError):
        raise LifelogError(
            f"{target} exists and is no Lifelog backup that can be read. Choose another name."
        ) from None
    if identity != vault.keys.identity:
        raise LifelogError(f"{target} is a backup of another vault. Choose another name.")


def _write(
    vault: Vault,
    keys: KeyFile,
    target: Path,
    progress: Callable[[str], None],
    source: Vault,
    lost_rows: dict[str, int],
) -> BackedUp:
    """`source` is the vault itself, or the part of it that can be read."""
    key = new_key()
    forgetting = vault.forgetting
    keys = keys.sealing("vault-1.duckdb", key)  # So that it tells nothing about the file in use.
    done = BackedUp(str(target), tuple(sorted(keys.slots)), dict(lost_rows))

    def step(text: str) -> None:
        vault.db.require_running()
        if vault.forgetting != forgetting:
            raise LifelogError("Something was forgotten meanwhile. Back up again.")
        progress(text)

    def approve(written: Path) -> None:
        nonlocal done
        _verify(written, key, step)
        step("Finishing the backup")
        incomplete = done.unreadable or source.state.tables_with_losses.get()
        if incomplete and target.exists():
            _require_replaceable(vault, earlier := earlier_of(target))
            if not earlier.exists():
                target.rename(earlier)
            done = replace(done, earlier=str(earlier))

    with private_file(target, approve) as file:
        file.write(MAGIC + FORMAT + keys.encode().ljust(KEYS_BYTES) * 2)
        stream = SealingWriter(file, _stream_key(key))
        with tarfile.open(fileobj=stream, mode="w|") as archive:
            if unreadable := _fill(archive, source, key, step):
                done.unreadable["files"] = unreadable
        stream.finish()
    return done


def _fill(archive: tarfile.TarFile, vault: Vault, key: bytes, step: Callable[[str], None]) -> int:
    """Add the vault's parts, and return how many of its files could not be read."""
    with suppress(FileNotFoundError):
        _add(archive, "settings.toml", vault.home.settings.read_bytes())
    # The spool first: a clip that leaves it meanwhile is in the database by then.
    clips = _add_files(archive, vault.home, spool_files(vault), step)
    step("Copying the database")
    copy = vault.db.scratch / "backup.duckdb"
    try:
        with vault.db.snapshot() as snapshot:
            snapshot.copy_to(copy, key)
            snapshot.run(f"{LOCAL_STATE}; CHECKPOINT {snapshot.copy}")
            media = media_files(vault, snapshot)
        archive.add(copy, "vault-1.duckdb")
    finally:
        remove(copy)
    if lost := {file.path.name for file in _add_files(archive, vault.home, media, step)}:
        lost = still_kept(vault, lost)
    return len(lost) + sum(clip.path.exists() for clip in clips)


def _add_files(
    archive: tarfile.TarFile, home: Home, files: list[SealedFile], step: Callable[[str], None]
) -> list[SealedFile]:
    """Return those that could not be read."""
    unreadable = []
    for number, file in enumerate(files):
        if not number % FILES_A_STEP:
            step(f"Copying audio and pictures: {len(files) - number} to go")
        if data := file.mended():
            _add(archive, file.path.relative_to(home.folder).as_posix(), data)
        else:
            unreadable.append(file)
    return unreadable


def _add(archive: tarfile.TarFile, name: str, data: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size = len(data)
    archive.addfile(member, io.BytesIO(data))


def _verify(written: Path, key: bytes, step: Callable[[str], None]) -> None:
    """Read the backup back from the disk, as a restore would."""
    with written.open("rb") as file:
        if hasattr(os, "posix_fadvise"):
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        try:
            _read_header(file, written)
            for number, _ in enumerate(_members(UnsealingReader(file, _stream_key(key)))):
                if not number % FILES_A_STEP:
                    step("Verifying the backup")
        except (Damaged, InvalidTag, tarfile.TarError):
            raise LifelogError(
                f"The new backup did not read back as it was written, so {written.parent} keeps "
                "what it had. Its disk may be failing."
            ) from None


def unpack_backup(source: Path, secret: str | None, home: Home) -> tuple[KeyFile, bytes]:
    """Unpack into an empty home. Return the backup's keys, and the key of its database."""
    with _opened(source) as (file, keys):
        key = keys.database_key(secret)
        for name, content in _members(UnsealingReader(file, _stream_key(key), mending=True)):
            with private_file(home.folder / name) as unpacked:
                shutil.copyfileobj(content, unpacked)
    commit_keys(home, keys.portable().sealing(keys.database, key))
    return keys, key


@contextmanager
def _opened(source: Path) -> Iterator[tuple[IO[bytes], KeyFile]]:
    with source.open("rb") as file:
        try:
            yield file, _read_header(file, source)
        except (Damaged, InvalidTag, tarfile.TarError):
            raise LifelogError(f"{source} is damaged or cut short. Use another copy.") from None


def _read_header(file: IO[bytes], path: Path) -> KeyFile:
    first = file.read(len(MAGIC + FORMAT))
    # Whole keys of format 2 prove the format, also where the first line is damaged.
    for text in (file.read(KEYS_BYTES), file.read(KEYS_BYTES)):
        with suppress(Damaged):
            return KeyFile.parse(text, path)
    if not first.startswith(MAGIC):
        raise LifelogError(f"{path} is no Lifelog backup.")
    if first not in (MAGIC + b"1\n", MAGIC + FORMAT):
        raise LifelogError(f"A newer Lifelog wrote {path}. Update Lifelog.")
    file.seek(len(first))
    return KeyFile.parse(file.readline(KEYS_BYTES), path)


def _members(stream: UnsealingReader) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            content = archive.extractfile(member) if member.isfile() else None
            if not content or not MEMBER.fullmatch(member.name):
                raise tarfile.TarError
            yield member.name, content
    stream.read()  # To its last chunk, which proves that nothing is missing.


def _stream_key(database_key: bytes) -> bytes:
    return hmac.digest(database_key, b"backup", "sha256")
