"""What has been taken in, and what work on it remains."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from lifelog.vault.storage.database import ANY_OF, Database, from_micros, offset_of

MAX_FAILURES = 3  # After these a subject is set aside, so that it cannot hold up the rest.


class Task(StrEnum):
    MEMORIZE = "memorize"  # A clip. It is listed only once it has failed.
    DESCRIBE = "describe"  # A clip.
    EXTRACT = "extract"  # A turn. It is listed only once reading it has failed.
    FACES = "faces"  # A frame that was kept while that role was switched off.
    VOICES = "voices"  # A turn that was kept while that role was switched off.
    WORDS = "words"  # A turn without words. It is listed only once it has failed.
    WRITING = "writing"  # A frame that is still to be read. It is listed only once it has failed.
    THINGS = "things"  # The same, for the things in it.
    PRINTS = "prints"  # A record whose print is an earlier model's. It too is listed only then.


@dataclass(frozen=True)
class Import:
    id: str
    name: str
    start: datetime
    complete: bool = False


class Backlog:
    def __init__(self, db: Database) -> None:
        self._db = db

    def find_import(self, digest: str) -> Import | None:
        sql = "SELECT name, start_at, utc_offset, complete FROM imports WHERE id = ?"
        for name, start, offset, complete in self._db.run(sql, digest):
            return Import(digest, name, from_micros(start, offset), complete)
        return None

    def save_import(self, file: Import) -> None:
        times = {"start_at": file.start, "utc_offset": offset_of(file.start)}
        row = {"id": file.id, "name": file.name, "complete": file.complete} | times
        self._db.insert("imports", [row], "OR REPLACE")

    def has_clip(self, clip: str) -> bool:
        return bool(self._db.run("SELECT 1 FROM clips WHERE id = ?", clip))

    def add_clip(self, clip: str, import_id: str | None, start: datetime, end: datetime) -> None:
        self._db.run("INSERT INTO clips VALUES (?, ?, ?, ?)", clip, import_id, start, end)

    def clips_of(self, import_id: str) -> list[str]:
        return self._db.column("SELECT id FROM clips WHERE import_id = ?", import_id)

    def live_clips(self, since: datetime) -> list[str]:
        sql = "SELECT id FROM clips WHERE import_id IS NULL AND end_at >= ?"
        return self._db.column(sql, since)

    def queue(self, task: Task, subject: str) -> None:
        sql = "INSERT OR IGNORE INTO backlog VALUES (?, ?, 0, ?)"
        self._db.run(sql, task, subject, time.time_ns() // 1000)

    def finish(self, task: Task, subject: str) -> None:
        self._db.run("DELETE FROM backlog WHERE task = ? AND subject = ?", task, subject)

    def fail(self, task: Task, subject: str) -> None:
        with self._db.transaction():
            self.queue(task, subject)
            sql = "UPDATE backlog SET failures = failures + 1 WHERE task = ? AND subject = ?"
            self._db.run(sql, task, subject)

    def waiting(self, task: Task) -> list[str]:
        sql = "SELECT subject FROM backlog WHERE task = ? AND failures < ? ORDER BY added_at"
        return self._db.column(sql, task, MAX_FAILURES)

    def set_aside(self, task: Task) -> list[str]:
        sql = "SELECT subject FROM backlog WHERE task = ? AND failures >= ?"
        return self._db.column(sql, task, MAX_FAILURES)

    def counts(self, task: Task) -> tuple[int, int]:
        """Return how many subjects wait for this task, and how many of any task are set aside."""
        sql = """SELECT count(*) FILTER (task = $1 AND failures < $2),
            count(*) FILTER (failures >= $2) FROM backlog"""
        ((waiting, set_aside),) = self._db.run(sql, task, MAX_FAILURES)
        return waiting, set_aside

    def shed_descriptions(self, keep: int) -> None:
        """Drop the descriptions of all but the newest live clips from the backlog."""
        self._db.run(
            """DELETE FROM backlog WHERE task = $1 AND subject IN (
                SELECT subject FROM backlog JOIN clips ON id = subject
                WHERE task = $1 AND import_id IS NULL ORDER BY added_at DESC OFFSET $2)""",
            *(Task.DESCRIBE, keep),
        )

    def retry(self, task: Task, subjects: Collection[str]) -> None:
        sql = f"UPDATE backlog SET failures = 0 WHERE task = ? AND subject IN {ANY_OF}"
        self._db.run(sql, task, list(subjects))
