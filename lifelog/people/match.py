"""Finds whose a new print is.

A record stays with the entity that it is given here, so this takes the stricter threshold. A weaker
match starts a new entity, which upkeep can join to a person, and part again, by all their prints.
"""

from collections.abc import Collection
from datetime import datetime

from lifelog.domain.ids import EntityId, RecordId
from lifelog.people.similarity import are_rivals
from lifelog.vault.people.prints import Likeness
from lifelog.vault.vault import Vault
from lifelog_models.models import Models
from lifelog_models.types import Role, Vectors


class Identifier:
    def __init__(self, vault: Vault, models: Models, role: Role, now: datetime) -> None:
        self._vault = vault
        self._role = role
        self._now = now
        self.thresholds = models.thresholds(role)
        self._model = str(models.name(role))

    def identify(self, vector: Vectors, others: Collection[EntityId] = ()) -> EntityId:
        """Return an entity that is none of the `others`' people. A stranger gets a new one."""
        return self.recognise(vector, others) or self.stranger()

    def recognise(self, vector: Vectors, others: Collection[EntityId]) -> EntityId | None:
        directory = self._vault.people.directory
        thresholds = self.thresholds
        likenesses = self._vault.prints.likenesses(self._role, self._model)
        taken = set(map(directory.person, others))
        scores = {
            entity: float(likeness.mean @ vector)
            for entity, likeness in likenesses.items()
            if directory.person(entity) not in taken
        }
        ranked = sorted(scores, key=lambda entity: -scores[entity])
        close = [
            entity for entity in ranked if scores[ranked[0]] - scores[entity] < thresholds.margin
        ]
        for entity in close:
            contested = any(
                are_rivals(entity, other, likenesses, directory, thresholds) for other in close
            )
            if scores[entity] >= thresholds.settled and not contested:
                return entity
        return None

    def stranger(self) -> EntityId:
        return self._vault.people.add()

    def heard_in(self, records: Collection[RecordId]) -> dict[EntityId, Likeness]:
        """Return each entity's likeness, by the prints of these records alone."""
        return self._vault.prints.likenesses_in(records, self._role, self._model)

    def is_among(self, entity: EntityId, others: Collection[EntityId]) -> bool:
        person = self._vault.people.directory.person
        return person(entity) in map(person, others)

    def learn(self, entity: EntityId, vector: Vectors, quality: float, record: RecordId) -> None:
        self._vault.prints.add(entity, self._role, self._model, vector, quality, record, self._now)
