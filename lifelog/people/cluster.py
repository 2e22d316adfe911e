"""Clusters entities into people by all their prints, in no given order."""

from collections.abc import Iterable

import numpy as np

from lifelog.domain.ids import EntityId
from lifelog.domain.people import Bond, Directory, Tie
from lifelog.people.similarity import are_rivals
from lifelog.vault.people.prints import Likeness
from lifelog_models.types import Thresholds

SETTLED_PRINTS = 4  # From this many prints on both sides, the stricter threshold holds in full.
LONE_PAIR = 0.5  # How far towards that one it lies for two single prints, which may match by luck.

Pair = tuple[EntityId, EntityId]


def join_by_prints(
    directory: Directory,
    likenesses: dict[EntityId, Likeness],
    thresholds: Thresholds,
    interlocutors: Iterable[Pair] = (),
) -> tuple[list[Bond], list[Pair]]:
    """Join the closest pair, again and again. Returns the bonds, and the pairs left in doubt."""
    likenesses, entities = dict(likenesses), sorted(likenesses)
    if len(entities) < 2:
        return [], []
    means = np.array([likenesses[entity].mean for entity in entities])
    counts = np.array([likenesses[entity].count for entity in entities])
    alive = np.ones(len(entities), bool)
    # Two speakers of one clip are held to the stricter threshold, however few their prints.
    strict = np.zeros((len(entities),) * 2, bool)
    rows = {e: n for n, e in enumerate(entities)}
    for a, b in interlocutors:
        if a in rows and b in rows:
            strict[rows[a], rows[b]] = True

    def leads_of(row: int) -> np.ndarray:
        """Return how far each other entity lies above the cosine that a join takes."""
        settled = np.minimum(1, (np.minimum(counts, counts[row]) - 1) / (SETTLED_PRINTS - 1))
        lone = np.where(np.maximum(counts, counts[row]) == 1, LONE_PAIR, 0)
        strictness = np.max([settled, lone, strict[row]], axis=0)
        needed = thresholds.same + strictness * (thresholds.settled - thresholds.same)
        return np.where(
            alive & (np.arange(len(entities)) != row), means @ means[row] - needed, -np.inf
        )

    leads = np.array([leads_of(row) for row in range(len(entities))])
    bonds = []
    refused = np.zeros_like(leads, bool)

    def torn(row: int, column: int) -> bool:
        close = np.flatnonzero(leads[row] >= leads[row, column] - thresholds.margin)
        rivals = (entities[n] for n in close if not directory.are_apart(entities[row], entities[n]))
        return any(
            are_rivals(entities[column], r, likenesses, directory, thresholds) for r in rivals
        )

    while (open_leads := np.where(refused, -np.inf, leads)).max() >= 0:
        row, column = divmod(int(open_leads.argmax()), len(entities))
        a, b = entities[row], entities[column]
        if directory.are_apart(a, b) or torn(row, column) or torn(column, row):
            refused[row, column] = refused[column, row] = True
            continue
        bonds.append(Bond(a, b, Tie.PRINTS))
        directory.join(a, b)
        likenesses[a] += likenesses[b]
        means[row], counts[row], alive[column] = likenesses[a].mean, likenesses[a].count, False
        strict[row] = strict[:, row] = strict[row] | strict[column]
        leads[column] = leads[:, column] = -np.inf
        leads[row] = leads[:, row] = leads_of(row)
    doubts = np.argwhere(np.triu(leads >= -thresholds.doubt))
    return bonds, [(entities[row], entities[column]) for row, column in doubts]
