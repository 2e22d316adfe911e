"""Links voices to faces, by the votes on whose mouth kept time with which voice."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from lifelog.domain.ids import EntityId
from lifelog.domain.people import Bond, Directory, Tie
from lifelog.people.cluster import Pair
from lifelog.vault.people.stats import Vote

# Sums of log likelihood ratios. A wrong pair reaches x with a chance of about e^-x.
LINK_ODDS = 6
ASK_ODDS = 2.5
LEAD_ODDS = 3  # Over any other face that may be someone else's.


def link_by_votes(
    directory: Directory,
    votes: Iterable[Vote],
    with_faces: Collection[EntityId],
    near: Iterable[Pair],
    interlocutors: Collection[Pair],
) -> tuple[list[Bond], list[Vote]]:
    """Make the links in `directory`, the surest first. Return them, and the pairs to ask about.

    No link makes two faces one, unless their prints are `near` each other too.
    """
    cast: dict[Pair, list[Vote]] = defaultdict(list)
    for vote in sorted(votes):
        cast[directory.person(vote.voice), directory.person(vote.face)].append(vote)
    sums = [
        max(own, key=lambda vote: vote.log_odds)._replace(log_odds=sum(v.log_odds for v in own))
        for own in cast.values()
    ]
    likely = sorted((v for v in sums if v.log_odds >= ASK_ODDS), key=lambda v: -v.log_odds)
    near = [*near, *((b, a) for a, b in near)]

    def joins(pairs: Iterable[Pair], a: EntityId, b: EntityId) -> bool:
        first, second = set(directory.members(a)), set(directory.members(b))
        return any(x in first and y in second for x, y in pairs)

    def are_alike(a: EntityId, b: EntityId) -> bool:
        alike_faces = ((x, y) for x, y in near if x in with_faces)
        return joins(alike_faces, a, b) and not directory.are_apart(a, b)

    def is_contested(vote: Vote) -> bool:
        return any(
            other.log_odds > vote.log_odds - LEAD_ODDS
            and directory.person(other.voice) == directory.person(vote.voice)
            and directory.person(other.face) != directory.person(vote.face)
            and not are_alike(other.face, vote.face)
            for other in likely
        )

    bonds, doubts = [], []
    for vote in likely:
        voice, face, odds = vote
        if directory.person(voice) == directory.person(face) or directory.are_apart(voice, face):
            continue
        has_face = any(member in with_faces for member in directory.members(voice))
        # Nobody is both sides of a conversation, so the voice with more votes keeps the face.
        doubted = joins(interlocutors, voice, face) or (has_face and not are_alike(voice, face))
        if odds >= LINK_ODDS and not doubted and not is_contested(vote):
            bonds.append(Bond(voice, face, Tie.VOTES))
            directory.join(voice, face)
        elif odds >= LINK_ODDS or not doubted:
            doubts.append(vote)
    return bonds, doubts
