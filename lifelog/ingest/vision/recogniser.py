"""Recognises faces, each as a sighting with a portrait and a print."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from lifelog.capture.clip import Clip, Frame
from lifelog.domain.boxes import area
from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.record import Format, Kind, Record, by_model
from lifelog.ingest.recogniser import Context, Draft, Job, new_record
from lifelog.ingest.reprint import reprints
from lifelog.ingest.vision.face_tracks import Track, see
from lifelog.ingest.vision.open_sightings import OpenSightings
from lifelog.media.images import portrait
from lifelog.people.match import Identifier
from lifelog.vault.forget.erasure import erase
from lifelog.vault.records.backlog import Task
from lifelog_models.types import Role, Vectors


class Faces:
    """A clip's face tracks."""

    def __init__(self, draft: Draft, tracks: Sequence[Track], context: Context) -> None:
        self.tracks = tracks
        # One for each track, once they are stored: a new one, or an earlier clip's, prolonged.
        self.sightings: list[Record] = []
        self._draft = draft
        self._clip = draft.clip
        self._vault = context.vault
        self._model = context.models.name(Role.FACES)
        self._faces = context.identifier(Role.FACES) if tracks else None

    def store(self) -> list[Record]:
        if self._faces:
            self._store_sightings(self._faces)
        pairs = zip(self.tracks, self.sightings, strict=True)
        arrivals = [(track, record) for track, record in pairs if record.clip == self._clip.id]
        if arrivals and self._clip.follows and not self._draft.kept:
            self._draft.keep(arrivals[0][0].best[0])  # Someone has come, and no frame shows it.
        return [record for _, record in arrivals]

    def _store_sightings(self, faces: Identifier) -> None:
        open_sightings = OpenSightings(
            self._clip, self._vault, str(self._model), faces.thresholds.nearby
        )
        pairs: set[tuple[RecordId, RecordId]] = set()
        for track in self.tracks:
            times = track.times
            earlier = zip(self.tracks, self.sightings, strict=False)
            beside = [r for other, r in earlier if not set(other.times).isdisjoint(times)]
            others = [other.people[0] for other in beside]  # Never this track's person.
            record = open_sightings.in_place(track, others)
            if not record:
                entity = faces.identify(track.print, others)
                record = open_sightings.of(entity, track) or self._arrival(track, entity, faces)
            if record.clip != self._clip.id:
                self._vault.records.prolong(record.id, self._clip.time(times[-1]))
            pairs |= {(record.id, o.id) for o in beside if not self._known_apart(record, o)}
            self.sightings.append(record)
        for pair in pairs:
            self._vault.people.note_beside(*pair)

    def _arrival(self, track: Track, entity: EntityId, faces: Identifier) -> Record:
        (frame, face), span = track.best, (track.times[0], track.times[-1])
        record = new_record(self._clip, Kind.SIGHTING, span, by_model(self._model))
        faces.learn(entity, track.print, face.quality, record.id)
        self._vault.media.add(record.id, Format.JPEG, portrait(frame.jpeg, face.box))
        return replace(record, people=(entity,), box=face.box)

    def _known_apart(self, a: Record, b: Record) -> bool:
        """True if both have stayed from earlier clips, and are already known to be two people."""
        stayed = self._clip.id not in (a.clip, b.clip)
        return stayed and self._vault.people.directory.are_apart(a.people[0], b.people[0])


class FaceRecogniser:
    def extract(self, draft: Draft, context: Context) -> Faces:
        return Faces(draft, see(draft.clip, context.models), context)

    def catch_up(self, context: Context) -> Iterator[Job]:
        vault = context.vault
        if context.models.name(Role.FACES):
            yield from reprints(context, Role.FACES, partial(_print_of, context))
            for frame in vault.records.get(list(map(RecordId, vault.backlog.waiting(Task.FACES)))):
                yield Job(Task.FACES, frame.id, partial(_find_faces, context, frame))


def _print_of(context: Context, jpeg: bytes) -> Vectors | None:
    faces = context.models.find_faces(jpeg)  # A neighbour may show at the edge, but smaller.
    return max(faces, key=lambda face: area(face.box)).print if faces else None


def _find_faces(context: Context, frame: Record) -> None:
    vault = context.vault
    frames = (Frame(0, vault.media.read(frame.id)),)
    clip = Clip(id=str(frame.clip), source=frame.source, start=frame.start, frames=frames)
    if not context.consent.clip(clip).frames:
        erase(vault, [frame.id])
        return
    faces = Faces(Draft(clip), see(clip, context.models), context)
    with vault.transaction():
        vault.records.add(faces.store())
        vault.backlog.finish(Task.FACES, frame.id)
