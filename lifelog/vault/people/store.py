"""Stores people: entities, the bonds between them, and the records that are theirs."""

import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.names import Mention, Part
from lifelog.domain.people import GUESSES, Bond, Directory, Entity, Standing, Tie
from lifelog.domain.problems import Remedy
from lifelog.domain.record import IMPORT, OWNER
from lifelog.domain.speakers import is_placeholder, speaker_key, speaker_name
from lifelog.errors import LifelogError
from lifelog.vault.index.dirty import Changes
from lifelog.vault.people.stats import BESIDE, PeopleStats
from lifelog.vault.storage.database import ANY_OF, Database
from lifelog_models.types import Role

IN_FILE = "file:"  # With the file, the writer of an alias that is a placeholder.
KNOWN_AFTER_DAYS = 3  # Someone met on this many different days is no stranger, named or not.


@dataclass(frozen=True)
class Person:
    id: EntityId
    name: str | None
    label: str  # The name, or "Person 3".
    aliases: tuple[str, ...]
    standing: Standing
    days: int
    faces: int
    voices: int


def _is_whole(mention: Mention[EntityId], label: str) -> bool:
    """False for the "Ana" of "ana lima", who may be another than the one known as Ana."""
    alone = not label[: mention.start].strip() and not label[mention.end :][:2].strip().isalpha()
    return alone or " " in label[mention.start : mention.end]


