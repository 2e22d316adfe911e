"""Audio and pictures, each in a file of its own under a key of its own."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidTag

from lifelog.crypto.sealing import new_key, seal, unseal, write_private
from lifelog.domain.ids import RecordId
from lifelog.domain.record import Format
from lifelog.errors import LifelogError
from lifelog.vault.storage.database import ANY_OF, RECORD_ID, Database

FILE_NAME = re.compile(rf"{RECORD_ID.pattern}(\.part)?")
FILES_A_STEP = 2000  # Looked up while others wait for the vault.


class Media:
    def __init__(self, db: Database, folder: Path) -> None:
        self._db, self._folder = db, folder

    def add(self, record: RecordId, kind: Format, data: bytes) -> None:
        # The file comes first. If the transaction then fails, its key is lost with it.
        key = new_key()
        write_private(self.path(record), seal(key, data, record))
        self._db.insert(
            "media", [{"record_id": record, "format": kind, "key": key, "bytes": len(data)}]
        )

    def read(self, record: RecordId) -> bytes:
        keys = self._db.column("SELECT key FROM media WHERE record_id = ?", record)
        if not any(keys):
            state = "has expired" if keys else "does not exist"
            raise LifelogError(f"The audio or picture of record {record} {state}.")
        try:
            return unseal(keys[0], self.path(record).read_bytes(), record)
        except (OSError, InvalidTag):
            raise LifelogError(f"The media of record {record} is missing or damaged.") from None

    def readable(self, ids: Iterable[RecordId]) -> dict[RecordId, bytes]:
        """Return the media of these records, except any that is lost or damaged."""
        found = {}
        for record in ids:
            with suppress(LifelogError):
                found[record] = self.read(record)
        return found

    def kept(self) -> list[str]:
        return self._db.column("SELECT record_id FROM media WHERE key NOT NULL")

    def delete_files(self, ids: Iterable[RecordId]) -> None:
        for record in ids:
            _delete(self.path(record))

    def sweep(self) -> None:
        """Delete the files that a crash left without a key."""
        own = (file for file in self._folder.glob("??/*") if FILE_NAME.fullmatch(file.name))
        files = sorted(own, key=lambda file: file.name)
        sql = f"SELECT record_id FROM media WHERE key NOT NULL AND record_id IN {ANY_OF}"
        for start in range(0, len(files), FILES_A_STEP):
            some = files[start : start + FILES_A_STEP]
            with self._db.lock:
                kept = set(self._db.column(sql, [file.name for file in some]))
                for file in some:
                    if file.name not in kept:
                        _delete(file)

    def path(self, record: RecordId) -> Path:
        return self._folder / name_of(record)


def name_of(record: RecordId) -> str:
    return f"{record[-2:]}/{record}"


def _delete(file: Path) -> None:
    with suppress(OSError):  # One that has to stay cannot be read once its key is erased.
        file.unlink()
