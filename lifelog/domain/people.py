"""Who is who at one moment: entities, joined into people by their bonds."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from lifelog.domain.ids import EntityId
from lifelog.domain.names import NameMatcher, name_key


class Standing(StrEnum):
    OWNER = "owner"
    TELEVISION = "television"
    EXCLUDED = "excluded"
    # These two are never stored: they follow from a name, or from how often someone was met.
    KNOWN = "known"
    PROVISIONAL = "provisional"


class Tie(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    PRINTS = "prints"
    VOTES = "votes"


GUESSES = (Tie.PRINTS, Tie.VOTES)


class Bond(NamedTuple):
    a: EntityId
    b: EntityId
    kind: Tie


@dataclass(frozen=True)
class Entity:
    id: EntityId
    number: int
    name: str | None = None
    standing: Standing | None = None
    aliases: tuple[str, ...] = ()
    placeholder: str | None = None  # Their label in one transcript, such as "Speaker 1".


class Directory:
    def __init__(
        self,
        entities: Mapping[EntityId, Entity],
        bonds: Iterable[Bond],
        beside: Iterable[tuple[EntityId, EntityId]],
    ) -> None:
        self.entities = entities
        self.bonds = list(bonds)
        self.beside = list(beside)
        self._matcher: NameMatcher[EntityId] | None = None
        self._members = {entity: [entity] for entity in entities}
        self._not: dict[EntityId, set[EntityId]] = {entity: set() for entity in entities}
        for a, b in (
            *self.beside,
            *(bond[:2] for bond in self.bonds if bond.kind is Tie.DIFFERENT),
        ):
            self._not[a].add(b)
            self._not[b].add(a)
        for bond in self.bonds:
            if bond.kind is not Tie.DIFFERENT:
                self.join(bond.a, bond.b)

    def join(self, a: EntityId, b: EntityId) -> None:
        """Join two people in this object alone. A marked entity leads, or else the oldest."""

        def rank(member: EntityId) -> tuple[bool, bool, int]:
            entity = self.entities[member]
            return not entity.name, not entity.standing, entity.number

        joined = sorted({*self._members[a], *self._members[b]}, key=rank)
        self._members.update(dict.fromkeys(joined, joined))
        self._matcher = None

    def copy(self) -> "Directory":
        twin = copy.copy(self)
        twin._members = dict(self._members)
        return twin

    def members(self, entity: EntityId) -> list[EntityId]:
        return self._members[entity]

    def person(self, entity: EntityId) -> EntityId:
        return self._members[entity][0]

    @property
    def people(self) -> list[EntityId]:
        return [entity for entity in self.entities if self.person(entity) == entity]

    @property
    def labels(self) -> list[str]:
        """All that people are called."""
        return [name for p in self.people for name in (self.label(p), *self.aliases(p))]

    @property
    def owner(self) -> EntityId | None:
        return next((p for p in self.people if self.standing(p) is Standing.OWNER), None)

    @property
    def televisions(self) -> list[EntityId]:
        marked = (e.id for e in self.entities.values() if e.standing is Standing.TELEVISION)
        heard = (e for e in marked if self.standing(e) is Standing.TELEVISION)
        return sorted({member for entity in heard for member in self.members(entity)})

    def name(self, entity: EntityId) -> str | None:
        return self.entities[self.person(entity)].name

    def standing(self, entity: EntityId) -> Standing | None:
        return next(filter(None, (self.entities[m].standing for m in self._members[entity])), None)

    def is_approved(self, entity: EntityId) -> bool:
        """True for the owner and for people who have a name, whom `approved_only` keeps."""
        standing = self.standing(entity)
        return standing is Standing.OWNER or (not standing and bool(self.name(entity)))

    def aliases(self, entity: EntityId) -> list[str]:
        return sorted({alias for m in self._members[entity] for alias in self.entities[m].aliases})

    def label(self, entity: EntityId) -> str:
        name = self.name(entity)
        number = self.entities[self.person(entity)].number
        if self.standing(entity) is Standing.TELEVISION:
            return f"{name} (television)" if name else f"Television {number}"
        return name or self.entities[self.person(entity)].placeholder or f"Person {number}"

    def names(self, entity: EntityId) -> list[str]:
        """Return the person's label, name and aliases."""
        known = (self.label(entity), self.name(entity), *self.aliases(entity))
        return [name for name in dict.fromkeys(known) if name]

    @property
    def matcher(self) -> NameMatcher[EntityId]:
        if self._matcher is None:
            self._matcher = NameMatcher({person: self.names(person) for person in self.people})
        return self._matcher

    def called(self, name: str) -> list[EntityId]:
        """Return the people who go by this name, alias or label."""
        return self.matcher.called(name)

    def are_apart(self, a: EntityId, b: EntityId) -> bool:
        """True if the owner, or a frame that shows both, says that these are two people."""
        if self.person(a) == self.person(b):
            return False
        if any(not self._not[member].isdisjoint(self._members[b]) for member in self._members[a]):
            return True
        # A wrong guess must not make anyone's past an excluded person's.
        if (self.standing(a) is Standing.EXCLUDED) != (self.standing(b) is Standing.EXCLUDED):
            return True
        marks = [
            (name_key(self.name(e) or ""), self.standing(e) is Standing.TELEVISION) for e in (a, b)
        ]
        return all(map(any, marks)) and marks[0] != marks[1]
