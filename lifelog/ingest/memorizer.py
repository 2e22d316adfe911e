"""Commits each clip's evidence in one transaction."""

import threading
from collections.abc import Iterator
from dataclasses import replace

from lifelog.capture.clip import Clip
from lifelog.capture.pictures import portrait
from lifelog.capture.sound import to_opus
from lifelog.capture.spool import Spool
from lifelog.errors import NOT_ITS_FAULT, Unreadable
from lifelog.ingest.hearing import Turn, excerpt, hear
from lifelog.ingest.identifying import Identifier
from lifelog.ingest.seeing import Track, see
from lifelog.logs import log_failure
from lifelog.memory.embedding import embed
from lifelog.memory.ledger import Task
from lifelog.memory.record import IMPORT, RULE, Format, Kind, Record, by_model
from lifelog.memory.vault import Vault
from lifelog_models.activity import amplified
from lifelog_models.errors import Unavailable
from lifelog_models.models import Models
from lifelog_models.values import Role

FULL_QUALITY_S = 8  # A voice print gains little from more speech than this.


class Memorizer:
    def __init__(self, vault: Vault, models: Models, language: str | None) -> None:
        self._vault, self._models, self._language = vault, models, language
        self._lock = threading.Lock()

    def drain(self, spool: Spool) -> None:
        """Memorize the clips that wait in the spool."""
        ledger = self._vault.ledger
        for waiting in spool.waiting():
            if waiting in ledger.set_aside(Task.MEMORIZE):
                continue
            try:
                if self.memorize(spool.get(waiting)):
                    spool.remove(waiting)
            except FileNotFoundError:
                continue  # Another thread got there first.
            except Unreadable:
                ledger.fail(Task.MEMORIZE, waiting)

    def memorize(self, clip: Clip) -> bool:
        """False if the clip failed so often that it is set aside. A second call adds nothing."""
        ledger = self._vault.ledger
        with self._lock:
            while not ledger.has_clip(clip.id):
                if clip.id in ledger.set_aside(Task.MEMORIZE):
                    return False
                try:
                    self._memorize(clip)
                except NOT_ITS_FAULT:
                    raise
                except Unavailable:
                    continue  # Its role is now switched off, and the clip goes on without it.
                except Exception as error:
                    log_failure("memorizing a clip", error)
                    ledger.fail(Task.MEMORIZE, clip.id)
        return True

    def _memorize(self, clip: Clip) -> None:
        vault = self._vault
        turns, tracks = hear(clip, self._models, self._language), see(clip, self._models)
        voices = self._identifier(Role.VOICES) if turns else None
        faces = self._identifier(Role.FACES) if tracks else None
        with vault.transaction():
            records = [
                *self._lines(clip),
                *self._speech(clip, turns, voices),
                *self._sightings(clip, tracks, faces),
                *self._frames(clip),
            ]
            vault.records.add(records)
            vault.ledger.add_clip(clip.id, clip.import_id, clip.start, clip.end)
            vault.ledger.finish(Task.MEMORIZE, clip.id)
            if records:
                vault.ledger.queue(Task.DESCRIBE, clip.id)
        embed(vault, self._models, records)

    def _identifier(self, role: Role) -> Identifier | None:
        model = self._models.name(role)
        if not model:
            return None
        return Identifier(self._vault.people, role, model, self._models.thresholds(role))

    def _lines(self, clip: Clip) -> Iterator[Record]:
        speakers = dict.fromkeys(line.speaker for line in clip.lines if line.speaker)
        people = {speaker: self._vault.people.named(speaker) for speaker in speakers}
        for line in clip.lines:
            yield replace(
                _evidence(clip, Kind.SPEECH, 0, 0, IMPORT),
                start=line.start,
                end=line.end,
                text=line.text,
                people=(people[line.speaker],) if line.speaker else (),
                ref=line.ref,
            )

    def _speech(self, clip: Clip, turns: list[Turn], voices: Identifier | None) -> Iterator[Record]:
        audio = amplified(clip.audio)
        for turn in turns:
            writer = by_model(self._models.name(Role.SPEECH)) if turn.text else RULE
            record = replace(
                _evidence(clip, Kind.SPEECH, turn.start, turn.end, writer), text=turn.text
            )
            if voices and turn.print is not None:
                quality = min(1.0, turn.seconds / FULL_QUALITY_S)
                record = replace(record, people=(voices.identify(turn.print, quality, record.id),))
            opus = to_opus(excerpt(audio, (turn.start, turn.end)))
            self._vault.media.add(record.id, Format.OPUS, opus)
            yield record

    def _sightings(
        self, clip: Clip, tracks: list[Track], faces: Identifier | None
    ) -> Iterator[Record]:
        writer = by_model(self._models.name(Role.FACES))
        seen: list[tuple[set[float], str]] = []
        for track in sorted(tracks, key=lambda track: -track.best[1].quality):
            assert faces
            (frame, face), times = track.best, track.times
            record = _evidence(clip, Kind.SIGHTING, times[0], times[-1], writer)
            # Faces in one frame are never one person.
            beside = [person for when, person in seen if not when.isdisjoint(times)]
            person = faces.identify(track.print, face.quality, record.id, beside)
            seen.append((set(times), person))
            self._vault.media.add(record.id, Format.JPEG, portrait(frame.jpeg, face.box))
            yield replace(record, people=(person,), box=face.box)

    def _frames(self, clip: Clip) -> Iterator[Record]:
        for frame in clip.frames:
            if frame.key:
                record = _evidence(clip, Kind.FRAME, frame.at, frame.at, RULE)
                self._vault.media.add(record.id, Format.JPEG, frame.jpeg)
                yield record


def _evidence(clip: Clip, kind: Kind, start: float, end: float, writer: str) -> Record:
    return Record(
        kind=kind,
        start=clip.time(start),
        end=clip.time(end),
        source=clip.source,
        written_by=writer,
        clip=clip.id,
    )
