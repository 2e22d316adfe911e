"""The owner's changes, each stored with the steps that undo it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lifelog.errors import LifelogError
from lifelog.memory.database import Database
from lifelog.memory.directory import Bond, Tie
from lifelog.memory.people import People
from lifelog.memory.prints import Prints
from lifelog.memory.record import new_id
from lifelog.memory.suggestions import Suggestions


class Edit:
    """Each step notes its own opposite. Steps are stored by name, so the names are a format."""

    def __init__(self, people: People, prints: Prints, suggestions: Suggestions) -> None:
        self._people, self._prints, self._suggestions = people, prints, suggestions
        self.opposites: list[tuple[Any, ...]] = []
        self.reprinted: set[str] = set()

    def mark(self, entity: str, name: str | None, standing: str | None) -> None:
        was = self._people.directory.entities[entity]
        self.opposites.append(("mark", entity, was.name, was.standing))
        self._people.set_marks(entity, name, standing)

    def alias(self, entity: str, alias: str, present: bool) -> None:
        was = alias in self._people.directory.entities[entity].aliases
        self.opposites.append(("alias", entity, alias, was))
        self._people.set_alias(entity, alias, present)

    def bond(self, a: str, b: str, kind: str, present: bool) -> None:
        bond = Bond(a, b, Tie(kind))
        self.opposites.append(("bond", a, b, kind, bond in self._people.directory.bonds))
        self._people.set_bond(bond, present)

    def move(self, record: str, entity: str) -> None:
        was = self._people.entities_of([record])[record]
        self.opposites.append(("move", record, was))
        self._people.attribute(record, entity)
        self._prints.move(record, entity)
        self.reprinted |= {was, entity}

    def dismiss(self, suggestion: str, dismissed: bool) -> None:
        self.opposites.append(("dismiss", suggestion, not dismissed))
        self._suggestions.set_dismissed(suggestion, dismissed)


class Edits:
    def __init__(
        self, db: Database, people: People, prints: Prints, suggestions: Suggestions
    ) -> None:
        self._db, self._people, self._prints, self._suggestions = db, people, prints, suggestions
        self._reprinted: set[str] = set()

    def take_reprinted(self) -> set[str]:
        """The entities that have gained or lost prints through edits since the last call."""
        with self._db.lock:
            taken, self._reprinted = self._reprinted, set()
        return taken

    @contextmanager
    def making(self, action: str) -> Iterator[Edit]:
        with self._applying() as edit:
            yield edit
            touches = {
                part for step in edit.opposites for part in step[1:3] if isinstance(part, str)
            }
            # Undo goes by this time, which must not run backwards with the clock.
            latest = self._db.value("SELECT coalesce(max(added_at), 0) FROM edits")
            row = {"id": new_id(), "action": action, "touches": sorted(touches)}
            more = {
                "undo": json.dumps(edit.opposites),
                "added_at": max(time.time_ns() // 1000, latest + 1),
            }
            self._db.insert("edits", [row | more])

    def undo(self) -> str:
        """Take back the latest change, and return what kind it was."""
        with self._applying() as edit:
            latest = self._db.run(
                "SELECT id, action, undo FROM edits ORDER BY added_at DESC LIMIT 1"
            )
            if not latest:
                raise LifelogError("There is nothing to undo.")
            stored, action, opposites = latest[0]
            for step, *arguments in reversed(json.loads(opposites)):
                getattr(edit, step)(*arguments)
            self._db.run("DELETE FROM edits WHERE id = ?", stored)
            return str(action)

    @contextmanager
    def _applying(self) -> Iterator[Edit]:
        with self._people.changing():
            yield (edit := Edit(self._people, self._prints, self._suggestions))
            self._prints.choose_again(edit.reprinted)
            self._reprinted |= edit.reprinted
