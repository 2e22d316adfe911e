"""BM25 over records' words."""

import math
from collections import defaultdict
from collections.abc import Collection
from importlib.metadata import version

import numpy as np
from numpy.typing import NDArray

from lifelog.domain.kinds import DERIVED, HAS_PERSON
from lifelog.domain.people import Directory
from lifelog.text.terms import TYPE_WORDS, indexed_terms
from lifelog.vault.index.dirty import WORDS
from lifelog.vault.index.outline import BLOCK, NUMBER, Mask, Outline, Part, Rows, with_room
from lifelog.vault.index.postings import Postings, invert, keys_of
from lifelog.vault.index.saved import Saved
from lifelog.vault.index.segments import Arrays, Segment, Segments
from lifelog.vault.people.store import People
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.storage.database import Database

# Saved segments of another maker are rebuilt. Count the first up when texts are split otherwise.
MAKER = f"1, Lifelog {version('lifelog')}, tantivy {version('tantivy')}"
# The words of `terms.searchable`, for many records at once.
TEXTS = rf"""WITH part AS MATERIALIZED (
        SELECT id, kind, category, text, {kind_in(DERIVED)} AS derived
        FROM records WHERE {{}}),
    named AS (
        SELECT id, string_agg(DISTINCT '@' || entity_id, ' ') AS entities
        FROM part JOIN mentions ON id = record_id
        WHERE {{}} AND if(derived, contains(text, coalesce(via, entity_id)),
            {kind_in(HAS_PERSON)}) GROUP BY id)
    SELECT {NUMBER.format("id")}, category,
        if(derived, regexp_replace(text, '@\[\w+\]', ' ', 'g'), text),
        coalesce(entities, '')
    FROM part LEFT JOIN named USING (id)"""


class WordIndex(Saved):
    """The BM25 index. People are indexed as `@id`, so that a new name changes no postings."""

    def __init__(self, db: Database, outline: Outline, segments: Segments, people: People) -> None:
        super().__init__(db, outline, segments, WORDS, MAKER)
        self._people = people
        self._saved: list[Postings] = []
        self._unsaved: list[Postings] = []  # The latest is last.
        self._held: Mask = np.zeros(0, bool)
        self._bearers: tuple[Directory | None, dict[str, list[str]]] = None, {}

    def _build(self, part: Part) -> Arrays:
        (own, *values), (theirs, *_) = part.of("id"), part.of("record_id")
        found = self._db.run(TEXTS.format(own, theirs), *values, *values)
        terms = [
            indexed_terms(TYPE_WORDS.get(category, "") + text) + entities.split()
            for _, category, text, entities in found
        ]
        return invert(terms) | {"numbers": np.array([row[0] for row in found], np.uint64)}

    def _hold(self, rows: Rows, arrays: Arrays, segment: Segment | None) -> None:
        self._held[rows[rows >= 0]] = True
        columns = (arrays[name] for name in ("keys", "offsets", "places", "impacts"))
        new = Postings(rows.astype(np.int32), *columns)
        # Each clip brings a few rows. Joining those of like size keeps their number small.
        while not segment and self._unsaved:
            if len(self._unsaved[-1].rows) > min(2 * len(new.rows), BLOCK - len(new.rows)):
                break
            new = self._unsaved.pop().joined(new)
        if len(new.keys):
            (self._saved if segment else self._unsaved).append(new)

    def _clear(self, rows: Rows) -> None:
        self._held = with_room(self._held, self._outline.size)
        if self._held[rows].any():
            self._held[rows] = False
            for group in (self._saved, self._unsaved):
                for postings in group:
                    postings.rows[~self._held[postings.rows]] = -1
                group[:] = [postings for postings in group if (postings.rows >= 0).any()]

    def _named(self, term: str) -> list[str]:
        """Return the entities that have the term in their label."""
        if (directory := self._people.directory) is not self._bearers[0]:
            bearers = defaultdict[str, list[str]](list)
            for person in directory.people:
                for part in set(indexed_terms(directory.label(person))):
                    bearers[part] += [f"@{member}" for member in directory.members(person)]
            self._bearers = directory, bearers
        return self._bearers[1].get(term, [])

    def _having(self, term: str) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        """Return the rows with the term, and its impact in each."""
        keys = keys_of([term, *self._named(term)])
        found = [one for postings in (*self._saved, *self._unsaved) for one in postings.find(keys)]
        rows = np.concatenate([np.zeros(0, np.int32), *(rows for rows, _ in found)])
        impacts = np.concatenate([np.zeros(0, np.uint8), *(impacts for _, impacts in found)])
        return rows[rows >= 0], impacts[rows >= 0]

    def rarity(self, term: str) -> float:
        """BM25's inverse document frequency, among the records that have been read."""
        return self._rarity(len(self._having(term)[0]))

    def _rarity(self, having: int) -> float:
        others = max(0, int(np.count_nonzero(self._held)) - having)
        return math.log(1 + (others + 0.5) / (having + 0.5))

    def search(self, wanted: Collection[str], count: int, among: Mask) -> Rows:
        """Return the best rows first, and of equal ones the latest."""
        self.fill(among)
        scores = np.zeros(len(among), np.float32)
        for term in dict.fromkeys(wanted):
            having, impacts = self._having(term)
            scores[having] += impacts * np.float32(self._rarity(len(having)))
        rows = np.flatnonzero((scores > 0) & among)[::-1]
        scores = scores[rows]
        if len(rows) > count > 0:
            good = scores >= np.partition(scores, -count)[-count]
            rows, scores = rows[good], scores[good]
        return rows[np.argsort(-scores, kind="stable")[:count]]
