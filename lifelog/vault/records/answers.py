"""Stores what an answer in chat has beside its message: its rounds, and how it turned out."""

from collections.abc import Sequence
from dataclasses import dataclass

from lifelog.domain.ids import RecordId
from lifelog.domain.record import Step
from lifelog.vault.storage.database import Database


@dataclass(frozen=True)
class Result:
    answered: bool = False
    quoted: bool = False  # It quotes what a search found, since no model worded an answer.


class Answers:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, message: RecordId, result: Result, steps: Sequence[Step]) -> None:
        rows = [{"message_id": message, "position": n} | vars(s) for n, s in enumerate(steps)]
        self._db.insert("steps", rows)
        self._db.insert("answers", [{"message_id": message} | vars(result)])

    def result(self, message: RecordId) -> Result:
        rows = self._db.run("SELECT answered, quoted FROM answers WHERE message_id = ?", message)
        return Result(*rows[0]) if rows else Result()

    def steps(self, message: RecordId) -> list[Step]:
        sql = "SELECT tool, query, found FROM steps WHERE message_id = ? ORDER BY position"
        rows = self._db.run(sql, message)
        return [Step(tool, query, tuple(found)) for tool, query, found in rows]
