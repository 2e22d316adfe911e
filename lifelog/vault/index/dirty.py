"""Tells whoever keeps something in RAM which records to read again."""

from collections import deque
from collections.abc import Collection

from lifelog.domain.ids import RecordId
from lifelog.vault.index.segments import Segments
from lifelog.vault.storage.database import Database
from lifelog_models.types import Role

LATEST = 256
WORDS = "words"
SAVED = (WORDS, Role.TEXT, Role.PICTURES)  # The indexes that have segments.


class Changes:
    """Tracks changed records. A write that is rolled back only costs a needless read."""

    def __init__(self, db: Database, segments: Segments) -> None:
        self._db, self._segments = db, segments
        self._unread: dict[object, set[RecordId]] = {}
        self._latest: deque[RecordId] = deque(maxlen=LATEST)
        self._notes = 0

    @property
    def version(self) -> tuple[int, int]:
        """A value that differs after any change to a record, for caches to compare."""
        return self._notes, self._db.rollbacks

    def note(self, ids: Collection[RecordId], outdating: Collection[str] = SAVED) -> None:
        """Mark records as changed. Call it in the transaction that changes them or a vector.

        A change that leaves words, people and vectors as they are need outdate no saved index.
        """
        with self._db.lock:
            self._segments.outdate(ids, outdating)
            self._latest.extend(ids)
            self._notes += 1
            for unread in self._unread.values():
                unread.update(ids)

    def latest(self) -> list[RecordId]:
        """Return the records that changed last, the latest first."""
        with self._db.lock:
            return list(reversed(self._latest))

    def take(self, reader: object) -> set[RecordId] | None:
        """Return what was noted since this reader last asked. None the first time."""
        if self._unread.get(reader) == set():
            return set()  # So that a search need not wait for another thread's reading.
        with self._db.lock:
            unread = self._unread.get(reader)
            self._unread[reader] = set()
            return unread

    def drop(self, reader: object) -> None:
        """Make a reader start over, after it has failed to read what it took."""
        with self._db.lock:
            self._unread.pop(reader, None)
