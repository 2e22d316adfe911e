"""The search indexes, which are filled from sealed segments and from the vault.

A write only notes which records it has touched, and the next search reads those again. Never search
within a transaction, since it takes this lock and then the database's.
"""

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

import numpy as np

from lifelog.domain.ids import RecordId
from lifelog.domain.record import Filter
from lifelog.vault.index.dirty import Changes
from lifelog.vault.index.lazy import LazyIndex, Matches
from lifelog.vault.index.nearest import VectorIndex
from lifelog.vault.index.outline import GONE, Mask, Outline
from lifelog.vault.index.segments import Segments
from lifelog.vault.index.words import WordIndex
from lifelog.vault.people.store import People
from lifelog.vault.records.filter_sql import condition
from lifelog.vault.storage.database import Database, from_micros
from lifelog_models.types import Role, Vectors

Key = TypeVar("Key")
Value = TypeVar("Value")
KEPT_FILTERS = 16
BLOCKS_A_STEP = 2


class Indexes:
    def __init__(self, db: Database, people: People, changes: Changes, segments: Segments) -> None:
        self._db = db
        self._people = people
        self._changes = changes
        self._segments = segments
        self._lock = threading.RLock()
        self._vectors: dict[tuple[Role, str], VectorIndex] = {}
        self._matches: dict[str, Matches] = {}  # The one that was used last is last.
        self._masks: dict[tuple[Filter, str], Mask] = {}
        # While they are being loaded: from when on they are whole.
        self.whole_since: datetime | None = None

    def any(self, where: Filter) -> bool:
        with self._current():
            return bool(self._mask(where).any())

    def latest(self, where: Filter, count: int) -> list[RecordId]:
        with self._current():
            rows = np.flatnonzero(self._mask(where))
            return self._outline.ids(
                rows[self._outline.starts[rows].argsort(kind="stable")[-count:]]
            )

    def matching(self, where: Filter, ids: Collection[RecordId]) -> set[RecordId]:
        with self._current():
            rows = self._outline.rows(ids)
            rows = rows[rows >= 0]
            return set(self._outline.ids(rows[self._mask(where)[rows]]))

    def neighbours(self, ids: Sequence[RecordId], reach: int) -> dict[RecordId, list[RecordId]]:
        """Return, for each turn of speech, the turns around it and itself, in order."""
        with self._current():
            return self._outline.neighbours(ids, reach)

    def words(
        self, terms: Collection[str], count: int, where: Filter, without: Collection[RecordId] = ()
    ) -> list[RecordId]:
        with self._current():
            return self._outline.ids(self._words.search(terms, count, self._mask(where, without)))

    def rarities(self, terms: Collection[str]) -> dict[str, float]:
        with self._current():
            return {term: self._words.rarity(term) for term in terms}

    def nearest(
        self,
        role: Role,
        model: str,
        query: Vectors,
        count: int,
        where: Filter,
        without: Collection[RecordId] = (),
    ) -> dict[RecordId, float]:
        """Return ids with their cosines, the best first."""
        with self._current():
            among = self._mask(where, without)
            rows, cosines = self._vector_index(role, model).nearest(query, count, among)
            return dict(zip(self._outline.ids(rows), cosines, strict=True))

    def cosines(
        self, role: Role, model: str, query: Vectors, ids: Collection[RecordId]
    ) -> dict[RecordId, float]:
        """Return the cosine of each of these records that has a vector."""
        with self._current():
            rows = self._outline.rows(ids)
            among = np.zeros(self._outline.size, bool)
            among[rows[rows >= 0]] = True
            rows, cosines = self._vector_index(role, model).nearest(query, len(ids), among)
            return dict(zip(self._outline.ids(rows), cosines, strict=True))

    def load(self, models: Mapping[Role, str], where: Filter) -> Iterator[None]:
        """Read ahead of any search, the latest records first, a little each time it is resumed."""
        try:
            while True:
                with self._current():
                    outline = self._outline
                    everything = np.ones(self._outline.size, bool)
                    indexes = [self._words, *(self._vector_index(*m) for m in models.items())]
                    if not [i for i in indexes if i.fill(everything, BLOCKS_A_STEP)]:
                        self._mask(where)
                        return
                    unread = ~np.all([i.read for i in indexes], axis=0) & (outline.kinds != GONE)
                    ends = outline.ends[unread]
                    self.whole_since = from_micros(int(ends.max()) + 1, 0) if len(ends) else None
                yield
        finally:
            self.whole_since = None

    @contextmanager
    def _current(self) -> Iterator[None]:
        with self._lock:
            try:
                self._catch_up()
            except BaseException:
                self._changes.drop(self)
                raise
            yield

    def _catch_up(self) -> None:
        if (changed := self._changes.take(self)) is None:
            self._outline: Outline = Outline(self._db)
            self._words: WordIndex = WordIndex(
                self._db, self._outline, self._segments, self._people
            )
            self._vectors = {}
            self._matches = {}
            self._masks = {}
        elif changed:
            rows = self._outline.update(changed)
            self._masks = {}
            filled: list[LazyIndex] = [
                self._words,
                *self._vectors.values(),
                *self._matches.values(),
            ]
            for index in filled:
                index.read[rows] = False

    def _vector_index(self, role: Role, model: str) -> VectorIndex:
        if (role, model) not in self._vectors:
            self._vectors = {key: index for key, index in self._vectors.items() if key[0] != role}
            self._vectors[role, model] = VectorIndex(
                self._db, self._outline, self._segments, role, model
            )
        return self._vectors[role, model]

    def _mask(self, where: Filter, without: Collection[RecordId] = ()) -> Mask:
        """Return a filter's rows. The outline decides kinds and times, and cached SQL the rest."""
        rest = replace(where, kinds=(), since=None, until=None)
        directory = self._people.directory
        key = repr(condition(rest, directory))
        if (where, key) not in self._masks:
            matches = self._matches.pop(key, None) or Matches(
                self._db, self._outline, lambda within: condition(rest, directory, within)
            )
            self._matches = _latest(self._matches) | {key: matches}
            mask = matches.narrow(self._outline.mask(where))
            self._masks = _latest(self._masks) | {(where, key): mask}
        mask = self._masks[where, key]
        if without:
            mask = mask.copy()
            left_out = self._outline.rows(without)
            mask[left_out[left_out >= 0]] = False
        return mask


def _latest(kept: dict[Key, Value]) -> dict[Key, Value]:
    return dict(list(kept.items())[1 - KEPT_FILTERS :])
