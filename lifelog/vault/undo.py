"""The owner's changes, each stored with the steps that undo it."""

import json
import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from lifelog.domain.ids import EntityId, RecordId, new_id
from lifelog.domain.kinds import STATED
from lifelog.domain.people import Bond, Tie
from lifelog.domain.record import Filter, Kind, Status
from lifelog.errors import LifelogError
from lifelog.vault.feedback import Feedback, Signal
from lifelog.vault.forget.removal import Removal
from lifelog.vault.people.listings import Listings
from lifelog.vault.people.prints import Prints
from lifelog.vault.people.store import People
from lifelog.vault.people.suggestions import Suggestions
from lifelog.vault.records.reminders import ReminderStore
from lifelog.vault.records.store import Records
from lifelog.vault.records.versions import Amendment, Versions
from lifelog.vault.storage.database import Database, micros

HOLDS: Amendment = {
    "status": Status.CURRENT,
    "replaced_by": None,
    "held_until": None,
    "outcome": None,
}
REMEMBER = "remember"
FORGET = "forget"  # Stands in the history only to stop an undo from passing over it unawares.
ID = re.compile(r"\b(?:[0-9a-f]{16}|p?[0-9a-f]{10})\b")


@dataclass(frozen=True)
class Stores:
    """The parts of the vault that an edit can change."""

    people: People
    prints: Prints
    suggestions: Suggestions
    records: Records
    versions: Versions
    removal: Removal
    feedback: Feedback
    reminders: ReminderStore
    listings: Listings


class Edit:
    """Each step notes its own opposite. Steps are stored by name, so the names are a format."""

    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._people = stores.people
        self.id = new_id()
        self.opposites: list[tuple[Any, ...]] = []
        self.reprinted: set[EntityId] = set()

    def mark(self, entity: EntityId, name: str | None, standing: str | None) -> None:
        was = self._people.directory.entities[entity]
        self.opposites.append(("mark", entity, was.name, was.standing))
        self._people.set_marks(entity, name, standing)

    def alias(self, entity: EntityId, alias: str, present: bool) -> None:
        was = alias in self._people.directory.entities[entity].aliases
        self.opposites.append(("alias", entity, alias, was))
        self._people.set_alias(entity, alias, present)

    def bond(self, a: EntityId, b: EntityId, kind: str, present: bool) -> None:
        bond = Bond(a, b, Tie(kind))
        self.opposites.append(("bond", a, b, kind, bond in self._people.directory.bonds))
        self._people.set_bond(bond, present)

    def move(self, record: RecordId, entity: EntityId) -> None:
        was = self._people.entities_of([record])[record]
        self.opposites.append(("move", record, was))
        self._people.attribute(record, entity)
        self._stores.prints.move(record, entity)
        self.reprinted |= {was, entity}

    def dismiss(self, suggestion: str, dismissed: bool) -> None:
        self.opposites.append(("dismiss", suggestion, not dismissed))
        self._stores.suggestions.set_dismissed(suggestion, dismissed)

    def amend(self, record: RecordId, values: Amendment) -> None:
        was = self._stores.versions.amend(record, values)
        self.opposites += [("amend", record, was)] if was else []
        if "text" in was and self._stores.records.one(record).kind in STATED:
            self._stores.removal.unsettle(record)

    def remind(self, fact: RecordId, accepted: bool, snoozed_until: datetime | int | None) -> None:
        was = self._stores.reminders.choices()[fact]
        until = was.snoozed_until and micros(was.snoozed_until)
        self.opposites.append(("remind", fact, was.accepted, until))
        self._stores.reminders.choose(fact, accepted, snoozed_until)

    def list_as(self, entity: EntityId, hidden: bool, portrait: RecordId | None) -> None:
        self.opposites.append(("list_as", entity, *self._stores.listings.of(entity)))
        self._stores.listings.set(entity, hidden, portrait)

    def cite(self, fact: RecordId, evidence: RecordId, present: bool) -> None:
        if self._stores.versions.cite(fact, evidence, present):
            self.opposites.append(("cite", fact, evidence, not present))

    def release(self, fact: RecordId, but: Collection[RecordId]) -> None:
        """Make the facts that this one replaced current again, and return their evidence."""
        for other in self._stores.records.find(Filter((Kind.FACT,), replaced_by=(fact,))):
            if other.id not in but:
                for evidence in other.evidence if other.outcome else ():
                    self.cite(fact, evidence, present=False)
                self.amend(other.id, HOLDS)

    def reworded(self, fact: RecordId) -> None:
        """Make an undo also release the facts that upkeep supersedes by the new wording."""
        overruled = self._stores.records.ids(Filter((Kind.FACT,), replaced_by=(fact,)))
        self.opposites.append(("release", fact, overruled))

    def added(self, fact: RecordId) -> None:
        self.opposites.append(("retract", fact))

    def retract(self, fact: RecordId) -> None:
        """Remove a stated fact. Only an undo does this, so it has no opposite."""
        self._stores.removal.retract(fact)

    def signal(
        self, signal: Signal, record: RecordId, value: float, query: str | None = None
    ) -> None:
        self._stores.feedback.add(mark := new_id(), signal, record, value, query)
        self.opposites.append(("unsignal", mark))

    def unsignal(self, mark: str) -> None:
        """Remove a feedback signal. Only an undo does this, so it has no opposite."""
        self._stores.feedback.remove(mark)


class Edits:
    def __init__(self, db: Database, stores: Stores) -> None:
        self._db, self._stores = db, stores
        self._reprinted: set[EntityId] = set()

    def take_reprinted(self) -> set[EntityId]:
        """Return the entities that have gained or lost prints through edits since the last call."""
        with self._db.lock:
            taken = self._reprinted
            self._reprinted = set()
        return taken

    @contextmanager
    def making(self, action: str) -> Iterator[Edit]:
        with self.applying() as edit:
            yield edit
            undo = json.dumps(edit.opposites, default=micros, ensure_ascii=False)
            # Undo goes by this time, which must not run backwards with the clock.
            latest = self._db.value("SELECT coalesce(max(added_at), 0) FROM edits")
            row = {"id": edit.id, "action": action, "touches": sorted({*ID.findall(undo)})}
            more = {"undo": undo, "added_at": max(time.time_ns() // 1000, latest + 1)}
            self._db.insert("edits", [row | more])

    def undo(self, wanted: str | None = None) -> str:
        """Take back the latest change, or one that chat made. Returns what kind it was."""
        with self.applying() as edit:
            latest = self._db.run(
                """SELECT id, action, undo FROM edits WHERE $1 IS NULL OR (id = $1 AND action = $2)
                ORDER BY added_at DESC LIMIT 1""",
                *(wanted and wanted.strip().lower(), REMEMBER),
            )
            if not latest:
                raise LifelogError("There is nothing to undo.")
            stored, action, opposites = latest[0]
            for step, *arguments in reversed(json.loads(opposites)):
                getattr(edit, step)(*arguments)
            self._db.run("DELETE FROM edits WHERE id = ?", stored)
        if action == FORGET:
            raise LifelogError("Forgetting cannot be undone. The next undo takes what came before.")
        return str(action)

    @contextmanager
    def applying(self) -> Iterator[Edit]:
        """Make an edit that is not stored in the undo history, as upkeep does."""
        with self._stores.people.changing():
            yield (edit := Edit(self._stores))
            self._stores.prints.choose_again(edit.reprinted)
            self._reprinted |= edit.reprinted
