"""Stores face and voice prints, and picks each entity's exemplars."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from lifelog.domain.ids import EntityId, RecordId, new_id
from lifelog.vault.index.vectors import pack, unpack
from lifelog.vault.storage.database import ANY_OF, Database, among
from lifelog_models.types import Role, Vectors, unit

EXEMPLARS = 24  # For each entity and role.
CANDIDATES = 500  # The most prints of an entity that are weighed at once.


@dataclass(frozen=True)
class Print:
    id: str
    entity: EntityId
    vector: Vectors
    quality: float
    record: RecordId


@dataclass(frozen=True)
class Likeness:
    """The weighted sum of several prints."""

    total: Vectors  # Their sum, weighted by quality.
    count: int
    weight: float  # The sum of their qualities.

    @property
    def mean(self) -> Vectors:
        return unit(self.total)

    def __add__(self, other: "Likeness") -> "Likeness":
        total = self.total + other.total
        return Likeness(total, self.count + other.count, self.weight + other.weight)


def likeness_of(prints: Sequence[tuple[Vectors, float]]) -> Likeness:
    """Sum up prints, each given with its quality."""
    total = np.sum([vector * quality for vector, quality in prints], axis=0)
    return Likeness(total, len(prints), sum(quality for _, quality in prints))


class Prints:
    """Every query names a model, so that prints of two models never meet."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self,
        entity: EntityId,
        role: Role,
        model: str,
        vector: Vectors,
        quality: float,
        record: RecordId | None,
        now: datetime,
    ) -> None:
        row = {
            "id": new_id(),
            "entity_id": entity,
            "role": role,
            "model": model,
            "vector": pack(vector),
        }
        more = {
            "quality": max(quality, 0.01),
            "exemplar": True,
            "record_id": record,
            "added_at": now,
        }
        self._db.insert("prints", [row | more])
        rivals = self._read("exemplar AND entity_id = ?", role, model, entity)
        self._mark(
            {rival.id for rival in rivals}.difference(_good_and_varied(rivals)), exemplar=False
        )

    def likenesses(self, role: Role, model: str) -> dict[EntityId, Likeness]:
        """Return each entity's likeness, by its exemplars."""
        return _by_entity(self._read("exemplar", role, model))

    def likenesses_in(
        self, records: Collection[RecordId], role: Role, model: str
    ) -> dict[EntityId, Likeness]:
        """Return each entity's likeness, by its prints from these records."""
        return _by_entity(self._read(f"record_id IN {ANY_OF}", role, model, list(records)))

    def of(self, entity: EntityId, role: Role, model: str) -> list[Print]:
        """Return the entity's prints, exemplars or not, the best first."""
        return self._read("entity_id = ?", role, model, entity, limit=CANDIDATES)

    def grown_since(self, when: datetime | None) -> list[EntityId]:
        return self._db.column(
            "SELECT DISTINCT entity_id FROM prints WHERE added_at >= ?", when or 0
        )

    def models_of(self, entities: Collection[EntityId]) -> list[tuple[Role, str]]:
        sql = f"SELECT DISTINCT role, model FROM prints WHERE entity_id IN {ANY_OF}"
        return [(Role(role), model) for role, model in self._db.run(sql, list(entities))]

    def outdated(self, role: Role, model: str) -> list[tuple[str, RecordId]]:
        """Return the id and record of each print of another model whose media is still there."""
        sql = "SELECT id, record_id FROM prints WHERE role = ? AND model != ?"
        old = self._db.run(sql, role, model)
        sql = f"SELECT record_id FROM media WHERE key NOT NULL AND record_id IN {ANY_OF}"
        kept = set(self._db.column(sql, [record for _, record in old]) if old else ())
        return [(found, record) for found, record in old if record in kept]

    def replace(self, old: str, model: str, vector: Vectors | None) -> None:
        """Replace a print's vector or, if the new model found no face, delete the print."""
        if vector is None:
            self._db.run("DELETE FROM prints WHERE id = ?", old)
        else:
            self._db.run(
                "UPDATE prints SET model = ?, vector = ? WHERE id = ?", model, pack(vector), old
            )

    def move(self, record: RecordId, entity: EntityId) -> None:
        """Give a record's prints to an entity. Then call `choose_again` for both entities."""
        self._db.run("UPDATE prints SET entity_id = ? WHERE record_id = ?", entity, record)

    def choose_again(self, entities: Collection[EntityId]) -> None:
        for entity in entities:
            sql = "UPDATE prints SET exemplar = false WHERE exemplar AND entity_id = ?"
            self._db.run(sql, entity)
            for role, model in self.models_of([entity]):
                self._mark(_good_and_varied(self.of(entity, role, model)), exemplar=True)

    def exemplified_by(self, records: Collection[RecordId]) -> list[EntityId]:
        """Return the entities that have an exemplar from one of these records."""
        sql = f"SELECT DISTINCT entity_id FROM prints WHERE exemplar AND record_id IN {ANY_OF}"
        return self._db.column(sql, list(records))

    def delete(self, entities: Collection[EntityId]) -> None:
        self._db.run(f"DELETE FROM prints WHERE entity_id IN {ANY_OF}", list(entities))

    def _read(
        self, condition: str, role: Role, model: str, *parameters: object, limit: int | None = None
    ) -> list[Print]:
        rows = self._db.run(
            f"""SELECT id, entity_id, vector, quality, record_id FROM prints
            WHERE role = ? AND model = ? AND {condition} ORDER BY quality DESC, id LIMIT ?""",
            *(role, model, *parameters, limit),
        )
        vectors = unit(unpack([row[2] for row in rows]))
        return [
            Print(row[0], row[1], vector, *row[3:])
            for row, vector in zip(rows, vectors, strict=True)
        ]

    def _mark(self, ids: Collection[str], exemplar: bool) -> None:
        if ids:
            listed, *values = among(ids)
            self._db.run(f"UPDATE prints SET exemplar = ? WHERE id IN {listed}", exemplar, *values)


def _by_entity(prints: Sequence[Print]) -> dict[EntityId, Likeness]:
    own = defaultdict(list)
    for found in prints:
        own[found.entity].append((found.vector, found.quality))
    return {entity: likeness_of(theirs) for entity, theirs in own.items()}


def _good_and_varied(prints: Sequence[Print]) -> list[str]:
    """Pick exemplars one by one, by quality times distance from those already picked."""
    vectors, qualities = np.array([p.vector for p in prints]), np.array([p.quality for p in prints])
    distances = np.full(len(prints), 2.0)
    chosen = []
    for _ in range(min(EXEMPLARS, len(prints))):
        best = int((qualities * distances).argmax())
        chosen.append(prints[best].id)
        distances = np.minimum(distances, np.maximum(0, 1 - vectors @ vectors[best]))
        distances[best] = -1
    return chosen