class People:
    def __init__(
        self, db: Database, changes: Changes, renamed: Callable[[list[RecordId]], None]
    ) -> None:
        """`renamed` gets the records in which someone's name has changed."""
        self._db = db
        self._changes = changes
        self._renamed = renamed
        self.stats = PeopleStats(db)
        self._directory: Directory | None = None
        self._rollbacks = 0

    @property
    def directory(self) -> Directory:
        with self._db.lock:
            if not self._directory or self._rollbacks != self._db.rollbacks:
                self._directory = self._load()
                self._rollbacks = self._db.rollbacks
            return self._directory

    def _load(self) -> Directory:
        rows = self._db.run(
            """SELECT id, number, name, standing,
                (SELECT list(alias) FROM aliases WHERE entity_id = id AND written_by = 'owner'),
                (SELECT min(alias) FROM aliases WHERE entity_id = id AND written_by ^@ ?)
            FROM entities WHERE kind = 'person' ORDER BY number""",
            IN_FILE,
        )
        entities = {
            entity: Entity(
                entity, number, name, standing and Standing(standing), tuple(aliases or ()), label
            )
            for entity, number, name, standing, aliases, label in rows
        }
        bonds = [Bond(a, b, Tie(kind)) for a, b, kind in self._db.run("SELECT * FROM bonds")]
        return Directory(entities, bonds, self.stats.beside())

    def all(self) -> list[Person]:
        with self._db.lock:
            directory = self.directory
            met = self.stats.days()
            kept = self._db.run("SELECT entity_id, role FROM prints WHERE exemplar")
        days = defaultdict(set)
        for entity, day in met:
            days[directory.person(entity)].add(day)
        prints = Counter((directory.person(entity), role) for entity, role in kept)
        people = []
        for person in directory.people:
            name = directory.name(person)
            standing = directory.standing(person)
            count = len(days[person])
            if name or standing or count:  # A correction can leave an entity with nothing.
                known = (
                    Standing.KNOWN if name or count >= KNOWN_AFTER_DAYS else Standing.PROVISIONAL
                )
                label = directory.label(person)
                aliases = tuple(directory.aliases(person))
                counts = (count, prints[person, Role.FACES], prints[person, Role.VOICES])
                people.append(Person(person, name, label, aliases, standing or known, *counts))
        return people

    def find(self, wanted: str) -> EntityId:
        """Return a person's id, from any id that they have had, or from a name, alias or label."""
        directory = self.directory
        entity = EntityId(wanted.strip().lower())
        by_id = [directory.person(entity)] if entity in directory.entities else []
        listed = {person.id for person in self.all()}
        found = [p for p in by_id or directory.called(wanted) if entity and p in listed]
        if len(found) != 1:
            count = "Several people are" if found else "Nobody is"
            raise LifelogError(f"{count} known as “{wanted}”.", Remedy.LIST_PEOPLE)
        return found[0]

    def add(self, name: str | None = None) -> EntityId:
        entity = EntityId("p" + secrets.token_hex(5))
        self._write(
            """INSERT INTO entities
            SELECT ?, 'person', coalesce(max(number), 0) + 1, ?, NULL, ? FROM entities""",
            *(entity, name, time.time_ns() // 1000),
        )
        return entity

    def named(self, label: str, file: str = "") -> EntityId:
        """Return a transcript's speaker, who is added if need be.

        The owner says whether a face of that name is theirs. A placeholder is one `file`'s alone.
        """
        if known := self._labelled(label, file):
            return known[0]
        name = speaker_name(label)
        if is_placeholder(name):
            row = self.add(), name, IN_FILE + file
        else:
            row = self.add(name), speaker_key(name), IMPORT
        self._write("INSERT INTO aliases VALUES (?, ?, ?)", *row)
        return row[0]

    def _labelled(self, label: str, file: str) -> list[EntityId]:
        writer = IN_FILE + file if is_placeholder(speaker_name(label)) else IMPORT
        sql = "SELECT entity_id, alias FROM aliases WHERE written_by = ? ORDER BY alias"
        key = speaker_key(label)
        return [entity for entity, alias in self._db.run(sql, writer) if speaker_key(alias) == key]

    def called_in_transcripts(self, label: str, file: str = "") -> list[EntityId]:
        """Return everyone whom a transcript means by this label."""
        name = speaker_name(label)
        called = [] if is_placeholder(name) else self.directory.called(name)
        return [*self._labelled(label, file), *called]

    def is_speaker(self, label: str) -> bool:
        """True if a transcript's label is the name of someone who is known or excluded."""
        if self.called_in_transcripts(label):
            return True
        # "I told Ana Lima: no" has her name too, but does not begin with it.
        return bool(self.named_within(label) and self.named_within(" ".join(label.split()[:2])))

    def named_within(self, label: str) -> list[EntityId]:
        """Return everyone whose name is a part of the label, as in "Ana Lima's iPhone"."""
        if is_placeholder(name := speaker_name(label)):
            return []
        directory = self.directory
        return [
            person
            for text in (label, name, speaker_key(label))
            for mention in directory.matcher.mentions(text)
            if mention.likely and mention.part is Part.WHOLE and _is_whole(mention, text)
            for person in mention.people
            if directory.name(person)
        ]

    def entities_of(self, records: Collection[RecordId]) -> dict[RecordId, EntityId]:
        """Return the entity that speaks in each record, or is seen in it."""
        sql = f"""SELECT record_id, entity_id FROM mentions
            WHERE position = 0 AND via IS NULL AND record_id IN {ANY_OF}"""
        return dict(self._db.run(sql, list(records))) if records else {}

    def with_records(self) -> set[EntityId]:
        return set(self._db.column("SELECT DISTINCT entity_id FROM mentions"))

    def note_beside(self, sighting: RecordId, other: RecordId) -> None:
        self._db.run("INSERT INTO beside VALUES (?, ?)", sighting, other)
        # By then the sightings themselves are stored.
        self._db.on_commit(lambda: self.stats.added([sighting], (BESIDE,)))
        self._db.on_commit(self.reload)

    def set_guesses(self, guesses: Collection[Bond]) -> None:
        with self.changing():
            if set(guesses) != {bond for bond in self.directory.bonds if bond.kind in GUESSES}:
                self._write(f"DELETE FROM bonds WHERE kind IN {ANY_OF}", GUESSES)
                self._db.insert("bonds", [bond._asdict() for bond in set(guesses)])

    def attribute(self, record: RecordId, entity: EntityId) -> None:
        """Make a speech or sighting this entity's, and with it what was derived from it."""
        with self._db.transaction():
            self._write("UPDATE mentions SET entity_id = ? WHERE via = ?", entity, record)
            self._write("INSERT OR REPLACE INTO mentions VALUES (?, 0, ?, NULL)", record, entity)
            self.stats.outdated()
            sql = "SELECT DISTINCT record_id FROM mentions WHERE via = ?"
            self._renamed([record, *self._db.column(sql, record)])
            # Whether a fact is the television's goes by all of its evidence.
            sql = "SELECT record_id FROM evidence WHERE evidence_id = ?"
            self._changes.note(self._db.column(sql, record), outdating=())

    def set_marks(self, entity: EntityId, name: str | None, standing: str | None) -> None:
        self._write(
            "UPDATE entities SET name = ?, standing = ? WHERE id = ?", name, standing, entity
        )

    def set_alias(self, entity: EntityId, alias: str, present: bool) -> None:
        add = "INSERT OR IGNORE INTO aliases VALUES (?, ?, ?)"
        remove = "DELETE FROM aliases WHERE entity_id = ? AND alias = ? AND written_by = ?"
        self._write(add if present else remove, entity, alias, OWNER)

    def set_bond(self, bond: Bond, present: bool) -> None:
        add = "INSERT OR IGNORE INTO bonds VALUES (?, ?, ?)"
        self._write(
            add if present else "DELETE FROM bonds WHERE a = ? AND b = ? AND kind = ?", *bond
        )

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Open a transaction, after which the indexes follow every name that has changed."""
        with self._db.transaction():
            before = self.directory
            yield
            after = self.directory
            if changed := [
                e
                for e in before.entities.keys() & after.entities
                if before.label(e) != after.label(e)
            ]:
                sql = f"SELECT DISTINCT record_id FROM mentions WHERE entity_id IN {ANY_OF}"
                self._renamed(self._db.column(sql, changed))

    def _write(self, sql: str, *parameters: object) -> None:
        with self._db.lock:
            self._db.run(sql, *parameters)
            self.reload()

    def reload(self) -> None:
        self._directory = None
