"""Stores which promises and plans the owner has accepted or snoozed, and which have notified."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from lifelog.domain.ids import RecordId
from lifelog.vault.index.dirty import Changes
from lifelog.vault.storage.database import Database, from_micros

# A plan turns historical as its time passes, and must still notify and be listed on its day.
OPEN = """SELECT id FROM records LEFT JOIN reminders ON id = record_id
    WHERE kind = 'fact' AND category IN ('promise', 'plan') AND outcome IS NULL
    AND (status IN ('current', 'uncertain')
        OR (status = 'historical' AND category = 'plan' AND greatest(due_at, snoozed_until) > ?))
    ORDER BY due_at, start_at, added_at"""


@dataclass(frozen=True)
class Choice:
    accepted: bool = False
    snoozed_until: datetime | None = None
    notified_for: datetime | None = None


class ReminderStore:
    def __init__(self, db: Database, changes: Changes) -> None:
        self._db, self._changes = db, changes

    def open(self, plans_since: datetime) -> list[RecordId]:
        """Return the open promises, and the plans that were not over by then, the soonest first."""
        return self._db.column(OPEN, plans_since)

    def choices(self) -> defaultdict[RecordId, Choice]:
        rows = self._db.run("FROM reminders")
        found = {fact: Choice(accepted, *map(_time, times)) for fact, accepted, *times in rows}
        return defaultdict(Choice, found)

    def choose(self, fact: RecordId, accepted: bool, snoozed_until: datetime | int | None) -> None:
        self._db.run(
            """INSERT INTO reminders (record_id, accepted, snoozed_until) VALUES ($1, $2, $3)
            ON CONFLICT DO UPDATE SET accepted = $2, snoozed_until = $3""",
            *(fact, accepted, snoozed_until),
        )
        self._changes.note([fact], outdating=())

    def set_notified(self, fact: RecordId, due: datetime) -> None:
        self._db.run(
            """INSERT INTO reminders (record_id, notified_for) VALUES ($1, $2)
            ON CONFLICT DO UPDATE SET notified_for = $2""",
            *(fact, due),
        )
        self._changes.note([fact], outdating=())


def _time(at: int | None) -> datetime | None:
    return None if at is None else from_micros(at, 0).astimezone()
