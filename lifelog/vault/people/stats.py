"""Sums over all speech and sightings: who was met when, and with whom.

Each takes about a second over a year of records, and is needed after every clip. So it is kept and
added to, and is made afresh only after a correction or a removal.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.kinds import HAS_PERSON
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.storage.database import ANY_OF, Database

# Each gives a key, then a count and a sum, for the records whose ids pass the test `{0}`.
DAYS = f"""WITH met AS MATERIALIZED (
        SELECT id, (start_at // 1000000 + utc_offset) // 86400 AS day FROM records
        WHERE {kind_in(HAS_PERSON)} AND id {{0}})
    SELECT entity_id, day, count(*), 0 FROM mentions JOIN met ON id = record_id GROUP BY 1, 2"""
INTERLOCUTORS = """WITH turns AS MATERIALIZED (
        SELECT id, clip_id FROM records WHERE kind = 'speech' AND id {0}),
    spoke AS (SELECT DISTINCT clip_id, entity_id FROM mentions JOIN turns ON id = record_id)
    SELECT a.entity_id, b.entity_id, count(*), 0 FROM spoke a JOIN spoke b USING (clip_id)
    WHERE a.entity_id != b.entity_id GROUP BY 1, 2"""
VOTES = """SELECT voice.entity_id, face.entity_id, count(*), sum(log_odds)
    FROM (FROM votes WHERE speech_id {0})
    JOIN mentions voice ON voice.record_id = speech_id
    JOIN mentions face ON face.record_id = sighting_id GROUP BY 1, 2"""
BESIDE = """SELECT x.entity_id, y.entity_id, count(*), 0 FROM (FROM beside WHERE a {0})
    JOIN mentions x ON x.record_id = a JOIN mentions y ON y.record_id = b GROUP BY 1, 2"""

Sums = dict[tuple[Any, ...], tuple[int, float]]


class Vote(NamedTuple):
    """The summed evidence that a face's mouth kept time with a voice."""

    voice: EntityId
    face: EntityId
    log_odds: float


class PeopleStats:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._rollbacks = db.rollbacks
        self._sums: dict[str, Sums] = {}
        self._added: dict[str, set[str]] = defaultdict(set)

    def days(self) -> list[tuple[EntityId, int]]:
        return list(self._summed(DAYS))

    def interlocutors(self) -> list[tuple[EntityId, EntityId]]:
        """Entities that were told apart as two speakers of one clip."""
        return list(self._summed(INTERLOCUTORS))

    def beside(self) -> list[tuple[EntityId, EntityId]]:
        return list(self._summed(BESIDE))

    def votes(self) -> list[Vote]:
        """Sum the votes between the entities that their records belong to now."""
        return [Vote(voice, face, odds) for (voice, face), (_, odds) in self._summed(VOTES).items()]

    def best_vote(self, voice: EntityId, face: EntityId) -> list[RecordId]:
        """Return the turn and the sighting that speak most for a link between two entities."""
        sql = """SELECT speech_id, sighting_id FROM votes
            WHERE speech_id IN (SELECT record_id FROM mentions WHERE entity_id = ?)
            AND sighting_id IN (SELECT record_id FROM mentions WHERE entity_id = ?)
            ORDER BY log_odds DESC LIMIT 1"""
        return [record for row in self._db.run(sql, voice, face) for record in row]

    def add_vote(
        self, speech: RecordId, sighting: RecordId, seconds: float, log_odds: float
    ) -> None:
        """Store a vote. Call it in the transaction that stores the turn."""
        self._db.run("INSERT INTO votes VALUES (?, ?, ?, ?)", speech, sighting, seconds, log_odds)
        self.added([speech], (VOTES,))

    def added(self, ids: Collection[RecordId], to: Collection[str] = (DAYS, INTERLOCUTORS)) -> None:
        with self._db.lock:
            for sql in self._sums.keys() & to:
                self._added[sql].update(ids)

    def outdated(self, beside: bool = True) -> None:
        with self._db.lock:
            self._sums = {} if beside else {s: v for s, v in self._sums.items() if s == BESIDE}

    def _summed(self, sql: str) -> Sums:
        with self._db.lock:
            if self._rollbacks != self._db.rollbacks:
                self._sums = {}
                self._rollbacks = self._db.rollbacks
            sums, added = self._sums.pop(sql, None), self._added.pop(sql, None)
            if sums is None:
                sums = {}
                rows = self._db.run(sql.format("NOT NULL"))
            else:
                test = f"IN {ANY_OF.replace('?', '$1')}"
                rows = self._db.run(sql.format(test), added) if added else []
            for *key, count, total in rows:
                before = sums.get(tuple(key), (0, 0))
                sums[tuple(key)] = before[0] + count, before[1] + total
            self._sums[sql] = sums
            return dict(sums)
