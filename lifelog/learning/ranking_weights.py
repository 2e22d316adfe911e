"""Learns the weights of search from which records the owner found good or bad."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from lifelog.domain.ids import RecordId
from lifelog.domain.policies import PolicyKind
from lifelog.learning.validation import Candidate, held_out, probes, verdict
from lifelog.recall.search.ranking import WEIGHTS, Hit, Weights

Array = NDArray[np.float64]
CONTENDERS = 20
PULL = 0.15  # Towards the shipped weights, against one pair that the owner has ordered.
UNMARKED = 0.2  # What a pair counts if the owner spoke of only one of the two.
RUNNERS_UP = 2
NEWTON_STEPS = 20
PROBE_TOP = 5
SHIPPED = np.array(list(WEIGHTS.values()))


@dataclass(frozen=True)
class Example:
    features: Array  # A row for each record.
    values: Array  # Above 0 for good, below for bad, and 0 where the owner said nothing.

    @classmethod
    def of(cls, hits: Sequence[Hit], values: Mapping[RecordId, float]) -> "Example | None":
        """Build an example from a search, or return None if it found no marked record."""
        kept = [h for n, h in enumerate(hits) if n < CONTENDERS or h.record.id in values]
        marks = np.array([values.get(hit.record.id, 0) for hit in kept], float)
        rows = [[hit.features.get(name, 0) for name in WEIGHTS] for hit in kept]
        return cls(np.array(rows, float), marks) if len(set(marks)) > 1 else None

    def ranks(self, weights: Array) -> NDArray[np.intp]:
        return np.argsort(np.argsort(-self.features @ weights, kind="stable")) + 1

    def pairs(self) -> tuple[Array, Array]:
        """Return each better record's features less a worse one's, and what that pair counts."""
        order = self.values[:, None] > self.values
        # A bad record is mostly on the topic, and need not sink under all that is off it.
        unmarked = np.flatnonzero(self.values == 0)
        order[unmarked[0 if (self.values > 0).any() else RUNNERS_UP :]] = False
        better, worse = np.nonzero(order)
        both = (self.values[better] != 0) & (self.values[worse] != 0)
        counts = np.where(both, 1, UNMARKED) * np.abs(self.values).max()
        return self.features[better] - self.features[worse], counts


def fit(examples: Sequence[Example]) -> Array:
    """Logistic regression on pairs, by Newton's method."""
    gaps, counts = (
        np.concatenate(part) for part in zip(*map(Example.pairs, examples), strict=True)
    )

    def loss(weights: Array) -> float:
        misordered = counts @ np.logaddexp(0, -gaps @ weights)
        return float(misordered + PULL / 2 * np.square(weights - SHIPPED).sum())

    weights = SHIPPED
    for _ in range(NEWTON_STEPS):
        wrong = 0.5 - 0.5 * np.tanh(gaps @ weights / 2)
        slope = PULL * (weights - SHIPPED) - gaps.T @ (counts * wrong)
        curve = (gaps.T * counts * wrong * (1 - wrong)) @ gaps + PULL * np.eye(len(weights))
        step = np.linalg.solve(curve, slope)
        # A full step can overshoot.
        weights = min((weights - step / 4**n for n in range(5)), key=loss)
    return weights


def reciprocal_rank(weights: Array, example: Example) -> float:
    """Return the reciprocal rank of the first good record, or else how far the bad ones sank."""
    ranks = example.ranks(weights)
    if (example.values > 0).any():
        return float(1 / ranks[example.values > 0].min())
    return float(1 - 1 / ranks[example.values < 0].min())


def probed(weights: Array) -> float:
    """Return the share of the probe questions whose evidence is near the top."""
    examples = (
        Example(np.array(p["features"]), np.array(p["values"]))
        for p in probes(PolicyKind.RETRIEVAL)
    )
    return fmean(reciprocal_rank(weights, example) >= 1 / PROBE_TOP for example in examples)


def propose(examples: Sequence[Example], present: Weights) -> Candidate:
    before = np.array([present[name] for name in WEIGHTS])
    after = fit(examples)
    won, figures = held_out(examples, fit, reciprocal_rank, before)
    shifts = dict(zip(WEIGHTS, after - before, strict=True))
    most = sorted(shifts, key=lambda name: -abs(shifts[name]))[:3]
    moved = ", ".join(f"{name} {shifts[name]:+.1f}" for name in most)
    body = dict(zip(WEIGHTS, np.round(after, 3).tolist(), strict=True))
    what = f"Feedback on {len(examples)} searches has moved these weights most: {moved}."
    return verdict(body, what, won, figures, (probed(before), probed(after)))
