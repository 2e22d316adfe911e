"""Someone who stays in view is one sighting, however many clips go by."""

from collections.abc import Collection
from datetime import timedelta

from lifelog.capture.clip import Clip, run_of
from lifelog.domain.boxes import overlap
from lifelog.domain.ids import EntityId
from lifelog.domain.record import Filter, Kind, Record
from lifelog.ingest.vision.face_tracks import SAME_PLACE_OVERLAP, SAME_PLACE_S, Track
from lifelog.vault.vault import Vault
from lifelog_models.types import Role

AWAY = timedelta(minutes=2)  # Whoever looks down or steps out for less than this has stayed.
SEAM = timedelta(seconds=SAME_PLACE_S)


class OpenSightings:
    """The sightings that a clip may prolong. They are read anew each time, as any may be gone."""

    def __init__(self, clip: Clip, vault: Vault, model: str, nearby: float) -> None:
        self._clip = clip
        self._vault = vault
        self._model = model
        self._nearby = nearby
        self._recent: list[Record] = []
        if clip.follows:
            found = vault.records.find(Filter((Kind.SIGHTING,), clip.follows - AWAY, clip.end))
            own = (r for r in found if r.people and run_of(r.clip or "") == run_of(clip.id))
            self._recent = sorted(own, key=lambda record: record.end, reverse=True)

    def in_place(self, track: Track, others: Collection[EntityId]) -> Record | None:
        """Match a face by its position, since a turned head alone might pass for a stranger."""
        directory = self._vault.people.directory
        taken = set(map(directory.person, others))
        for record in self._recent:
            person = record.people[0]
            near = record.box and overlap(record.box, track.looks[0][1].box) >= SAME_PLACE_OVERLAP
            if near and person not in taken and self._is_seamless(record, track):
                prints = self._vault.prints.likenesses(Role.FACES, self._model)
                scores = {e: float(known.mean @ track.print) for e, known in prints.items()}
                best = max(scores, key=lambda entity: scores[entity], default=None)
                if best and directory.person(best) == person and scores[best] >= self._nearby:
                    return record
        return None

    def of(self, entity: EntityId, track: Track) -> Record | None:
        person = self._vault.people.directory.person(entity)
        for record in self._recent:
            stayed = self._clip.time(track.times[0]) - record.end <= AWAY
            if record.people[0] == person and (stayed or self._is_seamless(record, track)):
                return record
        return None

    def _is_seamless(self, record: Record, track: Track) -> bool:
        """True if they were in view both before and after the clips that the gate dropped."""
        follows = self._clip.follows
        return bool(follows and follows - record.end <= SEAM and track.times[0] <= SAME_PLACE_S)
