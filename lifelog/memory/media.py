"""Audio and pictures, each in a file of its own under a key of its own."""

from pathlib import Path

from cryptography.exceptions import InvalidTag

from lifelog.errors import LifelogError
from lifelog.memory.database import Database
from lifelog.memory.record import Format
from lifelog.sealing import new_key, seal, unseal, write_private


class Media:
    def __init__(self, db: Database, folder: Path) -> None:
        self._db, self._folder = db, folder

    def add(self, record: str, kind: Format, data: bytes) -> None:
        # The file comes first. If the transaction then fails, its key is lost with it.
        key = new_key()
        write_private(self._path(record), seal(key, data, record))
        self._db.insert(
            "media", [{"record_id": record, "format": kind, "key": key, "bytes": len(data)}]
        )

    def read(self, record: str) -> bytes:
        key = self._db.value("SELECT key FROM media WHERE record_id = ?", record)
        if not key:
            raise LifelogError(f"Record {record} has no audio or picture.")
        try:
            return unseal(key, self._path(record).read_bytes(), record)
        except (FileNotFoundError, InvalidTag):
            raise LifelogError(f"The media of record {record} is missing or damaged.") from None

    def sweep(self) -> None:
        """Delete the files that a crash left without a key."""
        with self._db.lock:
            kept = set(self._db.column("SELECT record_id FROM media WHERE key NOT NULL"))
            for file in self._folder.glob("*/*"):
                if file.name not in kept:
                    file.unlink()

    def _path(self, record: str) -> Path:
        return self._folder / record[:2] / record
