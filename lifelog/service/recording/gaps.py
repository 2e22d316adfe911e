"""Stores the time that was not recorded."""

import threading
from datetime import datetime, timedelta

from lifelog.domain.gaps import Gap
from lifelog.domain.ids import RecordId
from lifelog.domain.record import Record
from lifelog.vault.vault import Vault

MIN_GAP = timedelta(seconds=1)
SAVE_EVERY = timedelta(seconds=30)


class Gaps:
    """A gap is stored soon after it begins and prolonged while it lasts, so a crash keeps it."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._lock = threading.Lock()
        self._unsaved: dict[RecordId, Record] = {}
        self._stored: set[str] = set()  # Those of the last saving.
        self._saved_at: datetime | None = None

    def note(self, gap: Gap) -> None:
        """Note a gap without waiting for the vault. The same start and reason mean the same gap."""
        if gap.end - gap.start >= MIN_GAP:
            record = gap.record()
            with self._lock:
                self._unsaved[record.id] = record

    def accounted_until(self) -> datetime | None:
        """Up to this moment, all time is either recorded or a gap."""
        return self._vault.state.recorded_until.get()

    def save_if_due(self, now: datetime) -> None:
        with self._lock:
            new = not self._unsaved.keys() <= self._stored
        if new or not self._saved_at or abs(now - self._saved_at) >= SAVE_EVERY:
            self.save(now)

    def save(self, now: datetime) -> None:
        records = self._vault.records
        with self._vault.transaction():
            with self._lock:
                gaps = dict(self._unsaved)
            for name, gap in gaps.items():
                if records.get([name]):
                    records.prolong(name, gap.end)
                else:
                    records.add([gap])
            self._vault.state.recorded_until.set(now)
        with self._lock:
            self._unsaved = {n: gap for n, gap in self._unsaved.items() if gap != gaps.get(n)}
            self._stored = set(gaps)
            self._saved_at = now
