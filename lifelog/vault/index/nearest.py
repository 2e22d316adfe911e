"""Nearest vectors: a first pass over their signs, and then exact cosines for the best of that."""

import numpy as np
from numpy.typing import NDArray

from lifelog.vault.index.outline import BLOCK, NUMBER, SPARSE, Mask, Outline, Part, Rows, with_room
from lifelog.vault.index.saved import Saved
from lifelog.vault.index.segments import Arrays, Segment, Segments, Unusable
from lifelog.vault.index.vectors import pack, unpack
from lifelog.vault.storage.database import Database
from lifelog_models.types import Role, Vectors

Packed = NDArray[np.int8]
RESCORED = 1500  # Of a million, these hold 99% of the top ten. See benchmarks/scale.py.
SIFTED = 20  # Times as many go on to the second half of the signs.
SAMPLE_STEP = 16
FAR = 2**13  # More signs than any vector has.


def _signs(vectors: Packed) -> NDArray[np.uint64]:
    packed = np.packbits(vectors > 0, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)


class VectorIndex(Saved):
    """Nearest-neighbour search. RAM holds only the signs of saved text vectors."""

    thrifty = True  # Comparing facts is not to load the vectors of all speech.

    def __init__(
        self, db: Database, outline: Outline, segments: Segments, role: Role, model: str
    ) -> None:
        super().__init__(db, outline, segments, role, model)
        # Words and pictures lie too far apart for their signs to agree, and frames are few.
        self.paged = "vectors" if role is Role.TEXT else None
        self._has: Mask = np.zeros(0, bool)
        self._signs: list[NDArray[np.uint64]] = []  # For each 64 dimensions, a word for each row.
        self._matrix: Packed = np.zeros((0, 0), np.int8)
        self._used = 1
        # Each row's place in the matrix, of which the first stays empty, or else its saved page.
        self._places: NDArray[np.int32] = np.zeros(0, np.int32)
        self._pages: NDArray[np.int32] = np.zeros(0, np.int32)

    def _build(self, part: Part) -> Arrays:
        test, *values = part.of("record_id")
        found = self._db.run(
            f"""SELECT {NUMBER.format("record_id")}, vector FROM vectors
            WHERE role = ? AND model = ? AND {test}""",
            *(self._name, self._maker, *values),
        )
        vectors = unpack([vector for _, vector in found])
        arrays: Arrays = {"numbers": np.array([n for n, _ in found], np.uint64), "vectors": vectors}
        return arrays | ({"signs": _signs(vectors)} if self.paged and found else {})

    def _clear(self, rows: Rows) -> None:
        size = self._outline.size
        self._has, self._places = with_room(self._has, size), with_room(self._places, size)
        self._signs = [with_room(words, size) for words in self._signs]
        rows = rows[self._has[rows]]
        places = self._places[rows]
        self._has[rows], self._matrix[places[places > 0]] = False, 0
        for words in self._signs:
            words[rows] = 0

    def _hold(self, rows: Rows, arrays: Arrays, segment: Segment | None) -> None:
        if not len(kept := np.flatnonzero(rows >= 0)):
            return
        rows = rows[kept]
        size = self._outline.size
        self._has[rows] = True
        if self.paged:
            signs = arrays["signs"][kept].T
            self._signs = self._signs or [with_room(np.zeros(0, np.uint64), size) for _ in signs]
            for words, values in zip(self._signs, signs, strict=True):
                words[rows] = values
        if segment and self.paged:
            self._pages = with_room(self._pages, size)
            self._places[rows], self._pages[rows] = 0, kept
            return
        vectors = arrays["vectors"][kept]
        new = rows[self._places[rows] == 0]
        if not self._matrix.size:
            self._matrix = np.zeros((0, vectors.shape[1]), np.int8)
        self._places[new] = np.arange(self._used, self._used + len(new))
        self._used += len(new)
        self._matrix = with_room(self._matrix, self._used)
        self._matrix[self._places[rows]] = vectors

    def nearest(self, query: Vectors, count: int, among: Mask) -> tuple[Rows, list[float]]:
        """Return the nearest rows with their cosines, the best first."""
        from usearch.index import search

        packed = unpack([pack(query)])
        while True:
            self.fill(among)
            if not len(rows := self._likeliest(packed, max(RESCORED, 10 * count), among)):
                return rows, []
            try:
                matrix = self._vectors(rows, packed.shape[1])
            except Unusable:
                continue
            found = search(matrix, packed[0], min(count, len(rows)), "cos", exact=True, threads=1)
            return rows[found.keys], (1 - found.distances).tolist()

    def _likeliest(self, packed: Packed, wanted: int, among: Mask) -> Rows:
        self._has = with_room(self._has, len(among))
        among = among & self._has[: len(among)]
        allowed = int(np.count_nonzero(among))
        if not self._signs or allowed <= 4 * wanted:
            return np.flatnonzero(among)
        if allowed >= len(among) // SPARSE:
            return _first_pass(self._signs, _signs(packed)[0], wanted, among)
        rows = np.flatnonzero(among)
        picked = [words.take(rows) for words in self._signs]
        return rows[_first_pass(picked, _signs(packed)[0], wanted, np.ones(allowed, bool))]

    def _vectors(self, rows: Rows, width: int) -> Packed:
        """Return the vectors of these rows, which must be sorted."""
        places = self._places[rows]
        if places.all():
            return self._matrix.take(places, axis=0)
        vectors = np.zeros((len(rows), width), np.int8)
        if places.any():
            vectors[places > 0] = self._matrix[places[places > 0]]
        for segment, span in self._loaded.items():
            first, last = rows.searchsorted((span.start, span.stop))
            if len(saved := first + np.flatnonzero(places[first:last] == 0)):
                pages = self._pages[rows[saved]].tolist()
                vectors[saved] = self._segments.read_pages(segment, pages, width)
        return vectors


def _first_pass(
    columns: list[NDArray[np.uint64]], signs: NDArray[np.uint64], wanted: int, among: Mask
) -> Rows:
    """Return about `wanted` rows, those with the fewest signs that differ.

    Half the signs sift first.
    """
    half = (len(columns) + 1) // 2
    distances = _differing(columns[:half], signs[:half], np.multiply(~among, np.uint16(FAR)))
    rows = _least(distances, SIFTED * wanted)
    rest = [words.take(rows) for words in columns[half:]]
    return rows[_least(_differing(rest, signs[half:], distances[rows]), wanted)]


def _differing(
    columns: list[NDArray[np.uint64]], signs: NDArray[np.uint64], distances: NDArray[np.uint16]
) -> NDArray[np.uint16]:
    """Add to each distance the number of signs that differ from the query's."""
    differing, counts = np.empty(BLOCK, np.uint64), np.empty(BLOCK, np.uint8)
    for first in range(0, len(distances), BLOCK):  # A block stays in the processor's cache.
        total = distances[first : first + BLOCK]
        bits, count = differing[: len(total)], counts[: len(total)]
        for words, sign in zip(columns, signs, strict=True):
            np.bitwise_xor(words[first : first + len(total)], sign, out=bits)
            total += np.bitwise_count(bits, out=count)
    return distances


def _least(distances: NDArray[np.uint16], count: int) -> Rows:
    """Return about `count` rows with the least distances. Sampling is quicker than sorting."""
    sample = np.bincount(distances[::SAMPLE_STEP]).cumsum()
    limit = min(FAR - 1, int(sample.searchsorted(count / SAMPLE_STEP)))
    rows = np.flatnonzero(distances <= limit)
    return rows if len(rows) >= count // 2 else np.flatnonzero(distances < FAR)
