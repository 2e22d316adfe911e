"""What every index shares: it reads a block of records only once a search needs one of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from lifelog.vault.index.outline import BLOCK, NUMBER, Mask, Outline, with_room
from lifelog.vault.records.filter_sql import Condition
from lifelog.vault.storage.database import Database


class LazyIndex(ABC):
    def __init__(self, db: Database, outline: Outline) -> None:
        self._db, self._outline = db, outline
        self._read: Mask = np.zeros(0, bool)

    @property
    def read(self) -> Mask:
        self._read = with_room(self._read, self._outline.size)
        return self._read[: self._outline.size]

    @abstractmethod
    def fill(self, wanted: Mask) -> bool:
        """Read the blocks that have a wanted row, the last first. True if there were any."""


class Matches(LazyIndex):
    """Which records meet a condition."""

    def __init__(
        self, db: Database, outline: Outline, within: Callable[[Condition], Condition]
    ) -> None:
        super().__init__(db, outline)
        self._within = within
        self._mask: Mask = np.zeros(0, bool)

    def narrow(self, wanted: Mask) -> Mask:
        self._mask = with_room(self._mask, len(wanted))
        self.fill(wanted)
        return wanted & self._mask[: len(wanted)]

    def fill(self, wanted: Mask) -> bool:
        missing = wanted & ~self.read
        firsts = [n for n in range(0, len(wanted), BLOCK) if missing[n : n + BLOCK].any()]
        for first in reversed(firsts):
            part = self._outline.part(first + np.flatnonzero(~self.read[first : first + BLOCK]))
            sql, *parameters = self._within(part.of("id"))
            (numbers,) = self._db.arrays(
                f"SELECT {NUMBER.format('id')} FROM records WHERE {sql}", *parameters
            )
            rows = self._outline.find(numbers)
            self._mask[part.rows] = False
            self._mask[rows[rows >= 0]] = True
            self.read[part.rows] = True
        return bool(firsts)
