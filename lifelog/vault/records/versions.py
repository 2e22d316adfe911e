"""Changes to a stored record, and the earlier states that they leave behind."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TypedDict, cast

from lifelog.domain.ids import RecordId
from lifelog.domain.record import Outcome, Record, Status
from lifelog.vault.index.dirty import SAVED, Changes
from lifelog.vault.records.store import Records
from lifelog.vault.storage.database import ANY_OF, Database, from_micros, offset_of


class Amendment(TypedDict, total=False):
    """New values for columns of `records`. The undo history stores these, with times as micros."""

    text: str
    status: Status
    written_by: str
    held_until: datetime | None
    replaced_by: RecordId | None
    outcome: Outcome | None
    due_at: datetime | None
    pinned: bool
    judged: bool


VERSIONED = ("text", "status", "written_by")  # A change of one of these keeps the former version.


@dataclass(frozen=True)
class Version:
    text: str
    status: Status
    weight: float
    written_by: str
    until: datetime


class Versions:
    def __init__(
        self,
        db: Database,
        records: Records,
        changes: Changes,
        reworded: Callable[[list[RecordId]], None],
    ) -> None:
        self._db = db
        self._records = records
        self._changes = changes
        self._reworded = reworded

    def amend(self, record: RecordId, amendment: Amendment) -> Amendment:
        """Change a record's columns, and return the amendment that would undo that."""
        values: Mapping[str, object] = amendment
        names = [name for name in Amendment.__annotations__ if name in values]
        with self._db.transaction():
            row = self._db.run(f"SELECT {', '.join(names)} FROM records WHERE id = ?", record)
            was = dict(zip(names, row[0], strict=True)) if row else {}
            if any(was[name] != values[name] for name in VERSIONED if name in was):
                self._db.run(
                    """INSERT INTO versions SELECT id,
                        (SELECT coalesce(max(version), 0) + 1 FROM versions WHERE record_id = id),
                        text, status, weight, written_by, ? FROM records WHERE id = ?""",
                    *(time.time_ns() // 1000, record),
                )
            self._db.run(
                f"""UPDATE records SET {", ".join(f"{name} = ?" for name in names)},
                summarized = false WHERE id = ?""",
                *(values[name] for name in names),
                record,
            )
            # The other fact may have gone since an edit named it.
            self._db.run(
                """UPDATE records SET replaced_by = NULL
                WHERE id = ? AND replaced_by NOT IN (SELECT id FROM records)""",
                record,
            )
            self._changes.note([record], SAVED if "text" in was else ())
            if "text" in was:
                self._reworded([record])
        return cast(Amendment, was)

    def cite(self, fact: RecordId, evidence: RecordId, present: bool) -> bool:
        """Add evidence to a fact, or take it away. True if that changed anything."""
        add = """INSERT OR IGNORE INTO evidence
            SELECT $1, id, (SELECT max(position) + 1 FROM evidence WHERE record_id = $1)
            FROM records WHERE id = $2 AND $1 IN (SELECT id FROM records)"""
        remove = """DELETE FROM evidence WHERE record_id = $1 AND evidence_id = $2
            AND (SELECT count(*) FROM evidence WHERE record_id = $1 AND position >= 0) > 1"""
        with self._db.transaction():
            changed = self._db.value(add if present else remove, fact, evidence)
            self.weigh([fact])
        return bool(changed)

    def weigh(self, facts: Collection[RecordId]) -> None:
        """Set each fact's weight to the number of clips and chat messages in its evidence."""
        self._db.run(
            f"""UPDATE records SET weight = occasions, start_at = first, end_at = last,
                summarized = false
            FROM (SELECT record_id, min(start_at) AS first, max(end_at) AS last,
                    count(DISTINCT coalesce(clip_id, id)) AS occasions
                FROM evidence JOIN records ON id = evidence_id AND position >= 0
                WHERE record_id IN {ANY_OF} GROUP BY record_id)
            WHERE id = record_id""",
            list(facts),
        )
        self._changes.note(facts, outdating=())

    def of(self, record: Record) -> list[Version]:
        """Return the record's earlier versions, oldest first."""
        rows = self._db.run(
            """SELECT text, status, weight, written_by, replaced_at FROM versions
            WHERE record_id = ? ORDER BY version""",
            record.id,
        )
        offset = offset_of(record.start)
        return [
            Version(
                self._records.rendered(record.id, text), Status(s), w, by, from_micros(at, offset)
            )
            for text, s, w, by, at in rows
        ]
