"""Reads every frame that is kept, and keeps a frame of what is held up to the camera."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import partial

from lifelog.capture.clip import Clip
from lifelog.domain.boxes import Box, overlap
from lifelog.domain.ids import new_record_id
from lifelog.domain.record import LIVE, Filter, Kind, Record, by_model
from lifelog.ingest.kept_frames import unseen_frames
from lifelog.ingest.recogniser import Context, Draft, Job
from lifelog.ingest.writing.held_up import showings
from lifelog.ingest.writing.layout import Block, blocks_of
from lifelog.logs import tolerating
from lifelog.vault.forget.pending import apply_to_frame
from lifelog.vault.records.backlog import Task
from lifelog.vault.records.contents import WORDS
from lifelog.vault.vault import Vault
from lifelog_models.types import Role

MOST_SHOWINGS = 6  # That are read of one clip.
# A place where the writing changes this often within an hour is a screen, and is left alone.
SCREEN_CHANGES = 12
SCREEN_TIME = timedelta(hours=1)
SAME_PLACE = 0.2


@dataclass(frozen=True)
class Reading:
    blocks: list[Block]
    new: list[Block]


@dataclass(frozen=True)
class Writings:
    vault: Vault
    model: str
    readings: list[tuple[Record, Reading]] = field(default_factory=list)

    def store(self) -> list[Record]:
        return [
            record
            for frame, reading in self.readings
            for record in _stored(self.vault, self.model, frame, reading)
        ]


class WritingRecogniser:
    def extract(self, draft: Draft, context: Context) -> Writings:
        found = Writings(context.vault, str(model := _model(context)))
        if model and draft.clip.frames:
            with tolerating("reading"):  # The clip must not wait, and catching up tries again.
                found.readings.extend(_readings(draft, context))
        return found

    def catch_up(self, context: Context) -> Iterator[Job]:
        if model := _model(context):
            yield from unseen_frames(
                context.vault, WORDS, model, Task.WRITING, partial(_read_stored, context, model)
            )


def _model(context: Context) -> str | None:
    return context.models.name(Role.WRITING) if context.reads_writing else None


def _readings(draft: Draft, context: Context) -> Iterator[tuple[Record, Reading]]:
    clip = draft.clip
    known = context.vault.contents.lines_near(clip.source, clip.start)
    busy = _recent_places(clip, context.vault)
    keys = [frame for frame in clip.frames if frame.key]
    earlier = _last_picture(clip, context.vault) or [frame.jpeg for frame in keys[:1]]
    shown = [s for s in showings(clip.frames, earlier, context.models) if not _busy(s.box, busy)]
    # The sharpest frames come first, since a key frame may catch a note on its way in.
    for frame in dict.fromkeys([*(one.sharpest for one in shown[:MOST_SHOWINGS]), *draft.kept]):
        reading = _read(frame.jpeg, known, busy, context)
        if frame in draft.kept or reading.new:
            yield draft.keep(frame), reading
            known.update(line for block in reading.blocks for line in block.text.splitlines())


def _read(jpeg: bytes, known: set[str], busy: Sequence[Box], context: Context) -> Reading:
    blocks = blocks_of(context.models.read_writing(jpeg))
    return Reading(
        blocks, [one for one in blocks if one.is_new(known) and not _busy(one.box, busy)]
    )


def _read_stored(context: Context, model: str, frame: Record, jpeg: bytes) -> None:
    vault = context.vault
    reading = _read(jpeg, vault.contents.lines_near(frame.source, frame.start), (), context)
    with vault.transaction():
        if vault.records.get([frame.id]):
            vault.records.add(_stored(vault, model, frame, reading))
            apply_to_frame(vault, frame.id)


def _stored(vault: Vault, model: str, frame: Record, reading: Reading) -> list[Record]:
    vault.contents.set_words(frame.id, model, "\n".join(block.text for block in reading.blocks))
    writing = replace(frame, kind=Kind.WRITING, evidence=(frame.id,), written_by=by_model(model))
    return [replace(writing, id=new_record_id(), text=one.text, box=one.box) for one in reading.new]


def _last_picture(clip: Clip, vault: Vault) -> list[bytes]:
    frame = vault.contents.latest_frame(clip.source, clip.start)
    return list(vault.media.readable([frame] if frame else []).values())


def _recent_places(clip: Clip, vault: Vault) -> list[Box]:
    recent = Filter((Kind.WRITING,), clip.start - SCREEN_TIME, clip.start)
    found = vault.records.find(recent) if clip.source == LIVE else []
    return [record.box for record in found if record.box and record.source == LIVE]


def _busy(box: Box, recent: Sequence[Box]) -> bool:
    return sum(overlap(box, other) >= SAME_PLACE for other in recent) >= SCREEN_CHANGES
