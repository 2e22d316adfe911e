"""Comparisons of prints, which both matching and clustering use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifelog.domain.ids import EntityId
from lifelog.domain.people import Directory
from lifelog.vault.people.prints import Likeness
from lifelog_models.types import Thresholds, Vectors, unit

# Distance within the halves over distance between them. In recorded calls and meetings, two
# speakers gave at most 0.64, and one speaker at least 0.78.
MAX_SPREAD = 0.7


def two_groups(
    prints: Vectors, weights: NDArray[np.float64], below: float
) -> NDArray[np.bool_] | None:
    """Return the lighter half, if the prints fall into two whose cosine is under `below`."""
    centred = (prints - np.average(prints, 0, weights)) * np.sqrt(weights)[:, None]
    side: NDArray[np.bool_] = np.linalg.svd(centred, full_matrices=False)[0][:, 0] > 0
    if min(side.sum(), (~side).sum()) < 2:
        return None
    distances = 1 - prints @ prints.T
    together = side[:, None] == side
    within = distances[together & ~np.eye(len(side), dtype=bool)].mean()
    first, second = (unit(weights[half] @ prints[half]) for half in (side, ~side))
    if within > MAX_SPREAD * distances[~together].mean() or first @ second >= below:
        return None
    return side if weights[side].sum() < weights[~side].sum() else ~side


def are_rivals(
    a: EntityId,
    b: EntityId,
    likenesses: dict[EntityId, Likeness],
    directory: Directory,
    thresholds: Thresholds,
) -> bool:
    """True if being close to both is a real dilemma, and not just two pieces of one person."""
    if directory.person(a) == directory.person(b):
        return False
    alike = likenesses[a].mean @ likenesses[b].mean >= thresholds.same - thresholds.doubt
    return not alike or directory.are_apart(a, b)


def reliability(seconds: Any, thresholds: Thresholds) -> Any:
    """Return the share of a voice print that is no noise. It takes a number or an array."""
    return seconds / (seconds + thresholds.noise_s)


def corrected_cosine(cosine: Any, a_s: Any, b_s: Any, thresholds: Thresholds) -> Any:
    """Put the cosine of voice prints of two lengths on one scale: 0 for strangers, and up to 1."""
    above = (cosine - thresholds.unrelated) / (1 - thresholds.unrelated)
    return above / np.sqrt(reliability(a_s, thresholds) * reliability(b_s, thresholds))
