"""Records' vectors, as the vault stores them."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from lifelog.domain import kinds
from lifelog.domain.ids import RecordId
from lifelog.vault.index.dirty import Changes
from lifelog.vault.records.filter_sql import PICTURED, kind_in
from lifelog.vault.storage.database import ANY_OF, Database, among
from lifelog_models.types import Role, Vectors, unit

# Which records get a vector in each role.
EMBEDDED = {
    Role.TEXT: f"text != '' AND {kind_in(kinds.EMBEDDED)}",
    Role.PICTURES: PICTURED,
}


def pack(vector: Vectors) -> bytes:
    """Convert to int8, scaled to fill the range. A fixed scale would cost recall."""
    scale = 127 / max(float(np.abs(vector).max()), 1e-12)
    return bytes(np.round(vector * scale).astype(np.int8).tobytes())


def unpack(packed: Sequence[bytes]) -> NDArray[np.int8]:
    width = len(packed[0]) if packed else 0
    return np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), width)


class VectorStore:
    def __init__(self, db: Database, changes: Changes) -> None:
        self._db, self._changes = db, changes
        self._missing: dict[tuple[Role, str], list[RecordId]] = {}

    def add(self, role: Role, model: str, ids: Sequence[RecordId], vectors: Vectors) -> None:
        rows = [
            {"record_id": record, "role": role, "model": model, "vector": pack(vector)}
            for record, vector in dict(zip(ids, vectors, strict=True)).items()
        ]
        with self._db.transaction():
            self.remove(ids, [role])
            self._db.insert("vectors", rows)

    def missing(self, role: Role, model: str) -> list[RecordId]:
        """Records without a vector of this model, the newest first."""
        with self._db.lock:
            changed = self._changes.take((role, model))
            earlier = self._missing.pop((role, model), None)
            # Only the first call looks at every record.
            suspects = None if changed is None or earlier is None else [*changed, *earlier]
            found = self._missing[role, model] = self._without(role, model, suspects)
            return found

    def _without(self, role: Role, model: str, suspects: list[RecordId] | None) -> list[RecordId]:
        if suspects == []:
            return []
        test = f"IN {ANY_OF.replace('?', '$3')}" if suspects else "NOT NULL"
        return self._db.column(
            f"""SELECT id FROM records WHERE id {test} AND {EMBEDDED[role]} AND id NOT IN (
                SELECT record_id FROM vectors WHERE role = $1 AND model = $2 AND record_id {test})
            ORDER BY start_at DESC""",
            *(role, model, *([suspects] if suspects else ())),
        )

    def remove(self, ids: Collection[RecordId], roles: Collection[Role] = tuple(EMBEDDED)) -> None:
        listed, *values = among(roles)
        sql = f"DELETE FROM vectors WHERE role IN {listed} AND record_id IN {ANY_OF}"
        with self._db.transaction():
            self._db.run(sql, *values, list(ids))
            self._changes.note(ids, roles)

    def of(self, role: Role, model: str, ids: Collection[RecordId]) -> dict[RecordId, Vectors]:
        """Read a few vectors from the vault, without loading the index."""
        rows = self._db.run(
            f"""SELECT record_id, vector FROM vectors
            WHERE role = ? AND model = ? AND record_id IN {ANY_OF}""",
            *(role, model, list(ids)),
        )
        return dict(zip((row[0] for row in rows), unit(unpack([r[1] for r in rows])), strict=True))
