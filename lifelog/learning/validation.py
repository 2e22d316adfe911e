"""The test that a candidate must pass before it is adopted."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

from lifelog.domain.policies import PolicyBody, PolicyKind

Example = TypeVar("Example")
Policy = TypeVar("Policy")

PROBES = Path(__file__).with_name("probes.json")  # packaging/train_policy.py writes it.
FOLDS = 4
CHANCE = 0.05  # Of winning as often by luck, which is the most that is accepted.


@dataclass(frozen=True)
class Candidate:
    body: PolicyBody | None
    reason: str
    figures: dict[str, float]
    adopted: bool


@cache
def probes(kind: PolicyKind) -> Any:
    return json.loads(PROBES.read_bytes())[kind]


def held_out(
    examples: Sequence[Example],
    fit: Callable[[Sequence[Example]], Policy],
    measure: Callable[[Policy, Example], float],
    present: Policy,
) -> tuple[bool, dict[str, float]]:
    """Cross-validate: return whether fitting beats the present policy, with the figures."""
    pairs = []
    for fold in range(FOLDS):
        policy = fit([example for n, example in enumerate(examples) if n % FOLDS != fold])
        pairs += [(measure(present, one), measure(policy, one)) for one in examples[fold::FOLDS]]
    wins, losses = sum(new > old for old, new in pairs), sum(new < old for old, new in pairs)
    luck = sum(math.comb(wins + losses, k) for k in range(losses + 1)) / 2 ** (wins + losses)
    before, after = (fmean(side) for side in zip(*pairs, strict=True))
    figures = {"held_out_before": before, "held_out_after": after, "wins": wins, "losses": losses}
    return luck <= CHANCE and after > before, figures


def verdict(
    body: PolicyBody | None,
    what: str,
    won: bool,
    figures: dict[str, float],
    probed: tuple[float, float],
) -> Candidate:
    """`probed` is the score on the probe questions, before and after."""
    reason = what
    if not won:
        reason = "It did not clearly win on feedback that it was not fitted to."
    elif probed[1] < probed[0]:
        reason = "It lost on the probe questions."
    figures = figures | {"probes_before": probed[0], "probes_after": probed[1]}
    return Candidate(body, reason, {n: round(x, 3) for n, x in figures.items()}, reason == what)
