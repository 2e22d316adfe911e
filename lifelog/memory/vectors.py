"""Records' vectors: stored in the vault, and searched in a copy that lives in RAM alone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lifelog.memory.database import ANY_OF, Database
from lifelog_models.values import Role, Vectors, unit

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
    places: dict[str, int]  # A record's row. A row that none has is dead until the next start.
    rows: bytearray


class VectorStore:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._indexes: dict[tuple[Role, str], _Index] = {}

    def add(self, role: Role, model: str, ids: Sequence[str], vectors: Vectors) -> None:
        packed = dict(zip(ids, map(pack, vectors), strict=True))

        def extend_index() -> None:
            if index := self._indexes.get((role, model)):
                for record, vector in packed.items():
                    index.places[record] = len(index.rows) // len(vector)
                    index.rows += vector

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

    def remove(self, ids: Collection[str], roles: Collection[Role] = tuple(EMBEDDED)) -> None:
        def shrink_indexes() -> None:
            for (role, _), index in self._indexes.items():
                for record in ids if role in roles else ():
                    index.places.pop(record, None)

        with self._db.transaction():
            sql = f"DELETE FROM vectors WHERE role IN {ANY_OF} AND record_id IN {ANY_OF}"
            self._db.run(sql, roles, list(ids))
            self._db.on_commit(shrink_indexes)

    def of(self, role: Role, model: str, ids: Collection[str]) -> dict[str, Vectors]:
        """From the vault, so that a few vectors do not cost the whole index."""
        rows = self._db.run(
            f"""SELECT record_id, vector FROM vectors
            WHERE role = ? AND model = ? AND record_id IN {ANY_OF}""",
            *(role, model, list(ids)),
        )
        return dict(zip((row[0] for row in rows), unit(unpack([r[1] for r in rows])), strict=True))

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
                places = {row[0]: n for n, row in enumerate(stored)}
                self._indexes[role, model] = _Index(places, blob)
            index = self._indexes[role, model]
            ids = [record for record in index.places if record in among]
            if not ids:
                return {}
            rows = [index.places[record] for record in ids]
            matrix = np.frombuffer(index.rows, np.int8).reshape(-1, len(query))[rows]
        found = search(matrix, unpack([pack(query)])[0], min(count, len(ids)), "cos", exact=True)
        pairs = zip(found.keys, found.distances, strict=True)
        return {ids[row]: 1 - float(distance) for row, distance in pairs}
