"""How well each candidate, in its place in the conversation, matches a query."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from lifelog.dates.periods import Period, find_periods
from lifelog.dates.stretches import DAY
from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.kinds import DERIVED
from lifelog.domain.people import Directory
from lifelog.domain.record import Kind, Record
from lifelog.recall.search.query import Query
from lifelog.text.grounding import QUESTION_MARKS, SENTENCE_END, only_asks
from lifelog.text.terms import indexed_terms, searchable, typed
from lifelog.text.topics import stop_terms

Column = NDArray[np.float64]
BM25_K, BM25_B = 1.2, 0.75
FULL_TURN_RARITY = 120  # About 30 words that few other candidates have.
LONG_AGO = datetime(1, 1, 2, tzinfo=UTC)
OCCASION = timedelta(minutes=30)
TELLING = timedelta(days=7)
FIRST_PERSON = re.compile(r"(?i)\b(i|im|ive|me|my|we|our)\b")
THIRD_PERSON = re.compile(r"(?i)\b(he|she|him|her|his)\b")
COSINES_SCALED = 100
MIN_COSINE_SPREAD = 0.25  # Among few records, the last is not far off for being the last.


def closing_question(text: str) -> str:
    """Return the last question that a turn puts, if any."""
    asked = [sentence for sentence in SENTENCE_END.split(text) if sentence.endswith(QUESTION_MARKS)]
    return asked[-1] if asked else ""


@dataclass
class Pool:
    query: Query
    records: Sequence[Record]
    previous: Mapping[RecordId, RecordId]  # From a turn to the one before it.
    cosines: Mapping[RecordId, float]
    rarity: Mapping[str, float]
    directory: Directory

    def columns(self) -> dict[str, Column]:
        words = _shares(self._bm25.sum(axis=0))
        meaning = self._meaning()
        own = (words + meaning) / 2
        asks = np.array([bool(closing_question(record.text)) for record in self.records])
        speech = np.array([record.kind is Kind.SPEECH for record in self.records])
        coverage = self.coverage(1)
        speaks = self._spoken_by_the_named(speech)
        of_self = [r.kind is not Kind.SPEECH or FIRST_PERSON.search(r.text) for r in self.records]
        return {
            "words": words,
            "meaning": meaning,
            "nearby_words": _shares(self._widened(2).sum(axis=0)),
            "coverage": coverage,
            "own_words": self.coverage(0),
            "distance": self._distances(),
            "reply": self._shifted(own * asks, -1),
            "same_speaker": self._shifted(own, -2) + self._shifted(own, 2),
            "occasion": np.where(speech, (self._near * own * speech).max(axis=1), own),
            "person": np.array(self._involving, float),
            "speaker": speaks,
            "own_life": speaks * np.array(list(map(bool, of_self))),
            "short": speech * (1 - self._news()),
            "only_asks": speech * np.array([only_asks(r.text) for r in self.records], float),
            "event": coverage * self.query.asks_when,
            "dated": self._dated(coverage),
            **self._times,
        }

    def ages(self, matches: Column) -> Column:
        """Return each record's relative age, weighted to count only among close matches."""
        starts = np.array([record.start.timestamp() for record in self.records])
        ages = _shares(starts.max() - starts)
        closeness = _shares(matches) ** 4
        return np.asarray(closeness * (ages - closeness @ ages / max(closeness.sum(), 1e-9)))

    def coverage(self, reach: int) -> Column:
        rarities = np.array([self.rarity[term] for term in self.query.topics])
        return np.asarray(rarities @ (self._widened(reach) > 0) / max(rarities.sum(), 1e-9))

    @cached_property
    def _counts(self) -> list[Counter[str]]:
        text = searchable if self.query.bare else typed
        counted = [Counter(indexed_terms(text(record))) for record in self.records]
        for joined, parts in self.query.compounds.items():
            for counts in counted:
                counts |= Counter(dict.fromkeys(parts, counts[joined]))
        return counted

    @cached_property
    def _bm25(self) -> Column:
        """A row for each term."""
        lengths = np.array([counts.total() for counts in self._counts])
        damping = BM25_K * (1 - BM25_B + BM25_B * lengths / max(lengths.mean(), 1))
        rows = np.zeros((len(self.query.topics), len(self.records)))
        for row, term in zip(rows, self.query.topics, strict=True):
            times = np.array([counts[term] for counts in self._counts])
            row[:] = self.rarity[term] * times * (BM25_K + 1) / (times + damping)
        return rows

    @cached_property
    def _steps(self) -> dict[int, NDArray[np.int_]]:
        """For one turn back and one on: each record's place there, or -1."""
        place = {record.id: n for n, record in enumerate(self.records)}
        following = {before: after for after, before in self.previous.items()}
        return {
            step: np.array(
                [*(place.get(links.get(r.id, RecordId("")), -1) for r in self.records), -1]
            )
            for step, links in ((-1, self.previous), (1, following))
        }

    def _shifted(self, values: Column, turns: int) -> Column:
        places = np.arange(len(self.records))
        for _ in range(abs(turns)):
            places = self._steps[int(np.sign(turns))][places]
        return np.where(places >= 0, values[..., places], 0)

    def _widened(self, reach: int) -> Column:
        shifted = [self._shifted(self._bm25, turns) for turns in range(-reach, reach + 1)]
        return np.asarray(np.max(shifted, axis=0))

    def _meaning(self) -> Column:
        ranked = sorted(self.cosines.values(), reverse=True)[:COSINES_SCALED] or [0]
        best = ranked[0]
        last = ranked[-1]
        cosines = np.array([self.cosines.get(record.id, -1) for record in self.records])
        return np.asarray(np.maximum(0, 1 - (best - cosines) / max(best - last, MIN_COSINE_SPREAD)))

    def _distances(self) -> Column:
        """Return how far each record's cosine is under the best. One without a vector has 0."""
        best = max(self.cosines.values(), default=0)
        return np.array([best - self.cosines.get(record.id, best) for record in self.records])

    def _news(self) -> Column:
        """Return what each record adds to the earlier candidates of its occasion, from 0 to 1.

        Whoever brings a matter up mostly says what it is, and the turns after that refer back.
        """
        said = [counts.keys() - stop_terms() for counts in self._counts]
        having = Counter(term for terms in said for term in terms)
        starts = [record.start for record in self.records]
        rarity = np.zeros(len(said))
        last_said: dict[str, datetime] = {}
        for start, places in groupby(
            sorted(range(len(starts)), key=starts.__getitem__), starts.__getitem__
        ):
            for place in (together := list(places)):
                new = (t for t in said[place] if start - last_said.get(t, LONG_AGO) > OCCASION)
                rarity[place] = sum(math.log(1 + len(said) / having[term]) for term in new)
            last_said |= {term: start for place in together for term in said[place]}
        return np.asarray(np.minimum(1, np.log1p(rarity) / math.log1p(FULL_TURN_RARITY)))

    def _spoken_by_the_named(self, speech: NDArray[np.bool_]) -> Column:
        """Return 1 for a turn by someone whom the query names, and for another record on them."""
        named = self.query.people.keys() or {self.query.asker}
        theirs = [not named.isdisjoint(record.people[:1]) for record in self.records]
        return np.where(speech, theirs, self._involving).astype(float)

    def _dated(self, coverage: Column) -> Column:
        """Return 1 for a record near the query's words that names a time, if it asks for one."""
        asked = (coverage > 0) & self.query.asks_when
        return np.array(
            [
                bool(near and find_periods(record.text, record.start))
                for near, record in zip(asked, self.records, strict=True)
            ],
            float,
        )

    def can_answer(self) -> list[bool]:
        """For each record, False if it is about other people than those whom the query names.

        Someone else's words can answer where a named person took part in the conversation.
        """
        query = self.query
        involving = np.array(self._involving, bool)
        if query.bare and query.people:
            return list(involving & (self._times.get("in_time", np.ones(len(involving))) > 0))
        present = (self._near & involving).any(axis=1)
        fitting = []
        for record, involved, witnessed in zip(self.records, involving, present, strict=True):
            own = self._people_of(record)
            others = {person for person in own if self.directory.name(person)} - {query.asker}
            if involved and query.people:
                fitting.append(True)
            elif own and own <= query.namesakes:
                fitting.append(False)
            else:
                unsure = not others or witnessed or THIRD_PERSON.search(record.text)
                fitting.append(bool(not query.people or unsure))
        return fitting

    @cached_property
    def _near(self) -> NDArray[np.bool_]:
        """For each pair of records, whether they are of one occasion."""
        starts = np.array([record.start.timestamp() for record in self.records])
        return np.asarray(np.abs(starts[:, None] - starts) <= OCCASION.total_seconds())

    @cached_property
    def _involving(self) -> list[bool]:
        return [self._involves(record) for record in self.records]

    def _people_of(self, record: Record) -> set[EntityId]:
        return set(record.people if record.kind in DERIVED else record.people[:1])

    def _involves(self, record: Record) -> bool:
        """True if someone whom the query names says it, or is spoken of in it."""
        named = self.query.people
        text = record.text
        if (named.keys() or {self.query.asker}) & self._people_of(record):
            return True
        # A name that punctuation sets off is only someone being addressed.
        return bool(named) and any(
            mention.likely
            and not named.keys().isdisjoint(mention.people)
            and not text.endswith((", ", "! "), 0, mention.start)
            and not text.startswith((",", "!"), mention.end)
            for mention in self.directory.matcher.mentions(text)
        )

    @cached_property
    def _times(self) -> dict[str, Column]:
        if not (period := self.query.period):
            return {}

        inside = np.array([self._is_of(period, n) for n in range(len(self.records))], float)
        if self.query.bare:  # What was said on a day is not what was said in the days after it.
            return {"in_time": inside, "soon_after": np.zeros(len(inside))}
        later = np.array([(record.start - period.end) / TELLING for record in self.records])
        return {
            "in_time": inside,
            "soon_after": (1 - inside) * (later >= 0) * np.exp(-np.abs(later)),
        }

    def _is_of(self, period: Period, place: int) -> bool:
        record = self.records[place]
        words = self.query.time_terms
        if period.overlaps(record.start, record.start if record.kind is Kind.FACT else record.end):
            return True
        if words and words <= self._counts[place].keys() and not period.relative:
            return True
        # "Last year" does not speak of each of its days.
        longest = max(TELLING, period.end - period.start) * 1.1
        spans = [(told.start, told.end) for told in find_periods(record.text, record.start)]
        spans += [(record.due - DAY, record.due)] if record.due else []
        return any(a < period.end and b > period.start and b - a <= longest for a, b in spans)


def _shares(values: Column) -> Column:
    return values / max(float(values.max()), 1e-9)
