"""An index that saves its older records in segments, and reads those in place of the vault."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifelog.vault.index.lazy import LazyIndex
from lifelog.vault.index.outline import BLOCK, GONE, SPARSE, Mask, Outline, Part, Rows
from lifelog.vault.index.segments import Arrays, Segment, Segments, Unusable
from lifelog.vault.storage.database import Database

# Records that keep changing stay in RAM after this many saves, until the vault is next opened.
MOST_SAVES = 4


class Span(NamedTuple):
    rows: slice
    segment: Segment | None = None
    worth_saving: bool = False


class Saved(LazyIndex):
    thrifty = False  # If few rows of a span are wanted, it reads only those from the vault.
    paged: str | None = None  # The array that stays on the disk once it is saved.

    def __init__(
        self, db: Database, outline: Outline, segments: Segments, name: str, maker: str
    ) -> None:
        super().__init__(db, outline)
        self._segments = segments
        self._name = name
        self._maker = maker
        self._loaded: dict[Segment, slice] = {}
        self._saves: NDArray[np.uint8] = np.zeros(outline.sorted, np.uint8)
        segments.discard([s for s in segments.listed() if s.index == name and s.maker != maker])

    @abstractmethod
    def _build(self, part: Part) -> Arrays:
        """Read the part from the vault. The array `numbers` has the ids of what was found."""

    @abstractmethod
    def _hold(self, rows: Rows, arrays: Arrays, segment: Segment | None) -> None:
        """Add what was built. `rows` has each number's row, or -1 for one to leave out."""

    @abstractmethod
    def _clear(self, rows: Rows) -> None:
        """Drop whatever the index holds for these rows."""

    def fill(self, wanted: Mask, most_blocks: int | None = None) -> bool:
        listed = [segment for segment in self._segments.listed() if segment.index == self._name]
        for discarded in self._loaded.keys() - listed:
            rows = self._loaded.pop(discarded)
            self._clear(np.arange(rows.start, rows.stop))
            self.read[rows] = False
        if self.read.all():
            return False
        missing = wanted & ~self.read
        spans = [span for span in self._spans(listed) if missing[span.rows].any()]
        spans = spans[::-1][:most_blocks]
        for span in spans:
            self._fill_span(span, wanted[span.rows])
        return bool(spans)

    def _spans(self, listed: list[Segment]) -> Iterator[Span]:
        """Divide all rows into the segments, and blocks of what lies between and after them."""
        outline = self._outline
        start = 0
        for segment in sorted(listed, key=lambda segment: segment.first):
            rows = outline.between(segment.first, segment.last)
            yield from _blocks(start, rows.start, BLOCK // 16)
            yield Span(rows, segment)
            start = rows.stop
        settled = max(start, outline.sorted - BLOCK // SPARSE)  # The latest records still change.
        yield from _blocks(start, settled, BLOCK // 2)
        yield from _blocks(settled, outline.size, math.inf)

    def _fill_span(self, span: Span, wanted: Mask) -> None:
        rows = np.arange(span.rows.start, span.rows.stop)
        unread = ~self.read[span.rows]
        if span.segment and span.segment not in self._loaded:
            try:
                self._replace(rows, self._segments.read(span.segment), span.segment)
                return
            except Unusable:
                span = Span(span.rows, worth_saving=True)
        if self.thrifty and np.count_nonzero(wanted) < len(rows) // SPARSE:
            self._take(rows[unread & wanted])
            return
        # A range is not to end on a forgotten id, which would tell when that record was made.
        living = rows[self._outline.kinds[rows] != GONE]
        worth_it = span.worth_saving and len(living) and unread.mean() > 0.5
        if worth_it and self._saves[rows].max() < MOST_SAVES:
            self._take_and_save(np.arange(living[0], living[-1] + 1))
        if len(left := rows[~self.read[span.rows]]):
            self._take(left)
        if np.count_nonzero(unread) > BLOCK // 2 and self._outline.size > BLOCK:
            self._db.shed_cache()

    def _take(self, rows: Rows) -> None:
        self._replace(rows, self._build(self._outline.part(rows)), None)

    def _take_and_save(self, rows: Rows) -> None:
        self._saves[rows] += 1
        first, last = self._outline.ids(rows[[0, -1]])
        segment = self._segments.reserve(self._name, self._maker, first, last)
        arrays = self._build(self._outline.part(rows))
        head = {name: array for name, array in arrays.items() if name != self.paged}
        if segment and self._segments.write(segment, head, arrays.get(self.paged or "")):
            self._replace(rows, head, segment)
        else:
            self._replace(rows, arrays, None)

    def _replace(self, rows: Rows, arrays: Arrays, segment: Segment | None) -> None:
        found = self._outline.find(arrays["numbers"])
        # A range of ids may also hold a record that came later, which has a row of its own.
        found[(found < rows[0]) | (found > rows[-1])] = -1
        self._clear(rows)
        self._hold(found, arrays, segment)
        self.read[rows] = True
        if segment:
            self._loaded[segment] = slice(rows[0], rows[-1] + 1)


def _blocks(start: int, stop: int, least_saved: float) -> Iterator[Span]:
    edges = np.linspace(start, stop, math.ceil((stop - start) / BLOCK) + 1).astype(int).tolist()
    for first, last in pairwise(edges):
        yield Span(slice(first, last), worth_saving=last - first >= least_saved)
