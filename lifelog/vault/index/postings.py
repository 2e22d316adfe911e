"""An inverted index over some records, as a few arrays, which can be sealed as they are."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifelog.vault.index.segments import Arrays

Keys = NDArray[np.uint64]
BM25_K, BM25_B = 1.2, 0.75
TYPICAL_TERMS = 20  # In place of a record's mean length, so that all segments score alike.
IMPACT_SCALE = 255 / (BM25_K + 1)


def keys_of(terms: Iterable[str]) -> Keys:
    digests = (hashlib.blake2b(term.encode(), digest_size=8).digest() for term in terms)
    return np.frombuffer(b"".join(digests), np.uint64)


def invert(records: Sequence[Sequence[str]]) -> Arrays:
    """Return the arrays of `Postings` but `rows`, for each record's terms."""
    known: dict[str, int] = {}
    terms = [known.setdefault(term, len(known)) for record in records for term in record]
    lengths = np.array(list(map(len, records)), np.int64)
    count = max(len(records), 1)
    pairs = np.array(terms, np.int64) * count + np.repeat(np.arange(len(records)), lengths)
    pairs, times = np.unique(pairs, return_counts=True)
    places = pairs % count
    damping = BM25_K * (1 - BM25_B + BM25_B * lengths[places] / TYPICAL_TERMS)
    impacts = np.ceil(IMPACT_SCALE * times * (BM25_K + 1) / (times + damping)).astype(np.uint8)
    return _by_key(keys_of(known)[pairs // count], places, impacts)


def _by_key(keys: Keys, places: NDArray[Any], impacts: NDArray[np.uint8]) -> Arrays:
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return {
        "keys": distinct,
        "offsets": np.append(starts, len(keys)).astype(np.uint32),
        "places": places[order].astype(np.min_scalar_type(places.max(initial=0))),
        "impacts": impacts[order],
    }


@dataclass(frozen=True, eq=False)
class Postings:
    rows: NDArray[np.int32]  # Of each record, or -1 once it no longer counts.
    keys: Keys  # The terms' digests, sorted.
    offsets: NDArray[np.uint32]  # Where each term's postings begin in the next two.
    places: NDArray[Any]  # In `rows`.
    impacts: NDArray[np.uint8]  # BM25's factor for the term's frequency and the record's length.

    def find(self, keys: Keys) -> Iterator[tuple[NDArray[np.int32], NDArray[np.uint8]]]:
        """Yield the rows and the impacts of each key that is here."""
        found = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        for term in found[self.keys[found] == keys].tolist():
            own = slice(self.offsets[term], self.offsets[term + 1])
            yield self.rows.take(self.places[own]), self.impacts[own]

    def joined(self, other: "Postings") -> "Postings":
        """Return the postings of both, less the records that no longer count."""
        keys = np.concatenate([one.keys.repeat(np.diff(one.offsets)) for one in (self, other)])
        rows = np.concatenate([one.rows[one.places] for one in (self, other)])
        impacts = np.concatenate([self.impacts, other.impacts])
        kept = rows >= 0
        distinct, places = np.unique(rows[kept], return_inverse=True)
        return Postings(distinct, **_by_key(keys[kept], places, impacts[kept]))
