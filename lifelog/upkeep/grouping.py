"""Which entities are one person: worked out afresh from all prints and votes, in no given order."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from lifelog.memory.clustering import are_rivals
from lifelog.memory.directory import Bond, Directory, Tie
from lifelog.memory.prints import Likeness, Vote
from lifelog_models.values import Thresholds

SETTLED_PRINTS = 4  # From this many prints on both sides, the stricter threshold holds in full.
# A link takes about five seconds. Word times leave out the edges of a turn, hence a little less.
LINK_S = 4.5
LINK_TURNS = 2
LINK_SHARE = 0.6

Pair = tuple[str, str]


def join_by_prints(
    directory: Directory, likenesses: dict[str, Likeness], thresholds: Thresholds
) -> tuple[list[Bond], list[Pair]]:
    """Join the closest pair, again and again. Returns the bonds, and the pairs left in doubt."""
    likenesses, entities = dict(likenesses), sorted(likenesses)
    if len(entities) < 2:
        return [], []
    means = np.array([likenesses[entity].mean for entity in entities])
    counts = np.array([likenesses[entity].count for entity in entities])
    alive = np.ones(len(entities), bool)

    def leads_of(row: int) -> np.ndarray:
        """How far each other entity lies above the cosine that joining it to this one takes."""
        settled = np.minimum(1, (np.minimum(counts, counts[row]) - 1) / (SETTLED_PRINTS - 1))
        needed = thresholds.same + settled * (thresholds.settled - thresholds.same)
        return np.where(
            alive & (np.arange(len(entities)) != row), means @ means[row] - needed, -np.inf
        )

    leads = np.array([leads_of(row) for row in range(len(entities))])
    bonds, refused = [], np.zeros_like(leads, bool)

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
        leads[column] = leads[:, column] = -np.inf
        leads[row] = leads[:, row] = leads_of(row)
    doubts = np.argwhere(np.triu(leads >= -thresholds.doubt))
    return bonds, [(entities[row], entities[column]) for row, column in doubts]


def link_by_votes(
    directory: Directory, votes: Iterable[Vote], with_faces: Collection[str]
) -> list[Bond]:
    """A voice goes to one face at most, and only if it has none, so no link makes two faces one."""
    ballots = defaultdict(list)
    for vote in votes:
        ballots[directory.person(vote.voice)].append(vote)
    faced = set(map(directory.person, with_faces))
    links = [
        link
        for voice, cast in ballots.items()
        if voice not in faced
        for link in _winner(directory, cast)
    ]
    bonds = []
    for _, voice, face in sorted(links, reverse=True):
        if not directory.are_apart(voice, face):
            bonds.append(Bond(voice, face, Tie.VOTES))
            directory.join(voice, face)
    return bonds


def _winner(directory: Directory, cast: list[Vote]) -> Iterator[tuple[float, str, str]]:
    moving = [vote for vote in cast if vote.moving]
    for face in {directory.person(vote.face) for vote in moving}:
        own = [vote for vote in cast if directory.person(vote.face) == face]
        ayes = [vote for vote in own if vote.moving]
        seconds = sum(vote.seconds for vote in ayes)
        # Against it count other mouths that moved, and this one when it did not.
        everything = sum(vote.seconds for vote in moving) + sum(
            v.seconds for v in own if not v.moving
        )
        if seconds >= LINK_S and len(ayes) >= LINK_TURNS and seconds >= LINK_SHARE * everything:
            yield (seconds, *min((vote.voice, vote.face) for vote in ayes))
