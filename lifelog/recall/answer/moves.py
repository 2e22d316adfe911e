"""The search policy: after the first search, what to do next, or whether to stop.

It chooses what a quoted answer cites.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from lifelog.domain.record import Filter, Kind, Record
from lifelog.recall.answer.confidence import confidence
from lifelog.recall.answer.context import MAX_CITATIONS, Finding, Round
from lifelog.recall.answer.tools import Tools
from lifelog.recall.search.query import Query
from lifelog.recall.search.ranking import Hit
from lifelog.text.grounding import QUESTION_MARKS, only_asks
from lifelog.text.terms import terms
from lifelog.text.topics import topic_terms
from lifelog.vault.vault import Vault

SHIPPED = Path(__file__).with_name("moves.json")  # packaging/train_policy.py writes it.
SIGNS = ("always", "sure", "asks", "covered", "names", "dated", "crowded", "moves_made")
NAME = re.compile(r"(?<=[a-z,] )[A-ZÀ-ÖØ-Þ][a-zß-öø-ÿ]+(?: [A-ZÀ-ÖØ-Þ][a-zß-öø-ÿ]+)?")
NEAR = timedelta(hours=1)
NEW_WORDS = 3
CLOSE_MARGIN = 2.5
CITED_MARGIN = 7  # A hit that scores this much under the best is not worth the owner's look.
Cited = TypeVar("Cited")
Matrix = NDArray[np.float64]  # A row for each move, and a column for each sign.


class Move(StrEnum):
    STOP = "stop"
    WIDEN = "widen"
    FOLLOW = "follow"
    NARROW = "narrow"
    REWORD = "reword"


@cache
def _shipped() -> list[list[float]]:
    return list(json.loads(SHIPPED.read_bytes()))


def moves_of(vault: Vault) -> Matrix:
    return np.array(vault.feedback.adopted().search or _shipped())


def signs_after(signs: Sequence[float], moves: int) -> NDArray[np.float64]:
    return np.array([*signs, moves / 2])


def merged(first: Sequence[Cited], added: Sequence[Cited]) -> list[Cited]:
    """Return the citations: the best hit, what the moves added, and then the other hits."""
    return list(dict.fromkeys([*first[:1], *added, *first[1:]]))[:MAX_CITATIONS]


def chances(weights: Matrix, signs: NDArray[np.float64], left: Sequence[Move]) -> Matrix:
    scores = np.where([move in left for move in Move], weights @ signs, -np.inf)
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())


@dataclass(frozen=True)
class Lead:
    """A question's first search. Every move starts from its best hit."""

    query: Query
    hits: Sequence[Hit]
    known: Sequence[str]  # Everyone's label.

    @property
    def best(self) -> Record:
        return self.hits[0].record

    @property
    def name(self) -> str | None:
        return self.name_in(self.best)

    def name_in(self, record: Record) -> str | None:
        """Return a name that the record brings up, and the question does not."""
        text = record.text
        asked = set(terms(self.query.text))
        addressed = [name for name in self.known if re.search(rf", {re.escape(name)}\b", text)]
        found = (name for name in NAME.findall(text) if name not in addressed)
        return next((name for name in found if set(topic_terms(name)) - asked), None)

    def signs(self) -> list[float]:
        """Return all of SIGNS but the last."""
        close = [hit for hit in self.hits if hit.score > self.hits[0].score - CLOSE_MARGIN]
        return [
            1,
            float(np.tanh(confidence(self.hits) / 4)),
            float(self.best.text.rstrip().endswith(QUESTION_MARKS)),
            self.hits[0].own_coverage,
            float(bool(self.name)),
            float(bool(self.query.period)),
            len(close) / MAX_CITATIONS,
        ]

    def left(self, made: Sequence[Move]) -> list[Move]:
        barred = {Move.WIDEN: self.best.kind is not Kind.SPEECH, Move.FOLLOW: not self.name}
        return [move for move in Move if move not in made and not barred.get(move)]

    def next_move(self, weights: Matrix, made: Sequence[Move]) -> Move:
        signs = signs_after(self.signs(), len(made))
        return list(Move)[int(chances(weights, signs, self.left(made)).argmax())]

    def make(self, move: Move, tools: Tools) -> Round:
        """Make a move. The round's first finding is the one that it adds to the answer."""
        seen = {record.id for record in self.cited(())}
        best = self.best
        query = self.query
        if move is Move.WIDEN:
            turns = [f for f in tools.open(best) if f.record.kind is Kind.SPEECH]
            later = [f for f in turns if f.record.start >= best.start]
            new = [f for f in (*later, *turns[::-1]) if f.record.id not in seen]
            return Round("open", "the best record", tuple(new[:1]))
        text = query.text
        where = Filter()
        if move is Move.NARROW:
            period = query.period
            since, until = (
                (period.start, period.end) if period else (best.start - NEAR, best.end + NEAR)
            )
            where = Filter(since=since, until=until)
        elif move is Move.FOLLOW:
            said = set(terms(best.text))
            missing = [w for w in re.findall(r"\w+", query.subject) if set(topic_terms(w)) - said]
            text = " ".join([str(self.name), *missing])
        else:
            words = [
                w for w in re.findall(r"\w+", best.text) if set(topic_terms(w)) - {*query.topics}
            ]
            text = " ".join([text, *sorted(words, key=len, reverse=True)[:NEW_WORDS]])
        return Round("search", text, tuple(tools.search(text, 1, where, seen)))

    def latest_first(self, records: Sequence[Record]) -> list[Record]:
        """Put first the latest turn that matches as well as the best, since it may correct it."""
        best = self.hits[0]
        rivals = [
            hit.record
            for hit in self.hits
            if hit.record in records
            and hit.record.kind is Kind.SPEECH
            and hit.features["person"] >= best.features["person"]
            and not only_asks(hit.record.text)
            and hit.own_coverage >= best.own_coverage - 0.01 > 0
        ]
        if self.query.period or best.record not in rivals:
            return list(records)
        latest = max(rivals, key=lambda record: record.start)
        return [latest, *(record for record in records if record is not latest)]

    def cited(self, added: Sequence[Finding]) -> list[Record]:
        close = [hit.record for hit in self.hits if hit.score >= self.hits[0].score - CITED_MARGIN]
        close[1:] = [record for record in close[1:] if record.kind is not Kind.SUMMARY]
        return merged(close, [finding.record for finding in added])
