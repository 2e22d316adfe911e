"""Writing and reading records."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.kinds import CITING, DERIVED
from lifelog.domain.problems import Remedy
from lifelog.domain.record import (
    OWNER,
    REFERENCE,
    Filter,
    Format,
    GapReason,
    Kind,
    Outcome,
    Record,
    Status,
)
from lifelog.errors import LifelogError
from lifelog.vault.index.dirty import Changes
from lifelog.vault.index.vectors import VectorStore
from lifelog.vault.people.store import People
from lifelog.vault.records.filter_sql import condition
from lifelog.vault.storage.database import ANY_OF, Database, from_micros, keyed, offset_of

COLUMNS = """id, kind, start_at, end_at, utc_offset, text, source, ref, status, weight, box,
    category, written_by, clip_id, conversation_id, pinned, due_at, held_until, replaced_by,
    outcome, reason"""
OVERRULED = """WITH facts AS MATERIALIZED (
        SELECT id, if(status = 'superseded', replaced_by, NULL) AS successor FROM records
        WHERE kind = 'fact' AND outcome IS NULL),
    links AS (
        SELECT evidence_id AS id, successor FROM evidence JOIN facts ON id = record_id
        WHERE position >= 0 UNION ALL FROM facts)
    SELECT id, max(successor) FROM links GROUP BY id HAVING count(successor) = count(*)"""


class Records:
    def __init__(
        self, db: Database, people: People, vectors: VectorStore, changes: Changes
    ) -> None:
        self._db = db
        self._people = people
        self._vectors = vectors
        self._changes = changes
        self._overruled: tuple[object, dict[RecordId, RecordId]] = None, {}

    def add(self, records: Sequence[Record]) -> None:
        """Store records, unless one of them would cite nothing or something that is not there."""
        stamp = time.time_ns() // 1000
        with self._db.transaction():
            self._db.insert("records", [_row(r, stamp + n) for n, r in enumerate(records)])
            self._link(records)
            self._people.stats.added([r.id for r in records if r.people])

    def rewrite(self, record: Record) -> None:
        """Replace a summary under its id. Its former evidence stays linked, for forgetting."""
        with self._db.transaction():
            self._db.run("DELETE FROM mentions WHERE record_id = ?", record.id)
            self._db.run("UPDATE evidence SET position = -1 WHERE record_id = ?", record.id)
            self._db.run(
                f"DELETE FROM evidence WHERE record_id = ? AND evidence_id IN {ANY_OF}",
                *(record.id, record.evidence),
            )
            self._db.run(
                """UPDATE records SET text = ?, start_at = ?, end_at = ?, utc_offset = ?,
                written_by = ?, judged = false WHERE id = ?""",
                *(record.text, record.start, record.end, offset_of(record.start)),
                *(record.written_by, record.id),
            )
            self._vectors.remove([record.id])
            self._link([record])

    def _link(self, records: Sequence[Record]) -> None:
        ids = [record.id for record in records]
        with self._db.transaction():
            cited = {evidence for record in records for evidence in record.evidence} - set(ids)
            if any(r.kind in DERIVED and not r.evidence for r in records) or (
                cited and cited != set(self._ids(f"id IN {ANY_OF}", cited))
            ):
                raise ValueError("a derived record needs evidence that exists")
            self._db.insert("mentions", self._mentions(records))
            rows = [
                {"record_id": record.id, "position": position, "evidence_id": evidence}
                for record in records
                for position, evidence in enumerate(dict.fromkeys(record.evidence))
            ]
            self._db.insert("evidence", rows)
            self._changes.note(ids)

    def _mentions(self, records: Sequence[Record]) -> list[dict[str, Any]]:
        """Return the rows of `mentions`. A derived record also gets the people of its evidence."""
        vias = {
            r.id: [*REFERENCE.findall(r.text), *r.evidence] for r in records if r.kind in DERIVED
        }
        wanted = [via for some in vias.values() for via in some]
        whose = self._people.entities_of(wanted) | {r.id: r.people[0] for r in records if r.people}
        rows = []
        known = self._people.directory.entities if vias else {}
        for record in records:
            direct = [via for via in vias.get(record.id, ()) if via in known]
            own = [(person, None) for person in (*record.people, *direct)]
            followed = [(whose[via], via) for via in vias.get(record.id, ()) if via in whose]
            for position, (entity, via) in enumerate(dict.fromkeys([*own, *followed])):
                rows.append(
                    {"record_id": record.id, "position": position, "entity_id": entity, "via": via}
                )
        return rows

    def add_erasure_links(self, record: RecordId, sources: Collection[RecordId]) -> None:
        """Erase `record` when any of `sources` is forgotten, without citing them."""
        sql = f"INSERT OR IGNORE INTO evidence SELECT ?, id, -1 FROM records WHERE id IN {ANY_OF}"
        if sources:
            self._db.run(sql, record, set(sources) - {record})

    def anchors(self, ids: Sequence[RecordId]) -> dict[str, str]:
        """Map the label of each person in the records to an id that derived text can refer to."""
        rows = self._db.run(
            f"""SELECT entity_id, coalesce(via, if(kind IN {ANY_OF}, entity_id, id)) FROM mentions
            JOIN records ON id = record_id WHERE id IN {ANY_OF}
            ORDER BY start_at DESC, id, position DESC""",
            *(DERIVED, ids),
        )
        return {self._people.directory.label(entity): anchor for entity, anchor in rows}

    def stored_texts(self, ids: Sequence[RecordId]) -> dict[RecordId, str]:
        """Return the texts as stored, with references in place of names."""
        return dict(self._db.run(f"SELECT id, text FROM records WHERE id IN {ANY_OF}", ids))

    def rendered(self, record: RecordId, text: str) -> str:
        """Return an earlier wording of the record, with today's names."""
        return self._named(text, self._lists("mentions", "entity_id, via", [record])[record])

    def worded_like(self, fact: RecordId) -> list[RecordId]:
        """Other facts with the same letters and digits, whoever they are about."""
        letters = r"regexp_replace(lower(strip_accents(text)), '@\[\w+\]|[^\pL\pN]', '', 'g')"
        return self._ids(
            f"""kind = 'fact' AND id != $1
            AND {letters} = (SELECT {letters} FROM records WHERE id = $1)""",
            fact,
        )

    def facts_on(self, evidence: Collection[RecordId]) -> list[Record]:
        """Return the facts that cite any of these records, oldest first."""
        test = f"""kind = 'fact' AND id IN (
            SELECT record_id FROM evidence WHERE position >= 0 AND evidence_id IN {ANY_OF})"""
        return self._read(test, list(evidence))

    def derived_among(self, ids: Collection[RecordId]) -> list[RecordId]:
        return self._ids(f"kind IN {ANY_OF} AND id IN {ANY_OF}", DERIVED, list(ids))

    def overruled(self, ids: Collection[RecordId]) -> dict[RecordId, RecordId]:
        """Map superseded facts, and the evidence that only they cite, to their successors."""
        with self._db.lock:
            if self._overruled[0] != self._changes.version:  # Finding any takes a scan.
                self._overruled = self._changes.version, dict(self._db.run(OVERRULED))
            known = self._overruled[1]
        return {record: known[record] for record in ids if record in known}

    def one(self, wanted: str) -> Record:
        """Return the record with an id that the owner typed, or raise."""
        if found := self.get([RecordId(wanted.strip().lower())]):
            return found[0]
        raise LifelogError(f"No record has the id “{wanted}”.", Remedy.LIST_RECORDS)

    def untranscribed(self, writer: str) -> list[RecordId]:
        """Return the turns that have sound but no words, less those that `writer` has tried."""
        return self._ids(
            """kind = ? AND text = '' AND written_by NOT IN (?, ?)
            AND id IN (SELECT record_id FROM media WHERE key NOT NULL)""",
            *(Kind.SPEECH, writer, OWNER),
        )

    def set_transcript(self, record: RecordId, text: str, writer: str) -> None:
        """Give a turn its words, unless the owner has written them in the meantime."""
        sql = "UPDATE records SET text = ?, written_by = ? WHERE id = ? AND text = ''"
        with self._db.transaction():
            self._db.run(sql, text, writer, record)
            self._changes.note([record])

    def prolong(self, record: RecordId, end: datetime) -> None:
        self._db.run("UPDATE records SET end_at = greatest(end_at, ?) WHERE id = ?", end, record)
        self._changes.note([record], outdating=())

    def get(self, ids: Sequence[RecordId]) -> list[Record]:
        """Return the records in the order given, except those that do not exist."""
        listed, *values = keyed(ids)
        found = (
            {record.id: record for record in self._read(f"id IN {listed}", *values)} if ids else {}
        )
        return [found[wanted] for wanted in ids if wanted in found]

    def find(self, where: Filter) -> list[Record]:
        """Return the records that match, the oldest first."""
        return self._read(*condition(where, self._people.directory))

    def ids(self, where: Filter) -> list[RecordId]:
        return self._ids(*condition(where, self._people.directory))

    def _ids(self, test: str, *parameters: Any) -> list[RecordId]:
        sql = f"SELECT id FROM records WHERE {test} ORDER BY start_at, added_at"
        return self._db.column(sql, *parameters)

    def _read(self, test: str, *parameters: Any) -> list[Record]:
        with self._db.lock:
            sql = f"SELECT {COLUMNS} FROM records WHERE {test} ORDER BY start_at, added_at"
            if not (rows := self._db.run(sql, *parameters)):
                return []
            ids = [row[0] for row in rows]
            citing = [row[0] for row in rows if row[1] in CITING]
            people = self._lists("mentions", "entity_id, via", ids)
            evidence = self._lists("evidence", "evidence_id", citing)
            listed, *values = keyed(ids)
            sql = f"SELECT record_id, format, key IS NULL FROM media WHERE record_id IN {listed}"
            media = {record: rest for record, *rest in self._db.run(sql, *values)}
            return [
                self._record(
                    (*row, *media.get(row[0], (None, True))), people[row[0]], evidence[row[0]]
                )
                for row in rows
            ]

    def _lists(self, table: str, columns: str, ids: Collection[RecordId]) -> dict[str, list[Any]]:
        lists: dict[str, list[Any]] = defaultdict(list)
        listed, *values = keyed(ids)
        sql = f"SELECT position, record_id, {columns} FROM {table} WHERE record_id IN {listed}"
        for position, record, *rest in sorted(self._db.run(sql, *values) if ids else ()):
            if position >= 0:
                lists[record].append(rest)
        return lists

    def _record(
        self, row: Any, mentions: list[tuple[EntityId, RecordId]], evidence: list[Any]
    ) -> Record:
        record_id, kind, start, end, offset, text, source, ref, status, weight, *rest = row
        box, category, written_by, clip, conversation, pinned, *rest = rest
        due, held_until, replaced_by, outcome, reason, media, keyless = rest
        directory = self._people.directory
        people = tuple(dict.fromkeys(directory.person(entity) for entity, _ in mentions))
        return Record(
            id=record_id,
            kind=Kind(kind),
            start=from_micros(start, offset),
            end=from_micros(end, offset),
            text=self._named(text, mentions) if kind in DERIVED else text,
            people=people,
            source=source,
            ref=ref,
            status=Status(status),
            weight=weight,
            evidence=tuple(cited for (cited,) in evidence),
            box=box and tuple(box),
            category=category,
            written_by=written_by,
            clip=clip,
            conversation=conversation,
            names=tuple(map(directory.label, people)),
            media=None if keyless else Format(media),
            expired=bool(media and keyless),
            pinned=pinned,
            due=due and from_micros(due, offset),
            held_until=held_until and from_micros(held_until, offset),
            replaced_by=replaced_by,
            outcome=outcome and Outcome(outcome),
            reason=reason and GapReason(reason),
        )

    def _named(self, text: str, mentions: list[tuple[EntityId, RecordId]]) -> str:
        directory = self._people.directory
        labels: dict[str, str] = {
            via or entity: directory.label(entity) for entity, via in mentions
        }
        return REFERENCE.sub(lambda found: labels.get(found[1], found[0]), text)


def _row(record: Record, added_at: int) -> dict[str, Any]:
    same = "id kind category text source ref box status weight written_by reason"
    return {name: getattr(record, name) for name in same.split()} | {
        "start_at": record.start,
        "end_at": record.end,
        "utc_offset": offset_of(record.start),
        "clip_id": record.clip,
        "conversation_id": record.conversation,
        "due_at": record.due,
        "added_at": added_at,
    }
