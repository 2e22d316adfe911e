"""People, their names and their prints."""

import re
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from lifelog.errors import LifelogError
from lifelog.memory.database import Database
from lifelog.memory.record import new_id
from lifelog.memory.vectors import pack, unpack
from lifelog_models.values import Role, Vectors, unit

MAX_NAME = 200
REFERENCE = re.compile(r"@\[(\w+)\]")


def reference(person: str) -> str:
    """How derived text refers to a person, so that naming them rewrites nothing."""
    return f"@[{person}]"


@dataclass(frozen=True)
class Person:
    id: str
    name: str | None
    label: str  # The name, or "Person 3".
    faces: int
    voices: int


@dataclass(frozen=True)
class Gallery:
    """One model's prints, a row each."""

    people: list[str]
    prints: Vectors


class People:
    def __init__(self, db: Database, renamed: Callable[[str], None]) -> None:
        self._db, self._renamed = db, renamed
        self._labels: dict[str, str] = {}

    def all(self) -> list[Person]:
        rows = self._db.run(
            """SELECT e.id, name, coalesce(name, 'Person ' || number),
                count(*) FILTER (role = 'faces'), count(*) FILTER (role = 'voices')
            FROM entities e LEFT JOIN prints ON entity_id = e.id
            WHERE kind = 'person' AND merged_into IS NULL
            GROUP BY e.id, name, number ORDER BY number"""
        )
        return [Person(*row) for row in rows]

    def find(self, wanted: str) -> Person:
        """By id, or by the label that the owner sees."""
        found = [p for p in self.all() if _folded(wanted) in (p.id, _folded(p.label))]
        if len(found) != 1:
            count = "Several people are" if found else "Nobody is"
            raise LifelogError(f"{count} known as “{wanted}”. `lifelog people` lists the ids.")
        return found[0]

    def add(self, name: str | None = None) -> str:
        person = "p" + secrets.token_hex(4)
        self._db.run(
            """INSERT INTO entities
            SELECT ?, 'person', coalesce(max(number), 0) + 1, ?, ?, NULL, ? FROM entities""",
            *(person, name, "known" if name else "provisional", time.time_ns() // 1000),
        )
        return person

    def named(self, name: str) -> str:
        """The person of that name, who is added if there is none."""
        name = " ".join(name.split())
        known = (p.id for p in self.all() if p.name and _folded(p.name) == _folded(name))
        return next(known, None) or self.add(name)

    def rename(self, person: str, name: str) -> None:
        name = " ".join(name.split())
        if not 0 < len(name) <= MAX_NAME:
            raise LifelogError(f"A name has 1 to {MAX_NAME} characters.")
        with self._db.transaction():
            self._db.run(
                "UPDATE entities SET name = ?, standing = 'known' WHERE id = ?", name, person
            )
            self._renamed(person)
            self._db.on_commit(self._labels.clear)

    def label(self, person: str) -> str:
        with self._db.lock:
            if person not in self._labels:
                self._labels.update((known.id, known.label) for known in self.all())
            return self._labels.get(person, reference(person))

    def render(self, text: str) -> str:
        return REFERENCE.sub(lambda found: self.label(found[1]), text)

    def gallery(self, role: Role, model: str) -> Gallery:
        sql = "SELECT entity_id, vector FROM prints WHERE role = ? AND model = ?"
        rows = self._db.run(sql, role, model)
        return Gallery([row[0] for row in rows], unit(unpack([row[1] for row in rows])))

    def add_print(
        self, person: str, role: Role, model: str, vector: Vectors, quality: float, record: str
    ) -> None:
        row = {
            "id": new_id(),
            "entity_id": person,
            "role": role,
            "model": model,
            "vector": pack(vector),
            "quality": quality,
            "record_id": record,
            "added_at": time.time_ns() // 1000,
        }
        self._db.insert("prints", [row])

    def keep_best_prints(self, person: str, role: Role, model: str, count: int) -> None:
        self._db.run(
            """DELETE FROM prints WHERE id IN (
                SELECT id FROM prints WHERE entity_id = ? AND role = ? AND model = ?
                ORDER BY quality DESC, added_at DESC OFFSET ?)""",
            *(person, role, model, count),
        )


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())
