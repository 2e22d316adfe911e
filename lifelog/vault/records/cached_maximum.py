"""Caches a per-person maximum over all records, and updates it from the newest records."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import Generic, TypeVar

from lifelog.domain.ids import EntityId
from lifelog.vault.records import browse
from lifelog.vault.records.browse import Portrait
from lifelog.vault.vault import Vault

Value = TypeVar("Value", datetime, Portrait)
OVERLAP_US = 3600 * 10**6  # A stay is prolonged after it is stored.
AFRESH_S = 3600  # For what upkeep has changed in older records.


class CachedMaximum(Generic[Value]):
    """For each person, the greatest value that `query` gives for any of their entities."""

    def __init__(self, query: Callable[[Vault, int], dict[EntityId, Value]]) -> None:
        self._query: Callable[[Vault, int], dict[EntityId, Value]] = query
        self._values: dict[EntityId, Value] = {}
        self._state: object = None
        self._after = -1

    def read(self, vault: Vault, now: datetime) -> dict[EntityId, Value]:
        with vault.db.lock:
            _count, *corrections = browse.stamp(vault)
            retained = vault.state.retained_at.get()
            state = corrections, vault.erasures, retained, now.timestamp() // AFRESH_S
            if state != self._state:
                self._state = state
                self._values = {}
                self._after = -1
            for entity, value in self._query(vault, self._after).items():
                self._values[entity] = max(value, self._values.get(entity, value))
            self._after = time.time_ns() // 1000 - OVERLAP_US
            directory = vault.people.directory
            known = (
                (v, entity) for entity, v in self._values.items() if entity in directory.entities
            )
            return {directory.person(entity): value for value, entity in sorted(known)}
