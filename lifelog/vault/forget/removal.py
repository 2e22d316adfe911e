"""Takes records out of the vault, with all that stands on them."""

from collections import defaultdict
from collections.abc import Callable, Collection

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.kinds import HAS_PERSON, STATED
from lifelog.domain.record import reference
from lifelog.vault.forget.cascade import Reach, reach_of
from lifelog.vault.index.dirty import Changes
from lifelog.vault.people.stats import PeopleStats
from lifelog.vault.records.backlog import Backlog, Task
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.records.versions import Versions
from lifelog.vault.storage.database import ANY_OF, Database

# Each table's columns that hold a record's id. A row goes with any of its records.
ROWS = {
    "records": ("id",),
    "evidence": ("record_id", "evidence_id"),
    "versions": ("record_id",),
    "media": ("record_id",),
    "frame_words": ("record_id",),
    "frame_regions": ("record_id",),
    "reminders": ("record_id",),
    "mentions": ("record_id",),
    "relations": ("fact_id",),
    "prints": ("record_id",),
    "votes": ("speech_id", "sighting_id"),
    "beside": ("a", "b"),
    "suggestions": ("subject",),
    "steps": ("message_id",),
    "answers": ("message_id",),
    "feedback": ("record_id",),
    "backlog": ("subject",),
}
# The same for columns that hold a list of ids.
LISTS = {"suggestions": "evidence", "edits": "touches"}


