"""Writing and reading records."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from typing import Any

from lifelog.memory.database import ANY_OF, Database, lived, offset_of
from lifelog.memory.people import People
from lifelog.memory.record import (
    DERIVED,
    REFERENCE,
    RULE,
    Filter,
    Format,
    Kind,
    Record,
    Status,
    Step,
)

COLUMNS = """id, kind, start_at, end_at, utc_offset, text, source, ref, status, weight, box,
    category, written_by, clip_id, conversation_id, format"""
CITED_SPEECH = """SELECT evidence_id FROM evidence JOIN records cited ON cited.id = evidence_id
    WHERE evidence.record_id = mentions.record_id AND cited.kind = 'speech'"""


class Records:
    def __init__(self, db: Database, people: People, changed: Callable[[list[str]], None]) -> None:
        self._db, self._people, self._changed = db, people, changed

    def add(self, records: Sequence[Record]) -> None:
        """Store records, unless one of them would cite nothing or something that is not there."""
        ids, stamp = [record.id for record in records], time.time_ns() // 1000
        with self._db.transaction():
            cited = {evidence for record in records for evidence in record.evidence} - set(ids)
            if any(r.kind in DERIVED and not r.evidence for r in records) or (
                cited and cited != set(self._ids(f"id IN {ANY_OF}", cited))
            ):
                raise ValueError("a derived record needs evidence that exists")
            self._db.insert("records", [_row(r, stamp + n) for n, r in enumerate(records)])
            self._db.insert("mentions", self._mentions(records))
            rows = [
                {"record_id": record.id, "position": position, "evidence_id": evidence}
                for record in records
                for position, evidence in enumerate(dict.fromkeys(record.evidence))
            ]
            self._db.insert("evidence", rows)
            self._db.on_commit(lambda: self._changed(ids))

    def _mentions(self, records: Sequence[Record]) -> list[dict[str, Any]]:
        """A derived record involves the people that it refers to, and those of its evidence."""
        vias = {
            r.id: [*REFERENCE.findall(r.text), *r.evidence] for r in records if r.kind in DERIVED
        }
        wanted = [via for some in vias.values() for via in some]
        whose = self._people.entities_of(wanted) | {r.id: r.people[0] for r in records if r.people}
        rows = []
        for record in records:
            own = [(person, None) for person in record.people]
            followed = [(whose[via], via) for via in vias.get(record.id, ()) if via in whose]
            for position, (entity, via) in enumerate(dict.fromkeys([*own, *followed])):
                rows.append(
                    {"record_id": record.id, "position": position, "entity_id": entity, "via": via}
                )
        return rows

    def add_steps(self, message: str, steps: Sequence[Step]) -> None:
        rows = [{"message_id": message, "position": n} | vars(s) for n, s in enumerate(steps)]
        self._db.insert("steps", rows)

    def untranscribed(self) -> list[str]:
        """Speech that was kept as sound alone, while there was no speech model."""
        return self._ids("kind = ? AND written_by = ?", Kind.SPEECH, RULE)

    def set_transcript(self, record: str, text: str, writer: str) -> None:
        with self._db.transaction():
            self._db.run(
                "UPDATE records SET text = ?, written_by = ? WHERE id = ?", text, writer, record
            )
            self._db.on_commit(lambda: self._changed([record]))

    def prolong(self, record: str, end: datetime) -> None:
        self._db.run("UPDATE records SET end_at = greatest(end_at, ?) WHERE id = ?", end, record)

    def get(self, ids: Sequence[str]) -> list[Record]:
        """In the order given, less those that do not exist."""
        found = {record.id: record for record in self._read(f"id IN {ANY_OF}", list(ids))}
        return [found[wanted] for wanted in ids if wanted in found]

    def find(self, where: Filter) -> list[Record]:
        """Oldest first."""
        return self._read(*self._condition(where))

    def ids(self, where: Filter) -> list[str]:
        return self._ids(*self._condition(where))

    def _condition(self, where: Filter) -> tuple[Any, ...]:
        directory = self._people.directory
        mentioning = f"SELECT record_id FROM mentions WHERE entity_id IN {ANY_OF}"
        quoting = f"{mentioning} AND via IN ({CITED_SPEECH})"
        tests = {
            f"kind IN {ANY_OF}": where.kinds,
            "end_at >= ?": where.since,
            "start_at < ?": where.until,
            f"id IN ({mentioning})": where.person and directory.members(where.person),
            "clip_id = ?": where.clip,
            "conversation_id = ?": where.conversation,
            # Decided on reading, so that marking a voice and undoing that both reach the past.
            f"NOT (kind = 'fact' AND id IN ({quoting}))": directory.televisions,
        }
        given = {test: value for test, value in tests.items() if value}
        return " AND ".join(given) or "true", *given.values()

    def _ids(self, condition: str, *parameters: Any) -> list[str]:
        return self._db.column(f"SELECT id FROM records WHERE {condition}", *parameters)

    def _read(self, condition: str, *parameters: Any) -> list[Record]:
        with self._db.lock:
            rows = self._db.run(
                f"SELECT {COLUMNS} FROM records LEFT JOIN media ON record_id = id AND key NOT NULL "
                f"WHERE {condition} ORDER BY start_at, added_at",
                *parameters,
            )
            ids = [row[0] for row in rows]
            people = self._lists("mentions", "(entity_id, via)", ids)
            evidence = self._lists("evidence", "evidence_id", ids)
            return [self._record(row, people[row[0]], evidence[row[0]]) for row in rows]

    def _lists(self, table: str, column: str, ids: Collection[str]) -> dict[str, list[Any]]:
        lists = defaultdict(list)
        sql = (
            f"SELECT record_id, {column} FROM {table} WHERE record_id IN {ANY_OF} ORDER BY position"
        )
        for record, other in self._db.run(sql, ids):
            lists[record].append(other)
        return lists

    def _record(self, row: Any, mentions: list[tuple[str, str]], evidence: list[str]) -> Record:
        record_id, kind, start, end, offset, text, source, ref, status, weight, *rest = row
        box, category, written_by, clip, conversation, media = rest
        directory = self._people.directory
        people = tuple(dict.fromkeys(directory.person(entity) for entity, _ in mentions))
        if kind in DERIVED:
            labels = {via or entity: directory.label(entity) for entity, via in mentions}
            text = REFERENCE.sub(lambda found: labels.get(found[1], found[0]), text)
        return Record(
            id=record_id,
            kind=Kind(kind),
            start=lived(start, offset),
            end=lived(end, offset),
            text=text,
            people=people,
            source=source,
            ref=ref,
            status=Status(status),
            weight=weight,
            evidence=tuple(evidence),
            box=box and tuple(box),
            category=category,
            written_by=written_by,
            clip=clip,
            conversation=conversation,
            names=tuple(map(directory.label, people)),
            media=media and Format(media),
        )


def _row(record: Record, added_at: int) -> dict[str, Any]:
    same = ("id", "kind", "category", "text", "source", "ref", "box", "status", "weight")
    return {name: getattr(record, name) for name in (*same, "written_by")} | {
        "start_at": record.start,
        "end_at": record.end,
        "utc_offset": offset_of(record.start),
        "clip_id": record.clip,
        "conversation_id": record.conversation,
        "held_from": record.start if record.kind in DERIVED else None,
        "added_at": added_at,
    }
