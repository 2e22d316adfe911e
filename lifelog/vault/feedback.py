"""Stores the owner's feedback, and the policies that were learned from it."""

import json
import time
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum

from pydantic import TypeAdapter

from lifelog.domain.ids import RecordId
from lifelog.domain.policies import Policies, PolicyBody, PolicyKind
from lifelog.vault.storage.database import Database, from_micros

POLICIES = TypeAdapter(Policies)


class Signal(StrEnum):
    # These three have the question as their query.
    RATED = "rated"
    ANSWER = "answer"  # Given to each citation of an answer that was marked right or wrong.
    OPENED = "opened"
    RESPELLED = "respelled"  # Its query is what the turn said before.
    EDITED = "edited"
    DISMISSED = "dismissed"
    PINNED = "pinned"
    CONFIRMED = "confirmed"


class Fate(StrEnum):
    ADOPTED = "adopted"
    REJECTED = "rejected"
    ROLLED_BACK = "rolled back"


@dataclass(frozen=True)
class Mark:
    id: str
    signal: Signal
    record: RecordId
    value: float  # Above 0 for good.
    query: str | None
    at: datetime


@dataclass(frozen=True)
class PolicyVersion:
    version: int
    kind: PolicyKind
    reason: str
    figures: dict[str, float]
    status: Fate
    at: datetime


class Feedback:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self, mark: str, signal: Signal, record: RecordId, value: float, query: str | None
    ) -> None:
        self._db.run(
            "INSERT INTO feedback SELECT ?, ?, ?, id, ?, ? FROM records WHERE id = ?",
            *(mark, signal, query, value, time.time_ns() // 1000, record),
        )

    def remove(self, mark: str) -> None:
        self._db.run("DELETE FROM feedback WHERE id = ?", mark)
        self.unlearn()

    def marks(self, condition: str = "true") -> list[Mark]:
        """Return the marks, oldest first."""
        rows = self._db.run(
            f"""SELECT id, signal, record_id, value, query, added_at FROM feedback
            WHERE {condition} ORDER BY added_at"""
        )
        return [Mark(i, Signal(s), r, v, q, from_micros(at, 0)) for i, s, r, v, q, at in rows]

    def heeded(self) -> list[Mark]:
        """Return the marks, except those that only rolled-back versions have learned from."""
        taught = "SELECT kind, unnest(taught_by) AS mark FROM policies WHERE status = "
        return self.marks(
            f"""id NOT IN (SELECT mark FROM (
                {taught} '{Fate.ROLLED_BACK}' EXCEPT {taught} '{Fate.ADOPTED}'))"""
        )

    def add_version(
        self,
        kind: PolicyKind,
        body: PolicyBody | None,
        reason: str,
        figures: Mapping[str, float],
        taught_by: Collection[str],
        status: Fate,
    ) -> None:
        self._db.run(
            """INSERT INTO policies SELECT coalesce(max(version), 0) + 1, ?, ?, ?, ?,
            from_json(?, '["VARCHAR"]'), ?, ? FROM policies""",
            *(kind, json.dumps(body, default=asdict), reason, json.dumps(figures), list(taught_by)),
            *(status, time.time_ns() // 1000),
        )

    def versions(self) -> list[PolicyVersion]:
        rows = self._db.run(
            "SELECT version, kind, reason, figures, status, added_at FROM policies ORDER BY version"
        )
        return [
            PolicyVersion(
                n,
                PolicyKind(kind),
                reason,
                json.loads(figures),
                Fate(s),
                from_micros(at, 0).astimezone(),
            )
            for n, kind, reason, figures, s, at in rows
        ]

    def adopted(self) -> Policies:
        sql = "SELECT kind, arg_max(body, version) FROM policies WHERE status = ? GROUP BY kind"
        bodies = {kind: json.loads(body) for kind, body in self._db.run(sql, Fate.ADOPTED)}
        return POLICIES.validate_python(bodies)

    def last_taught_by(self, kind: PolicyKind) -> set[str]:
        sql = "SELECT arg_max(taught_by, version) FROM policies WHERE kind = ?"
        return set(self._db.value(sql, kind) or ())

    def roll_back(self, version: int) -> None:
        self._db.run("UPDATE policies SET status = ? WHERE version = ?", Fate.ROLLED_BACK, version)

    def clear(self) -> None:
        """Forget all feedback and all that was learned."""
        self._db.run("DELETE FROM feedback; DELETE FROM policies")

    def unlearn(self) -> None:
        """Delete versions whose feedback is gone. A rolled-back one is emptied, and stays."""
        rows = self._db.run(
            """SELECT version, status, list(mark) FILTER (id NOT NULL)
            FROM (SELECT version, status, unnest(taught_by) AS mark FROM policies)
            LEFT JOIN feedback ON id = mark GROUP BY ALL HAVING count(id) < count(*)"""
        )
        for version, status, left in rows:
            if status == Fate.ROLLED_BACK:
                self._db.run(
                    """UPDATE policies SET body = 'null', reason = '', figures = '{}',
                    taught_by = from_json(?, '["VARCHAR"]') WHERE version = ?""",
                    *(left or [], version),
                )
            else:
                self._db.run("DELETE FROM policies WHERE version = ?", version)