class Removal:
    def __init__(
        self,
        db: Database,
        versions: Versions,
        changes: Changes,
        stats: PeopleStats,
        removed: Callable[[list[RecordId]], None],
    ) -> None:
        self._db = db
        self._versions = versions
        self._removed = removed
        self._changes, self._stats = changes, stats

    def withdraw(self, derived: Collection[RecordId]) -> None:
        """Drop derived records, and the summaries over them. Chat keeps what it said of them."""
        with self._db.transaction():
            self.apply(reach_of(self._db, derived, forgetting=False))

    def retract(self, fact: RecordId) -> None:
        """Drop a fact that the owner takes back, and its share in one that it was joined to."""
        with self._db.transaction():
            for kept, evidence in self._db.run(
                """SELECT replaced_by, evidence_id FROM records JOIN evidence ON id = record_id
                WHERE id = ? AND outcome = 'joined'""",
                fact,
            ):
                self._versions.cite(kept, evidence, present=False)
            self.withdraw([fact])

    def unsettle(self, corrected: RecordId) -> None:
        """Drop what was derived from a record as it was, and have that written anew."""
        with self._db.transaction():
            reach = reach_of(self._db, [corrected], forgetting=False)
            self.describe_again(reach)
            self.apply(Reach(reach.gone - {corrected}, reach.trimmed), lost=[corrected])

    def describe_again(self, reach: Reach) -> None:
        """Queue the clips whose episode goes, and the turns whose facts go."""
        facts = self._ids("kind = 'fact'", reach.gone)
        clips = self._clips({*reach.gone, *(e for _, e, at in self._evidence(facts) if at >= 0)})
        for clip in self._db.column(f"SELECT id FROM clips WHERE id IN {ANY_OF}", clips):
            Backlog(self._db).queue(Task.DESCRIBE, clip)
        turns = {*reach.gone, *(e for _, e, at in self._evidence(facts) if at >= 0)}
        sql = f"UPDATE records SET judged = false WHERE {kind_in(STATED)} AND id IN {ANY_OF}"
        self._db.run(sql, turns)

    def _ids(self, test: str, ids: Collection[RecordId]) -> list[RecordId]:
        sql = f"SELECT id FROM records WHERE {test} AND id IN {ANY_OF}"
        return self._db.column(sql, list(ids)) if ids else []

    def _clips(self, ids: Collection[RecordId]) -> list[str]:
        sql = f"SELECT DISTINCT clip_id FROM records WHERE clip_id NOT NULL AND id IN {ANY_OF}"
        return self._db.column(sql, list(ids))

    def _evidence(
        self, ids: Collection[RecordId], by: str = "record_id"
    ) -> list[tuple[RecordId, RecordId, int]]:
        sql = f"SELECT record_id, evidence_id, position FROM evidence WHERE {by} IN {ANY_OF}"
        return self._db.run(sql, list(ids)) if ids else []

    def apply(self, reach: Reach, lost: Collection[RecordId] = ()) -> None:
        """`lost` are records that stay, but that the trimmed facts no longer stand on."""
        db, gone = self._db, reach.gone
        with db.transaction():
            clips = self._clips(gone)
            sensed = self._ids(kind_in(HAS_PERSON), gone)
            self._leave_traces(gone)
            self._release(gone)
            self._unanchor(gone)
            db.run(
                f"DELETE FROM evidence WHERE record_id IN {ANY_OF} AND evidence_id IN {ANY_OF}",
                *(reach.trimmed, list(lost)),
            )
            db.run(f"UPDATE listings SET portrait = NULL WHERE portrait IN {ANY_OF}", gone)
            thinned = {
                table
                for table, columns in ROWS.items()
                for column in columns
                if db.value(f"DELETE FROM {table} WHERE {column} IN {ANY_OF}", gone)
            }
            if sensed:
                self._stats.outdated(beside="beside" in thinned)
            self.drop_lists(gone)
            self._versions.weigh(reach.trimmed)
            db.run(
                f"""UPDATE records SET source = first.source, clip_id = first.clip_id FROM (
                    SELECT DISTINCT ON (record_id) record_id, source, clip_id FROM evidence
                    JOIN records ON id = evidence_id WHERE position >= 0 AND record_id IN {ANY_OF}
                    ORDER BY position) first WHERE id = record_id""",
                reach.trimmed,
            )
            db.run(
                """DELETE FROM entities WHERE kind = 'thing' AND id NOT IN (
                    SELECT subject_id FROM relations UNION SELECT object_id FROM relations)"""
            )
            left = db.column(
                f"SELECT DISTINCT clip_id FROM records WHERE clip_id IN {ANY_OF}", clips
            )
            db.run(
                f"DELETE FROM backlog WHERE task = 'describe' AND subject IN {ANY_OF}",
                set(clips).difference(left),
            )
            self._removed(list(gone))

    def drop_lists(self, ids: Collection[RecordId | EntityId]) -> None:
        """Delete the suggestions and the undo history that involve these records or entities."""
        for table, column in LISTS.items():
            self._db.run(
                f"""DELETE FROM {table} WHERE id IN (
                    SELECT id FROM (SELECT id, unnest({column}) AS one FROM {table})
                    WHERE one IN {ANY_OF})""",
                list(ids),
            )

    def _leave_traces(self, gone: Collection[RecordId]) -> None:
        """Pass a removed record's evidence on to what cited it, so a later forgetting finds that.

        And what a summary stood on is to be summarized again.
        """
        lost, under = set(gone), defaultdict(set)
        grounds = self._evidence(gone)
        for record, evidence, _ in grounds:
            under[record].add(evidence)
        citing = [row for row in self._evidence(gone, "evidence_id") if row[0] not in lost]
        facts = set(self._ids("kind = 'fact'", {row[0] for row in citing}))
        links = {(heir, cited) for heir, cited, at in citing if at < 0 or heir not in facts}
        shown = self._db.run(
            f"""FROM (SELECT message_id, unnest(found) AS id FROM steps) WHERE id IN {ANY_OF}""",
            gone,
        )
        by_model = set(self._ids("written_by LIKE 'model:%'", {row[0] for row in shown} - lost))
        new = links = links | {link for link in shown if link[0] in by_model}
        while new := {(heir, below) for heir, cited in new for below in under[cited]} - links:
            links = links | new
        self._db.insert(
            "evidence",
            [
                {"record_id": heir, "evidence_id": cited, "position": -1}
                for heir, cited in links
                if cited not in lost
            ],
            "OR IGNORE",
        )
        summaries = set(self._ids("kind = 'summary'", gone))
        self._db.run(
            f"UPDATE records SET summarized = false WHERE id IN {ANY_OF}",
            {evidence for record, evidence, _ in grounds if record in summaries},
        )

    def _release(self, gone: Collection[RecordId]) -> None:
        """Facts that a lost one had overruled hold again, until they are judged anew."""
        freed = self._db.column(f"SELECT id FROM records WHERE replaced_by IN {ANY_OF}", gone)
        if freed:
            self._db.run(
                f"""UPDATE records SET status = 'current', replaced_by = NULL, held_until = NULL,
                outcome = NULL, judged = false, summarized = false WHERE id IN {ANY_OF}""",
                freed,
            )
            self._changes.note(freed, outdating=())

    def _unanchor(self, gone: Collection[RecordId]) -> None:
        """Make facts that referred to someone through a removed record refer to their entity."""
        for fact, entity, via in self._db.run(
            f"""SELECT record_id, entity_id, via FROM mentions
            WHERE via IN {ANY_OF} AND record_id NOT IN {ANY_OF}""",
            *(gone, gone),
        ):
            for table, key in (("records", "id"), ("versions", "record_id")):
                sql = f"UPDATE {table} SET text = replace(text, ?, ?) WHERE {key} = ?"
                self._db.run(sql, reference(via), reference(entity), fact)
            self._db.run(
                """INSERT OR IGNORE INTO relations SELECT fact_id,
                    if(subject_id = $2, $3, subject_id), predicate,
                    if(object_id = $2, $3, object_id)
                FROM relations WHERE fact_id = $1""",
                *(fact, via, entity),
            )
            sql = "DELETE FROM relations WHERE fact_id = ? AND ? IN (subject_id, object_id)"
            self._db.run(sql, fact, via)
            self._db.run(
                "UPDATE mentions SET via = NULL WHERE record_id = ? AND via = ?", fact, via
            )
