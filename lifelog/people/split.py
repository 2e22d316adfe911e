"""Finds an entity whose prints fall into two clear groups, and splits it or asks the owner."""

from collections.abc import Collection, Iterator

import numpy as np

from lifelog.domain.ids import EntityId
from lifelog.domain.people import GUESSES
from lifelog.people.similarity import two_groups
from lifelog.vault.people.suggestions import Doubt, Question
from lifelog.vault.vault import Vault
from lifelog_models.types import Role, Thresholds

MIN_UNASKED = 3  # The prints that a group needs to be split off without asking.


def split_or_ask(
    vault: Vault, entities: Collection[EntityId], role: Role, model: str, thresholds: Thresholds
) -> Iterator[Doubt]:
    """Split the strangers among `entities`, and yield a question for each of the others."""
    for entity in entities:
        prints = [found for found in vault.prints.of(entity, role, model) if found.record]
        vectors = np.array([found.vector for found in prints])
        qualities = np.array([found.quality for found in prints])
        # Groups that upkeep would not join if they were two entities.
        side = two_groups(vectors, qualities, thresholds.settled) if prints else None
        if side is None:
            continue
        records = [prints[number].record for number in np.flatnonzero(side)]
        if min(side.sum(), (~side).sum()) < MIN_UNASKED or _owner_has_marked(vault, entity):
            yield Doubt(Question.SPLIT, entity, role, records)
            continue
        other = vault.people.add()
        for record in records:
            vault.people.attribute(record, other)
            vault.prints.move(record, other)
        vault.prints.choose_again([entity, other])


def _owner_has_marked(vault: Vault, entity: EntityId) -> bool:
    """True if the owner has said anything of this person, which a split might make untrue."""
    directory = vault.people.directory
    members = set(directory.members(entity))
    bound = any(b.kind not in GUESSES and not members.isdisjoint(b[:2]) for b in directory.bonds)
    marks = (directory.name(entity), directory.standing(entity), directory.aliases(entity))
    return bound or any(marks)
