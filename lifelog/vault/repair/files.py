"""The vault's sealed files beside the database: the media and the spool."""

from dataclasses import dataclass
from pathlib import Path

from lifelog.crypto.mending import is_whole, mend
from lifelog.vault.storage.connection import Connection
from lifelog.vault.storage.media import name_of
from lifelog.vault.vault import Vault


@dataclass(frozen=True, slots=True)
class SealedFile:
    folder: Path
    name: str  # Within the folder.
    keys: tuple[bytes, ...]  # It is sealed under one of these.

    @property
    def path(self) -> Path:
        return self.folder / self.name

    def is_whole(self) -> bool:
        data = self._read()
        return any(is_whole(key, data, self.path.stem) for key in self.keys)

    def mended(self) -> bytes | None:
        """Return the file's bytes with flipped bits corrected, or None if it is lost."""
        data = self._read()
        return next(filter(None, (mend(key, data, self.path.stem) for key in self.keys)), None)

    def _read(self) -> bytes:
        try:
            return self.path.read_bytes()
        except OSError:
            return b""


def media_files(vault: Vault, db: Connection, condition: str = "true") -> list[SealedFile]:
    rows = db.run(f"SELECT record_id, key FROM media WHERE key NOT NULL AND {condition}")
    folder = vault.home.media
    return [SealedFile(folder, name_of(record), (key,)) for record, key in rows]


def still_kept(vault: Vault, records: set[str]) -> set[str]:
    """Return these less the ones whose media was forgotten or has expired a moment ago."""
    with vault.db.snapshot() as now:
        return records.intersection(now.column("SELECT record_id FROM media WHERE key NOT NULL"))


def spool_files(vault: Vault) -> list[SealedFile]:
    folder = vault.home.spool
    keys = tuple(map(bytes.fromhex, vault.state.spool_keys.get()))
    names = sorted(file.name for file in folder.glob("*") if file.suffix in (".clip", ".piece"))
    return [SealedFile(folder, name, keys) for name in names]
