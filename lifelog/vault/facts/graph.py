"""Places and things, and the edges that facts draw between them and people."""

import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass

from lifelog.domain.ids import EntityId, RecordId
from lifelog.text.terms import terms
from lifelog.vault.people.store import People
from lifelog.vault.storage.database import ANY_OF, Database

ALIAS = "is also called"  # An edge like any other, so that it goes with the fact that taught it.
PICTURED = "looks like"  # From a thing to a frame that the owner has shown it in.
SHOWINGS = f"""FROM relations JOIN records ON records.id = fact_id
    WHERE predicate = '{PICTURED}' AND outcome IS NULL"""
ARTICLES = frozenset(terms("a an the my our this that"))


@dataclass(frozen=True)
class Edge:
    subject: str
    predicate: str
    object: str
    fact: RecordId


def _key(name: str) -> str:
    """Return what a name is compared by, which is the same for "my bikes" and "the Bike"."""
    return " ".join(term for term in terms(name) if term not in ARTICLES)


class Graph:
    def __init__(self, db: Database, people: People) -> None:
        self._db, self._people = db, people

    def thing(self, name: str) -> EntityId | None:
        """Return a thing's entity, which is made if need be, or None for a name without words."""
        if not _key(name):
            return None
        if found := self.called(name):
            return found[0]
        thing = EntityId("t" + secrets.token_hex(5))
        sql = "INSERT INTO entities VALUES (?, 'thing', 0, ?, NULL, ?)"
        self._db.run(sql, thing, " ".join(name.split()), time.time_ns() // 1000)
        return thing

    def called(self, name: str) -> list[EntityId]:
        key = _key(name)
        return [thing for thing, known in self._names().items() if _key(known) == key]

    def shown(self) -> list[str]:
        """Return the names of the things that the owner has shown or named in a picture."""
        sql = f"SELECT name FROM entities WHERE id IN (SELECT subject_id {SHOWINGS})"
        return self._db.column(sql)

    def relate(self, fact: RecordId, subject: str, predicate: str, other: str) -> None:
        sql = "INSERT OR IGNORE INTO relations VALUES (?, ?, ?, ?)"
        self._db.run(sql, fact, subject, predicate, other)

    def learn_aliases(self, fact: RecordId, same: RecordId) -> None:
        """Note two names as one thing, if two equal facts differ in that thing alone."""
        things = self._names().keys()
        ours, theirs = (
            things
            & self._db.column(
                """SELECT unnest([subject_id, object_id]) FROM relations
                WHERE fact_id = ? AND predicate != ?""",
                *(one, ALIAS),
            )
            for one in (fact, same)
        )
        if len(ours - theirs) == len(theirs - ours) == 1:
            self.relate(fact, (ours - theirs).pop(), ALIAS, (theirs - ours).pop())

    def named_in(self, text: str) -> dict[EntityId, str]:
        """Return the things that a text names, with those that are the same under another name."""
        said = f" {_key(text)} "
        names = self._names()
        found = {thing for thing, name in names.items() if f" {_key(name)} " in said}
        sql = """SELECT subject_id, object_id FROM relations JOIN records ON id = fact_id
            WHERE predicate = ? AND outcome = 'joined'"""
        for pair in self._db.run(sql, ALIAS) if found else ():
            found.update(pair if found.intersection(pair) else ())
        return {thing: names[thing] for thing in sorted(found)}

    def pictures_of(self, things: Collection[EntityId]) -> list[RecordId]:
        sql = f"SELECT DISTINCT object_id {SHOWINGS} AND subject_id IN {ANY_OF}"
        return self._db.column(sql, list(things)) if things else []

    def taught(self) -> dict[RecordId, RecordId]:
        """Map each frame in which the owner has named something to the fact that names it."""
        sql = "SELECT object_id, fact_id FROM relations WHERE predicate = ?"
        return dict(self._db.run(sql, PICTURED))

    def edges(self, entities: Collection[EntityId]) -> list[Edge]:
        """Return the edges that touch the entities and still hold, with both ends by name."""
        rows = self._db.run(
            f"""SELECT * FROM (
                SELECT coalesce(a.entity_id, subject_id) AS subject, predicate,
                    coalesce(b.entity_id, object_id) AS object, fact_id
                FROM relations JOIN records ON id = fact_id AND status IN ('current', 'uncertain')
                LEFT JOIN mentions a ON a.record_id = fact_id AND a.via = subject_id
                LEFT JOIN mentions b ON b.record_id = fact_id AND b.via = object_id
                ORDER BY end_at DESC, fact_id)
            WHERE subject IN {ANY_OF} OR object IN {ANY_OF}""",
            *[list(entities)] * 2,
        )
        directory = self._people.directory
        names = self._names() | {entity: directory.label(entity) for entity in directory.entities}
        return [
            Edge(names[subject], predicate, names.get(other, "a picture"), fact)
            for subject, predicate, other, fact in rows
            if subject in names
        ]

    def _names(self) -> dict[EntityId, str]:
        return dict(self._db.run("SELECT id, name FROM entities WHERE kind = 'thing'"))
