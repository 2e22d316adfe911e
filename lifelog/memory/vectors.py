"""Records' vectors: stored in the vault, and searched in a copy that lives in RAM alone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lifelog.memory.database import ANY_OF, Database
from lifelog_models.values import Role, Vectors

# Which records get a vector in each role.
EMBEDDED = {
    Role.TEXT: "text != '' AND kind NOT IN ('message', 'gap')",
    Role.PICTURES: "kind = 'frame' AND id IN (SELECT record_id FROM media WHERE key NOT NULL)",
}


def pack(vector: Vectors) -> bytes:
    """As int8, scaled to fill the range: a fixed scale would cost recall."""
    scale = 127 / max(float(np.abs(vector).max()), 1e-12)
    return bytes(np.round(vector * scale).astype(np.int8).tobytes())


def unpack(packed: Sequence[bytes]) -> NDArray[np.int8]:
    width = len(packed[0]) if packed else 0
    return np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), width)


@dataclass
class _Index:
    ids: list[str]
    rows: bytearray


class VectorStore:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._indexes: dict[tuple[Role, str], _Index] = {}

    def add(self, role: Role, model: str, ids: Sequence[str], vectors: Vectors) -> None:
        packed = dict(zip(ids, map(pack, vectors), strict=True))

        def extend_index() -> None:
            if index := self._indexes.get((role, model)):
                index.ids += packed
                index.rows += b"".join(packed.values())

        rows = [
            {"record_id": i, "role": role, "model": model, "vector": v} for i, v in packed.items()
        ]
        with self._db.transaction():
            self._db.insert("vectors", rows, replace=True)
            self._db.on_commit(extend_index)

    def missing(self, role: Role, model: str) -> list[str]:
        """Records without a vector of this model, the newest first."""
        return self._db.column(
            f"""SELECT id FROM records WHERE {EMBEDDED[role]}
            AND id NOT IN (SELECT record_id FROM vectors WHERE role = ? AND model = ?)
            ORDER BY start_at DESC""",
            *(role, model),
        )

    def outdate(self, ids: Collection[str]) -> None:
        """Derived text is embedded with names in it, so new names void its vectors."""
        dropped = self._db.value(
            f"""DELETE FROM vectors WHERE role = 'text' AND record_id IN {ANY_OF}
            AND record_id IN (SELECT record_id FROM evidence)""",
            list(ids),
        )
        if dropped:
            self._db.on_commit(self._indexes.clear)

    def nearest(
        self, role: Role, model: str, query: Vectors, count: int, among: Collection[str]
    ) -> dict[str, float]:
        """Ids with their cosines, the best first."""
        from usearch.index import search

        with self._db.lock:
            if (role, model) not in self._indexes:
                sql = "SELECT record_id, vector FROM vectors WHERE role = ? AND model = ?"
                stored = self._db.run(sql, role, model)
                blob = bytearray().join(row[1] for row in stored)
                self._indexes[role, model] = _Index([row[0] for row in stored], blob)
            index = self._indexes[role, model]
            chosen = [n for n, record in enumerate(index.ids) if record in among]
            if not chosen:
                return {}
            matrix = np.frombuffer(index.rows, np.int8).reshape(len(index.ids), -1)[chosen]
            count = min(count, len(chosen))
            found = search(matrix, unpack([pack(query)])[0], count, "cos", exact=True)
            pairs = zip(found.keys, found.distances, strict=True)
            return {index.ids[chosen[row]]: 1 - float(distance) for row, distance in pairs}
