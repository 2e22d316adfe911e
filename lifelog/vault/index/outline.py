"""A few numbers for each record, as columns. Its row here is a record's number in every index."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from lifelog.domain.ids import RecordId
from lifelog.domain.record import Filter, Kind
from lifelog.vault.records.filter_sql import Condition
from lifelog.vault.records.overview import ONE_TALK
from lifelog.vault.storage.database import ANY_OF, Database, micros

Item = TypeVar("Item", bound=np.generic)
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
BLOCK = 32768  # Rows that are read at a time. That holds the vault for a tenth of a second.
SPARSE = 8  # Fewer than one row in this many are picked out, and not scanned for.
GONE = 0
CODES = {kind: code for code, kind in enumerate(Kind, 1)}
NUMBER = "('0x' || {})::UBIGINT"
COLUMNS = f"""{NUMBER.format("id")}, list_position({[k.value for k in Kind]}, kind)::UTINYINT,
    start_at, end_at, hash(source)"""


def with_room(array: NDArray[Item], size: int) -> NDArray[Item]:
    """Return the array, grown to at least this length. Unwritten room takes no memory."""
    if len(array) >= size:
        return array
    longer = np.zeros((size + size // 4 + 1024, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


@dataclass(frozen=True)
class Part:
    """Rows that are to be read, and the test that a column of ids is of one of them."""

    rows: Rows
    test: Condition

    def of(self, column: str) -> Condition:
        return f"{column} {self.test[0]}", *self.test[1:]


class Outline:
    def __init__(self, db: Database) -> None:
        self._db = db
        columns = db.arrays(f"SELECT {COLUMNS} FROM records")
        order = np.argsort(columns[0], kind="stable")
        self._columns = [column[order] for column in columns]
        self.size = self.sorted = len(order)
        self._later: dict[int, int] = {}  # The rows after those that are sorted by id.
        self._turns: tuple[Rows, NDArray[np.int64]] | None = None

    def _column(self, place: int) -> NDArray[Any]:
        return self._columns[place][: self.size]

    numbers = property(lambda self: self._column(0))
    kinds = property(lambda self: self._column(1))
    starts = property(lambda self: self._column(2))
    ends = property(lambda self: self._column(3))
    sources = property(lambda self: self._column(4))

    def ids(self, rows: Rows) -> list[RecordId]:
        return [RecordId(f"{number:016x}") for number in self.numbers[rows].tolist()]

    def rows(self, ids: Collection[RecordId]) -> Rows:
        """Return each record's row, or -1 if it has none."""
        return self.find(np.array([int(record, 16) for record in ids], np.uint64))

    def find(self, numbers: NDArray[np.uint64]) -> Rows:
        known = self.numbers[: self.sorted]
        rows = np.full(len(numbers), -1)
        if len(known):
            places = np.minimum(np.searchsorted(known, numbers), len(known) - 1)
            rows = np.where(known[places] == numbers, places, -1)
        others = np.flatnonzero(rows < 0)
        rows[others] = [self._later.get(number, -1) for number in numbers[others].tolist()]
        return rows

    def update(self, ids: Collection[RecordId]) -> Rows:
        """Read these records again, and return their rows."""
        found = self._db.arrays(f"SELECT {COLUMNS} FROM records WHERE id IN {ANY_OF}", list(ids))
        for number in np.sort(found[0][self.find(found[0]) < 0]).tolist():
            self._later[number] = self.size
            self.size += 1
        self._columns = [with_room(column, self.size) for column in self._columns]
        rows = self.rows(ids)
        self.kinds[rows[rows >= 0]] = GONE
        for column, values in zip(self._columns, found, strict=True):
            column[self.find(found[0])] = values
        if (found[1] == CODES[Kind.SPEECH]).any():
            self._turns = None
        return rows[rows >= 0]

    def mask(self, where: Filter) -> Mask:
        """Return the rows that match a filter's kinds and times."""
        mask: Mask = self.kinds != GONE
        for kind in set(Kind).difference(where.kinds or Kind):
            mask &= self.kinds != CODES[kind]
        if where.since:
            mask &= self.ends >= micros(where.since)
        if where.until:
            mask &= self.starts < micros(where.until)
        return mask

    def between(self, first: str, last: str) -> slice:
        """Return the rows of a range of ids, less any that came later."""
        known = self.numbers[: self.sorted]
        start = known.searchsorted(np.uint64(int(first, 16)))
        return slice(int(start), int(known.searchsorted(np.uint64(int(last, 16)), "right")))

    def part(self, rows: Rows) -> Part:
        if rows[-1] < self.sorted and rows[-1] - rows[0] == len(rows) - 1:
            return Part(rows, ("BETWEEN ? AND ?", *self.ids(rows[[0, -1]])))
        return Part(rows, (f"IN {ANY_OF}", self.ids(rows)))

    def neighbours(self, ids: Sequence[RecordId], reach: int) -> dict[RecordId, list[RecordId]]:
        if self._turns is None:
            speech = np.flatnonzero(self.kinds == CODES[Kind.SPEECH])
            ordered = speech[np.argsort(self.starts[speech], kind="stable")]
            self._turns = ordered, self.starts[ordered]
        (turns, starts), rows, runs = self._turns, self.rows(ids), {}
        kinds = self.kinds
        sources = self.sources
        apart = ONE_TALK // timedelta(microseconds=1)
        for record, row in zip(ids, rows.tolist(), strict=True):
            if row >= 0 and kinds[row] == CODES[Kind.SPEECH]:
                first, last = starts.searchsorted(
                    (self.starts[row] - apart, self.ends[row] + apart + 1)
                )
                near = turns[first:last]
                near = near[(sources[near] == sources[row]) & (kinds[near] != GONE)]
                place = int((near == row).argmax())
                runs[record] = self.ids(near[max(0, place - reach) : place + reach + 1])
        return runs
