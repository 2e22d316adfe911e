"""What upkeep has yet to look at, and how much each record is used."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.kinds import HAS_PERSON, STATED
from lifelog.domain.record import Kind
from lifelog.vault.records.backlog import MAX_FAILURES, Task
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.storage.database import ANY_OF, Database, from_micros, micros

UNSUMMARIZED = f"""NOT summarized AND ({kind_in((*HAS_PERSON, Kind.FACT))}
    OR category IN ('conversation', 'day'))"""
# How far a record is through its life, which each occasion and each use lengthens. Only what a
# model or a rule wrote has one. A fact that others gave way to would bring them back by going.
FADING = """SELECT id, ($1 - greatest(added_at, coalesce(used_at, 0))) / ($2 * weight * (1 + uses))
        AS spent
    FROM records WHERE kind IN ('fact', 'episode') AND written_by != 'owner' AND NOT pinned
    AND weight < 3 AND NOT (coalesce(category, '') = 'promise' AND status = 'current')
    AND id {0} AND id NOT IN (SELECT record_id FROM evidence
        WHERE evidence_id IN (SELECT id FROM records WHERE kind = 'message'))"""
MICROSECOND = timedelta(microseconds=1)
# For speech and writing, `judged` says that its facts have been noted. $1 narrows it to some clips.
UNREAD = f"""{kind_in(STATED)} AND NOT judged AND text != ''
    AND ($1::VARCHAR IS NULL OR clip_id IN {ANY_OF.replace("?", "$1")})
    AND id NOT IN (SELECT subject FROM backlog
        WHERE task = '{Task.EXTRACT}' AND failures >= {MAX_FAILURES})"""
RECENT = timedelta(days=30)
DAY_MICROSECONDS = timedelta(days=1) // MICROSECOND


class Queues:
    def __init__(self, db: Database) -> None:
        self._db = db

    def unjudged(
        self, kind: Kind, category: str | None = None, ended_before: datetime | None = None
    ) -> list[RecordId]:
        """Return the records of a kind that upkeep has not judged, the oldest first."""
        return self._db.column(
            """SELECT id FROM records WHERE kind = $1 AND NOT judged
            AND ($2 IS NULL OR category = $2) AND end_at <= coalesce($3, end_at)
            ORDER BY start_at, added_at""",
            *(kind, category, ended_before),
        )

    def set_judged(self, record: RecordId) -> None:
        self._db.run("UPDATE records SET judged = true WHERE id = ?", record)

    def unread(self, now: datetime, clips: Collection[str] | None, count: int) -> list[RecordId]:
        """Return turns that wait for their facts: recent days in order, then older ones."""
        return self._db.column(
            f"""SELECT id FROM records WHERE {UNREAD}
            ORDER BY least(start_at // $3, $2 // $3) DESC, start_at, added_at LIMIT $4""",
            *(None if clips is None else list(clips), now - RECENT, DAY_MICROSECONDS, count),
        )

    def count_unread(self, clips: Collection[str] | None = None, by: str = "id") -> int:
        """Count the turns that wait for their facts or, `by` "clip_id", their clips."""
        sql = f"SELECT count(DISTINCT {by}) FROM records WHERE {UNREAD}"
        return int(self._db.value(sql, None if clips is None else list(clips)))

    def unread_among(self, ids: Collection[RecordId]) -> set[RecordId]:
        sql = f"SELECT id FROM records WHERE NOT judged AND id IN {ANY_OF}"
        return set(self._db.column(sql, list(ids)))

    def set_read(self, turns: Collection[RecordId]) -> None:
        self._db.run(f"UPDATE records SET judged = true WHERE id IN {ANY_OF}", list(turns))
        sql = f"DELETE FROM backlog WHERE task = ? AND subject IN {ANY_OF}"
        self._db.run(sql, Task.EXTRACT, list(turns))

    def set_unread_of(self, entities: Collection[EntityId]) -> None:
        """Queue these speakers' turns again, but for those that a fact stands on."""
        self._db.run(
            f"""UPDATE records SET judged = false WHERE kind = 'speech'
            AND id IN (SELECT record_id FROM mentions WHERE entity_id IN {ANY_OF})
            AND id NOT IN (SELECT evidence_id FROM evidence JOIN records ON id = record_id
                WHERE kind = 'fact')""",
            list(entities),
        )

    def latest_unsummarized(self) -> datetime | None:
        latest = self._db.value(f"SELECT max(start_at) FROM records WHERE {UNSUMMARIZED}")
        return None if latest is None else from_micros(latest, 0)

    def outdated_starts(self, first: Sequence[RecordId]) -> list[datetime]:
        """Return the starts of records that changed under a summary: `first`, then the latest."""
        sql = f"""SELECT start_at FROM records WHERE {UNSUMMARIZED} AND id IN (
                SELECT evidence_id FROM evidence JOIN records ON id = record_id
                WHERE kind = 'summary' AND position >= 0)
            GROUP BY start_at
            ORDER BY min(list_position(from_json(?, '["VARCHAR"]'), id)), start_at DESC"""
        return [from_micros(start, 0) for start in self._db.column(sql, first)]

    def unsummarized(self, since: datetime, until: datetime) -> list[RecordId]:
        sql = f"SELECT id FROM records WHERE {UNSUMMARIZED} AND start_at >= ? AND start_at < ?"
        return self._db.column(sql, since, until)

    def set_summarized(self, ids: Collection[RecordId], done: bool) -> None:
        self._db.run(f"UPDATE records SET summarized = ? WHERE id IN {ANY_OF}", done, list(ids))

    def unsummarized_span(self) -> tuple[datetime, datetime] | None:
        """Return when the first and the last of what waits have ended."""
        sql = f"SELECT min(end_at), max(end_at) FROM records WHERE {UNSUMMARIZED}"
        ((first, last),) = self._db.run(sql)
        return None if first is None else (from_micros(first, 0), from_micros(last, 0))

    def summaries_of(self, ids: Collection[RecordId], category: str) -> list[RecordId]:
        return self._db.column(
            f"""SELECT DISTINCT id FROM records JOIN evidence ON id = record_id
            WHERE kind = 'summary' AND category = ? AND position >= 0
            AND evidence_id IN {ANY_OF}""",
            *(category, list(ids)),
        )

    def overtaken_plans(self, now: datetime) -> list[RecordId]:
        sql = """SELECT id FROM records
            WHERE kind = 'fact' AND category = 'plan' AND status = 'current' AND due_at <= ?"""
        return self._db.column(sql, now)

    def note_use(self, ids: Collection[RecordId], now: datetime) -> None:
        sql = f"UPDATE records SET uses = uses + 1, used_at = ? WHERE id IN {ANY_OF}"
        self._db.run(sql, now, list(ids))

    def fading(
        self, ids: Collection[RecordId], now: datetime, life: timedelta
    ) -> dict[RecordId, float]:
        """Return how far each record has faded, from 0 for fresh to 1 for due to go."""
        rows = self._db.run(
            FADING.format(f"IN {ANY_OF.replace('?', '$3')}"),
            *(now, life // MICROSECOND, list(ids)),
        )
        return {record: min(1.0, max(0.0, spent)) for record, spent in rows}

    def faded(self, now: datetime, life: timedelta) -> list[RecordId]:
        return self._db.column(
            f"""WITH spent AS (SELECT id FROM ({FADING.format("NOT NULL")}) WHERE spent >= 1)
            FROM spent WHERE id NOT IN (SELECT replaced_by FROM records
                WHERE replaced_by NOT NULL AND id NOT IN (FROM spent))""",
            *(micros(now), life // MICROSECOND),
        )
