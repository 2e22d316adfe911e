"""Trains the search policy by group-relative policy gradient.

Several runs are drawn for one question, and each is pushed up or down by how its reward compares
with the others'. So no critic is needed, and an easy question teaches as little as a hopeless one.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np

from lifelog.domain.ids import RecordId
from lifelog.domain.policies import PolicyKind
from lifelog.learning.validation import Candidate, held_out, probes, verdict
from lifelog.recall.answer.moves import Lead, Matrix, Move, chances, merged, signs_after
from lifelog.recall.answer.tools import Tools

ROUND_COST = 0.04
GROUP = 8
RATE = 0.06
SPREAD_FLOOR = 0.15  # Without it, a wasted round would weigh as much as missed evidence.
PULL = 0.002  # Towards the weights that training began with.
OWNER_PASSES = 8


@dataclass(frozen=True)
class Case:
    """A question with every move made once, which is enough to play any run through."""

    signs: list[float]
    first: list[RecordId]  # What one pass would cite.
    adds: dict[str, list[RecordId]]  # By each move that can be made.
    good: list[RecordId]

    @classmethod
    def of(cls, lead: Lead, tools: Tools, good: Collection[RecordId]) -> "Case":
        adds = {
            str(move): [f.record.id for f in lead.make(move, tools).findings[:1]]
            for move in lead.left(())
            if move is not Move.STOP
        }
        return cls(lead.signs(), [record.id for record in lead.cited(())], adds, sorted(good))

    def found(self, made: Sequence[Move]) -> float:
        cited = merged(self.first, [record for move in made for record in self.adds[move]])
        return len(set(cited).intersection(self.good)) / len(self.good)

    def reward(self, made: Sequence[Move]) -> float:
        return self.found(made) - ROUND_COST * len(made)

    def run(
        self, weights: Matrix, dice: np.random.Generator | None = None
    ) -> tuple[list[Move], Matrix]:
        """Return the drawn or the likeliest moves, and the gradient of their log-probability."""
        made = list[Move]()
        gradient = np.zeros_like(weights)
        while True:
            signs = signs_after(self.signs, len(made))
            left = [Move.STOP, *(Move(move) for move in self.adds if move not in made)]
            odds = chances(weights, signs, left)
            choice = int(dice.choice(len(odds), p=odds) if dice else odds.argmax())
            gradient += np.outer(np.eye(len(odds))[choice] - odds, signs)
            if (move := list(Move)[choice]) is Move.STOP:
                return made, gradient
            made.append(move)


def train(start: Matrix, passes: int, cases: Sequence[Case], seed: int = 0) -> Matrix:
    weights = start.copy()
    dice = np.random.default_rng(seed)
    for _ in range(passes):
        for case in (cases[n] for n in dice.permutation(len(cases))):
            runs = [case.run(weights, dice) for _ in range(GROUP)]
            rewards = np.array([case.reward(made) for made, _ in runs])
            advantages = (rewards - rewards.mean()) / (rewards.std() + SPREAD_FLOOR)
            gradient = np.tensordot(advantages, [gradient for _, gradient in runs], 1)
            weights += RATE * (gradient - PULL * (weights - start))
    return weights


def reward_of(weights: Matrix, case: Case) -> float:
    return case.reward(case.run(weights)[0])


def probed(weights: Matrix) -> float:
    cases = [Case(**probe) for probe in probes(PolicyKind.SEARCH)]
    return fmean(case.found(case.run(weights)[0]) for case in cases)


def propose(cases: Sequence[Case], present: Matrix) -> Candidate:
    fit = partial(train, present, OWNER_PASSES)
    won, figures = held_out(cases, fit, reward_of, present)
    after = fit(cases)
    what = f"The search policy was trained further, on {len(cases)} questions."
    return verdict(
        np.round(after, 3).tolist(), what, won, figures, (probed(present), probed(after))
    )
