"""Lists people, and takes the owner's corrections of who is who."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from lifelog.dates.times import Clock
from lifelog.domain.categories import Scope
from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.record import Filter, Kind, Record
from lifelog.people import corrections
from lifelog.service.scheduler.refresh import Refresher
from lifelog.vault.facts.graph import Edge
from lifelog.vault.facts.lifecycle import LIVE_FACTS, heaviest_about
from lifelog.vault.people.store import Person
from lifelog.vault.people.suggestions import Suggestion
from lifelog.vault.records import browse
from lifelog.vault.records.cached_maximum import CachedMaximum
from lifelog.vault.vault import Vault

PROFILE_FACTS = 30
PROFILE_TALKS = 20


@dataclass(frozen=True)
class Acquaintance:
    person: Person
    last_met: datetime | None
    portrait: RecordId | None  # A sighting's id.
    hidden: bool = False


@dataclass(frozen=True)
class Profile:
    facts: tuple[Record, ...]
    edges: tuple[Edge, ...]
    conversations: tuple[Record, ...] = ()  # The summaries of their latest ones, newest first.


class People:
    """A `person` argument is an id, a name or an alias."""

    def __init__(self, vault: Vault, refresher: Refresher, clock: Clock) -> None:
        self._vault = vault
        self._refresher = refresher
        self._clock = clock
        self._portraits = CachedMaximum(browse.portraits)
        self._last_met = CachedMaximum(browse.last_met)

    def all(self) -> list[Person]:
        return self._vault.people.all()

    def hidden(self) -> list[EntityId]:
        return self._vault.listings.hidden()

    def acquaintances(self) -> list[Acquaintance]:
        """Return everyone with their portrait, most recently met first."""
        vault = self._vault
        with vault.transaction():
            people = vault.people.all()
            portraits = self.portraits()
            last = self._last_met.read(vault, self._clock())
            hidden = self.hidden()
        found = [
            Acquaintance(p, last.get(p.id), portraits.get(p.id), p.id in hidden) for p in people
        ]
        return sorted(found, key=lambda a: -a.last_met.timestamp() if a.last_met else 0)

    def portraits(self) -> dict[EntityId, RecordId]:
        """Return the id of the sighting that the owner chose for each person, or the best one."""
        vault = self._vault
        with vault.db.lock:
            best = self._portraits.read(vault, self._clock())
            person = vault.people.directory.person
            chosen = vault.listings.portraits()
            shown = vault.people.entities_of([sighting for _, sighting in chosen]) if chosen else {}
        # A sighting may have been given to someone else since.
        own = {person(e): one for e, one in chosen if person(shown.get(one, e)) == person(e)}
        return {one: portrait.sighting for one, portrait in best.items()} | own

    def profile(self, person: str) -> Profile:
        vault = self._vault
        person = vault.people.find(person)
        directory = vault.people.directory
        ids = vault.records.ids(replace(LIVE_FACTS, person=person))
        known = vault.records.get(ids[::-1][: PROFILE_FACTS * 10])
        best = heaviest_about(known, person, directory.label(person), PROFILE_FACTS)
        edges = vault.graph.edges(directory.members(person))
        talks = vault.records.ids(
            Filter((Kind.SUMMARY,), person=person, category=Scope.CONVERSATION)
        )
        latest = vault.records.get(talks[::-1][:PROFILE_TALKS])
        return Profile(tuple(best), tuple(edges), tuple(latest))

    def samples(self, person: EntityId, kind: Kind, count: int) -> list[Record]:
        """Return a person's latest sightings or turns of speech."""
        vault = self._vault
        directory = self._vault.people.directory
        members = directory.members(person) if person in directory.entities else []
        return vault.records.get(browse.samples(vault, members, kind, count))

    def suggestions(self) -> list[Suggestion]:
        return self._vault.suggestions.open()

    def rename(self, person: str, name: str) -> Person:
        with self._refresher.correcting():
            entity = corrections.rename(self._vault, person, name)
        return self._person_of(entity)

    def add_alias(self, person: str, alias: str) -> Person:
        with self._refresher.correcting():
            entity = corrections.add_alias(self._vault, person, alias)
        return self._person_of(entity)

    def mark_television(self, person: str) -> Person:
        with self._refresher.correcting():
            entity = corrections.mark_television(self._vault, person)
        return self._person_of(entity)

    def mark_owner(self, person: str) -> Person:
        with self._refresher.correcting():
            entity = corrections.mark_owner(self._vault, person)
        return self._person_of(entity)

    def give(self, person: str, records: list[RecordId]) -> Person:
        with self._refresher.correcting():
            entity = corrections.give(self._vault, person, records)
        return self._person_of(entity)

    def hide(self, person: str, hidden: bool = True) -> Person:
        return self._person_of(corrections.hide(self._vault, person, hidden))

    def choose_portrait(self, person: str, sighting: str) -> Person:
        return self._person_of(corrections.choose_portrait(self._vault, person, sighting))

    def merge(self, first: str, second: str) -> Person:
        with self._refresher.correcting():
            entity = corrections.merge(self._vault, first, second)
        return self._person_of(entity)

    def split(self, person: str, records: list[RecordId]) -> Person:
        with self._refresher.correcting():
            entity = corrections.split(self._vault, person, records)
        return self._person_of(entity)

    def deny(self, person: str, records: list[RecordId]) -> list[Record]:
        with self._refresher.correcting():
            corrections.deny(self._vault, person, records)
        return self._vault.records.get(records)

    def enrol(self, name: str, records: Sequence[RecordId], guest: bool) -> Person:
        """Give these records to the owner or a guest. `Intake.enrol` records them first."""
        with self._refresher.correcting():
            entity = corrections.enrol(self._vault, name, records, guest)
        return self._person_of(entity)

    def accept(self, suggestion: str) -> Person:
        with self._refresher.correcting():
            entity = corrections.accept(self._vault, suggestion)
        return self._person_of(entity)

    def dismiss(self, suggestion: str) -> list[Suggestion]:
        """Return the suggestions that remain."""
        with self._refresher.correcting():
            corrections.dismiss(self._vault, suggestion)
        return self.suggestions()

    def _person_of(self, entity: EntityId) -> Person:
        person = self._vault.people.find(entity)
        return next(found for found in self.all() if found.id == person)
