"""Searches for records, clips and people."""

from datetime import datetime
from itertools import islice
from pathlib import Path

import numpy as np

from lifelog.capture.clip import Sound
from lifelog.capture.files.decode import read_recording
from lifelog.domain.folding import fold
from lifelog.domain.ids import EntityId
from lifelog.domain.record import Filter, Kind, Record
from lifelog.errors import LifelogError, Unreadable
from lifelog.media.images import read_photo
from lifelog.people.lookup import people_in_photo, people_in_sound
from lifelog.recall.answer.confidence import is_match, is_timely
from lifelog.recall.search.searcher import Searcher
from lifelog.recall.views.evidence import Moment, moment_of
from lifelog.service.parts.records import with_person_id
from lifelog.text.terms import searchable
from lifelog.vault.people.store import Person
from lifelog.vault.vault import Vault
from lifelog_models.models import Models
from lifelog_models.types import SAMPLE_RATE, Audio

HITS_A_CLIP = 8
SAMPLE_S = 30


class Search:
    def __init__(self, vault: Vault, models: Models, searcher: Searcher) -> None:
        self._vault = vault
        self._models = models
        self._searcher = searcher

    def indexed_since(self) -> datetime | None:
        """While the indexes load, return the time from which a search does not have to wait."""
        return self._vault.indexes.whole_since

    def records(
        self, query: str, count: int, where: Filter, image: Path | None = None
    ) -> list[Record]:
        photo = load_photo(image)
        where = with_person_id(self._vault, where)
        with self._models.question():
            return [hit.record for hit in self._searcher.search(query, count, where, photo)]

    def matches(self, query: str, count: int, where: Filter) -> list[Record]:
        """Search, and leave out what is merely the nearest. A word may be half typed."""
        with self._models.question():
            hits = self._searcher.search(query, count, with_person_id(self._vault, where))
        if (asked := self._searcher.read(query)).bare and asked.period:
            return [hit.record for hit in hits if is_timely(hit, asked)]
        typed = fold(query).split()
        return [
            hit.record
            for hit in hits
            if is_match(hit) or all(word in fold(searchable(hit.record)) for word in typed)
        ]

    def clips(
        self, query: str, count: int, where: Filter, image: Path | None = None
    ) -> list[Moment]:
        best: dict[str, Record] = {}
        for record in self.records(query, count * HITS_A_CLIP, where, image):
            if record.clip:
                best.setdefault(record.clip, record)
        return [moment_of(self._vault, record) for record in islice(best.values(), count)]

    def people(
        self, query: str, image: Path | None = None, voice: Path | None = None
    ) -> list[Person]:
        """Find people by a photo, a voice sample, a name, or else by what is known of them."""
        vault = self._vault
        found = list[EntityId]()
        with self._models.question():
            if photo := load_photo(image):
                found += people_in_photo(vault, self._models, photo)
            if voice:
                found += people_in_sound(vault, self._models, _load_voice(voice))
            if query.strip():
                hits = self._searcher.search(query, 3, Filter((Kind.FACT, Kind.SPEECH)))
                found += self._searcher.read(query).people or (
                    person for hit in hits for person in hit.record.people[:1]
                )
        people = {person.id: person for person in vault.people.all()}
        return [people[person] for person in dict.fromkeys(found) if person in people]


def load_photo(path: Path | None) -> bytes | None:
    try:
        return read_photo(path)[0] if path else None
    except Unreadable as error:
        raise LifelogError(f"{path} cannot be used as a photo: {error}.") from None


def _load_voice(path: Path) -> Audio:
    blocks = []
    try:
        for item in read_recording(path):
            if item.at > SAMPLE_S:
                break
            blocks += [item.audio] if isinstance(item, Sound) else []
        if sum(map(len, blocks)) < SAMPLE_RATE:
            raise Unreadable("it has less than a second of sound")
    except Unreadable as error:
        raise LifelogError(f"{path} cannot be used as a voice: {error}.") from None
    return np.concatenate(blocks)
