"""What a repair or a restore has to know even if the database no longer opens.

That is which records were taken out, and who is excluded. It lies in a sealed file beside the
database, which each rewrite renews, and so each forgetting.
"""

import hmac
import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lifelog.crypto.mending import is_whole, mend
from lifelog.crypto.sealing import seal, unseal, write_private
from lifelog.domain.ids import RecordId
from lifelog.vault.storage.connection import Connection
from lifelog.vault.storage.database import ANY_OF

LABEL = "essentials"
# Not the id itself, which tells when the record was made.
DIGEST = "(md5_number_lower({}) >> 1)::BIGINT"
CHANGED = " changed"
EXCLUDED = """WITH RECURSIVE excluded(id) AS (
        SELECT id FROM entities WHERE standing = 'excluded'
        UNION SELECT if(a = id, b, a) FROM excluded JOIN bonds ON id IN (a, b) AND kind = 'same')
    FROM excluded"""
EXCLUSION_ROWS = {
    "entities": f"id IN ({EXCLUDED})",
    "aliases": f"entity_id IN ({EXCLUDED})",
    "bonds": f"a IN ({EXCLUDED}) AND b IN ({EXCLUDED})",
    "prints": f"record_id IS NULL AND entity_id IN ({EXCLUDED})",
}


def note_removed(db: Connection, ids: Collection[str]) -> None:
    """Note records or entities that are gone, so that no repair takes them from a backup."""
    if ids:
        db.run(
            f"INSERT INTO removed SELECT {DIGEST.format('id')} FROM {ANY_OF} AS t(id)", list(ids)
        )


def note_changed(db: Connection, ids: Collection[str]) -> None:
    """Note records or entities that stay, but from which a forgetting took words or time."""
    note_removed(db, [f"{one}{CHANGED}" for one in ids])


@dataclass(frozen=True)
class Essentials:
    state: dict[str, Any]
    removed: bytes  # The digests, as 64-bit integers with the low byte first.
    exclusions: dict[str, list[dict[str, Any]]]  # Rows by table, as `insert` takes them.

    @classmethod
    def of(cls, db: Connection) -> "Essentials":
        state = {name: json.loads(value) for name, value in db.run("FROM state")}
        (digests,) = db.arrays("SELECT digest FROM removed")
        exclusions = {}
        for table, condition in EXCLUSION_ROWS.items():
            names = db.column(f"DESCRIBE {table}")
            rows = db.run(f"FROM {table} WHERE {condition}")
            exclusions[table] = [dict(zip(names, map(_plain, row), strict=True)) for row in rows]
        return cls(state, digests.astype("<i8").tobytes(), exclusions)

    @classmethod
    def read(cls, database: Path, key: bytes) -> "Essentials | None":
        """Return None if the file is missing, or damaged beyond mending."""
        with suppress(OSError):
            if sealed := mend(_own_key(key), file_of(database).read_bytes(), LABEL):
                text, _, removed = unseal(_own_key(key), sealed, LABEL).partition(b"\n")
                return cls(**json.loads(text), removed=removed)
        return None

    def write(self, database: Path, key: bytes) -> None:
        text = json.dumps({"state": self.state, "exclusions": self.exclusions}).encode()
        write_private(file_of(database), seal(_own_key(key), text + b"\n" + self.removed, LABEL))

    def add_removed(self, db: Connection) -> list[RecordId]:
        """Add the digests that the database lacks, and return its records among those."""
        given = "(SELECT unnest(from_json($1, '[\"BIGINT\"]')) EXCEPT FROM removed)"
        digests = np.frombuffer(self.removed, "<i8").tolist()
        ids = db.column(f"SELECT id FROM records WHERE {DIGEST.format('id')} IN {given}", digests)
        db.run(f"INSERT INTO removed FROM {given}", digests)
        return ids

    def add_exclusions(self, db: Connection) -> None:
        for table, rows in self.exclusions.items():
            db.insert(table, rows, "OR REPLACE")


def file_of(database: Path) -> Path:
    return database.with_name(database.name + ".essentials")


def is_sound(database: Path, key: bytes) -> bool:
    with suppress(OSError):
        return is_whole(_own_key(key), file_of(database).read_bytes(), LABEL)
    return False


def _own_key(database_key: bytes) -> bytes:
    return hmac.digest(database_key, LABEL.encode(), "sha256")


def _plain(value: Any) -> Any:
    return value.hex() if isinstance(value, bytes) else value
