"""Turns what was heard and seen in a clip into records, with their media, people and prints."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from lifelog.capture.clip import Clip
from lifelog.capture.pictures import portrait
from lifelog.capture.sound import to_opus
from lifelog.ingest.hearing import Turn, excerpt
from lifelog.ingest.identifying import Identifier
from lifelog.ingest.seeing import Track
from lifelog.memory.ledger import Task
from lifelog.memory.record import IMPORT, RULE, Format, Kind, Record, by_model
from lifelog.memory.vault import Vault
from lifelog_models.activity import amplified
from lifelog_models.models import Models
from lifelog_models.values import Role, Span, unit


class Filing:
    """Make it before the transaction, since that calls the models, and use it inside."""

    def __init__(
        self,
        clip: Clip,
        turns: Sequence[Turn],
        tracks: Sequence[Track],
        vault: Vault,
        models: Models,
        now: datetime,
    ) -> None:
        self._clip, self._turns, self._tracks, self._vault = clip, turns, tracks, vault
        self._names = {role: models.name(role) for role in Role}
        heard = any(turn.print is not None for turn in turns)
        self._voices = Identifier(vault, models, Role.VOICES, now) if heard else None
        self._faces = Identifier(vault, models, Role.FACES, now) if tracks else None

    def lines(self) -> list[Record]:
        speakers = dict.fromkeys(line.speaker for line in self._clip.lines if line.speaker)
        people = {speaker: self._vault.people.named(speaker) for speaker in speakers}
        return [
            replace(
                self._record(Kind.SPEECH, (0, 0), IMPORT),
                start=line.start,
                end=line.end,
                text=line.text,
                people=(people[line.speaker],) if line.speaker else (),
                ref=line.ref,
            )
            for line in self._clip.lines
        ]

    def speech(self) -> list[Record]:
        """One record for each turn, in their order."""
        audio, entities, records = amplified(self._clip.audio), self._speakers(), []
        for turn in self._turns:
            writer = by_model(self._names[Role.SPEECH]) if turn.text else RULE
            entity = entities.get(turn.speaker)
            record = self._record(Kind.SPEECH, turn.span, writer)
            records.append(replace(record, text=turn.text, people=(entity,) if entity else ()))
            self._vault.media.add(record.id, Format.OPUS, to_opus(excerpt(audio, turn.span)))
            if self._voices and entity and turn.print is not None:
                self._voices.learn(entity, turn.print, turn.quality, record.id)
            elif not self._names[Role.VOICES]:
                self._vault.ledger.queue(Task.VOICES, record.id)
        return records

    def _speakers(self) -> dict[int | None, str]:
        """Each speaker is identified once, by all of their turns together."""
        entities: dict[int | None, str] = {}
        for speaker in dict.fromkeys(turn.speaker for turn in self._turns):
            own = [
                t.print * t.quality
                for t in self._turns
                if t.speaker == speaker and t.print is not None
            ]
            if self._voices and own:
                entities[speaker] = self._voices.identify(
                    unit(np.sum(own, axis=0)), entities.values()
                )
        return entities

    def sightings(self) -> list[Record]:
        """One record for each track, in their order."""
        records: list[Record] = []
        for track in self._tracks:
            assert self._faces
            (frame, face), times = track.best, track.times
            earlier = zip(self._tracks, records, strict=False)
            beside = [record for other, record in earlier if not set(other.times).isdisjoint(times)]
            # Faces in one frame are never one person.
            entity = self._faces.identify(track.print, [other.people[0] for other in beside])
            record = self._record(
                Kind.SIGHTING, (times[0], times[-1]), by_model(self._names[Role.FACES])
            )
            records.append(replace(record, people=(entity,), box=face.box))
            self._faces.learn(entity, track.print, face.quality, record.id)
            self._vault.media.add(record.id, Format.JPEG, portrait(frame.jpeg, face.box))
            for other in beside:
                self._vault.people.note_beside(record.id, other.id)
        return records

    def frames(self) -> list[Record]:
        records = []
        for frame in self._clip.frames:
            if frame.key:
                records.append(self._record(Kind.FRAME, (frame.at, frame.at), RULE))
                self._vault.media.add(records[-1].id, Format.JPEG, frame.jpeg)
                if not self._names[Role.FACES]:
                    self._vault.ledger.queue(Task.FACES, records[-1].id)
        return records

    def _record(self, kind: Kind, span: Span, writer: str) -> Record:
        clip = self._clip
        start, end = map(clip.time, span)
        return Record(
            kind=kind, start=start, end=end, source=clip.source, written_by=writer, clip=clip.id
        )
