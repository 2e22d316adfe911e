"""Gathers a search's candidates: by words, by meaning and by picture."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

from lifelog.domain.ids import RecordId
from lifelog.domain.problems import Remedy
from lifelog.domain.record import Filter, Kind
from lifelog.errors import LifelogError
from lifelog.logs import tolerating
from lifelog.people.lookup import people_in_photo
from lifelog.recall.search.features import TELLING
from lifelog.recall.search.query import Query
from lifelog.vault.vault import Vault
from lifelog_models.models import Models
from lifelog_models.types import Role, Vectors

Result = TypeVar("Result")
Cosines = dict[RecordId, float]  # By record, the best first.
FACE_LIKENESS = 0.8


def attempt(models: Models, role: Role, call: Callable[[], Result]) -> Result | None:
    with tolerating(f"searching with the {role} model"):  # The rest still finds something.
        return call() if models.name(role) else None
    return None


@dataclass(frozen=True)
class Retrievers:
    vault: Vault
    models: Models
    query: Query
    where: Filter
    depth: int  # Of each list.
    pictures: int  # The same, of a list of frames.
    seen: Collection[RecordId]

    def by_words(self) -> list[list[RecordId]]:
        query = self.query
        index = self.vault.indexes
        terms = [*query.topics, *query.compounds, *query.time_terms]
        return [index.words(terms, self.depth, scope, self.seen) for scope in self._scopes()]

    def by_meaning(self) -> list[Cosines]:
        return self._by_vector(Role.TEXT, self._worded, self._text_vector)

    def cosines_of(self, ids: Collection[RecordId]) -> Cosines:
        """Return how close in meaning these are, which other retrievers have gathered."""
        if self._text_vector is None or not ids:
            return {}
        model = str(self.models.name(Role.TEXT))
        return self.vault.indexes.cosines(Role.TEXT, model, self._text_vector, ids)

    def by_picture(self) -> Cosines:
        embed = partial(self.models.embed_picture_words, self.query.subject)
        vector = self._embedded(Role.PICTURES, self._frames, embed)
        found = self._by_vector(Role.PICTURES, self._frames, vector)
        return {frame: cosine for near in found for frame, cosine in near.items()}

    def by_time(self) -> list[RecordId]:
        """Return the latest records of the time, for a query that names only that and people."""
        if not self.query.bare or not (period := self.query.period):
            return []
        then = replace(self.where, since=period.start, until=period.end)
        scopes = [replace(then, person=person) for person in self.query.people] or [then]
        return [found for scope in scopes for found in self.vault.indexes.latest(scope, self.depth)]

    def by_likeness(self, image: bytes | None) -> Cosines:
        """Find frames that look like the given picture, or like one that shows a named thing."""
        vault = self.vault
        model = self.models.name(Role.PICTURES)
        found = Cosines()
        if not model:
            if image:
                raise LifelogError("Searching by picture needs its model.", Remedy.INSTALL_MODELS)
            return found
        shown = self.query.frames
        vectors = list(vault.vectors.of(Role.PICTURES, model, shown).values()) if shown else []
        if image:
            vectors += list(self.models.embed_pictures([image]))
            for person in people_in_photo(vault, self.models, image):
                if Kind.SIGHTING in self.where.kinds:
                    theirs = replace(self.where, kinds=(Kind.SIGHTING,), person=person)
                    found |= dict.fromkeys(vault.indexes.latest(theirs, self.depth), FACE_LIKENESS)
        frames = replace(self.where, kinds=self._frames)
        for vector in vectors if self._frames else ():
            for frame, cosine in self._nearest(Role.PICTURES, vector, frames).items():
                found[frame] = max(cosine, found.get(frame, -1))
        if image:  # The photo in which a thing was named leads to that name.
            taught = vault.graph.taught()
            found |= {taught[frame]: found[frame] for frame in found.keys() & taught}
        return found

    @property
    def _frames(self) -> tuple[Kind, ...]:
        return tuple(kind for kind in self.where.kinds if kind is Kind.FRAME)

    @property
    def _worded(self) -> tuple[Kind, ...]:
        return tuple(kind for kind in self.where.kinds if kind is not Kind.FRAME)

    @cached_property
    def _text_vector(self) -> Vectors | None:
        text = self.query.addressed
        return self._embedded(Role.TEXT, self._worded, lambda: self.models.embed_texts([text])[0])

    def _scopes(self) -> list[Filter]:
        """Return the filters to search with.

        A named time gets its own, so that it is not crowded out.
        """
        where = self.where
        period = self.query.period
        if not period:
            return [where] if self.query.text else []
        since = period.start
        until = period.end + TELLING
        since, until = max(since, where.since or since), min(until, where.until or until)
        return [where, replace(where, since=since, until=until)]

    def _embedded(
        self, role: Role, kinds: tuple[Kind, ...], embed: Callable[[], Vectors]
    ) -> Vectors | None:
        """Embed the query, unless there is no record of these kinds to compare it with."""
        among = replace(self.where, kinds=kinds)
        worth_it = kinds and self._scopes() and self.vault.indexes.any(among)
        return attempt(self.models, role, embed) if worth_it else None

    def _by_vector(
        self, role: Role, kinds: tuple[Kind, ...], vector: Vectors | None
    ) -> list[Cosines]:
        scopes = [replace(scope, kinds=kinds) for scope in self._scopes()]
        return [] if vector is None else [self._nearest(role, vector, scope) for scope in scopes]

    def _nearest(self, role: Role, vector: Vectors, where: Filter) -> Cosines:
        model = str(self.models.name(role))
        count = self.depth if role is Role.TEXT else self.pictures
        return self.vault.indexes.nearest(role, model, vector, count, where, self.seen)
