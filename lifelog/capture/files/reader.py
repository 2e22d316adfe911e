"""Turns a file of any supported kind into clips."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

from lifelog.capture.clip import CLIP_NAME_DIGITS, Clip, Frame, Line, Sound
from lifelog.capture.files.dates import named_date
from lifelog.capture.files.decode import (
    NOTHING_DECODED,
    Extent,
    in_order,
    length_of,
    read_frames,
    recorded_at,
    sound_tracks,
)
from lifelog.capture.files.notes import NOTES, noted_at
from lifelog.capture.files.tracks import Tracks
from lifelog.capture.files.transcripts import check_size
from lifelog.capture.segment.cutter import Cutter, FindSpeech
from lifelog.capture.segment.frame_rate import TALK_FRAMES_PER_S
from lifelog.capture.segment.gate import Gate
from lifelog.errors import Unreadable
from lifelog.media.images import read_photo, taken_at
from lifelog_models.types import SAMPLE_RATE

PHOTOS = {
    ".jpg",
    ".jpeg",
    ".png",
    ".webp",
    ".heic",
    ".heif",
    ".avif",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
}
TRANSCRIPTS = {".vtt", ".srt", ".jsonl"}
VIDEOS = {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".3gp", ".mpg", ".mpeg", ".mts", ".wmv"}
SOUNDS = {".m4a", ".mp3", ".wav", ".flac", ".ogg", ".oga", ".opus", ".aac", ".aiff", ".amr", ".wma"}
SUFFIXES = PHOTOS | NOTES | TRANSCRIPTS | VIDEOS | SOUNDS

# A transcript's clip is about what half a minute to a minute of talk holds.
CLIP_LINES = 16
CLIP_CHARACTERS = 3000
CLIP_PAUSE = timedelta(minutes=5)


def examine(path: Path) -> float | None:
    """Refuse a file that is over a limit, without reading it. A recording's length is returned."""
    suffix = path.suffix.lower()
    if suffix in TRANSCRIPTS:
        check_size(path)
    return length_of(path) if suffix in VIDEOS | SOUNDS else None


def made_at(path: Path) -> datetime | None:
    """Return the time in the file's tags, or else in its name or its folder's."""
    suffix = path.suffix.lower()
    when = None
    if suffix in PHOTOS:
        when = taken_at(path)
    elif suffix in NOTES:
        when = noted_at(path)
    elif suffix not in TRANSCRIPTS:
        when = recorded_at(path)
    return when or named_date(path)


def read_clips(
    path: Path,
    digest: str,
    start: datetime,
    find_speech: FindSpeech,
    reached: Callable[[datetime], None] = lambda _: None,
    from_s: float = 0,
    extent: Extent | None = None,
) -> Iterator[Clip]:
    """Yield the clips of a photo, or of a recording from the second `from_s` on.

    The same bytes give the same clips under the same ids, which lets an import resume. `reached`
    gets the start of each clip but the first, whether or not the gate stops it.
    """
    name = digest[:CLIP_NAME_DIGITS]
    extent = extent or Extent()
    if path.suffix.lower() in PHOTOS:
        frames = (Frame(0, read_photo(path)[0], key=True),)
        yield Clip(id=name, source=path.name, start=start, frames=frames, import_id=digest)
        return
    sounds = [_from(track, from_s) for track in sound_tracks(path, extent)]
    tracks = Tracks(sounds) if len(sounds) > 1 else None
    heard = tracks.mixed() if tracks else next(iter(sounds), iter(()))
    items = in_order(heard, read_frames(path, lambda at: at >= from_s, extent, TALK_FRAMES_PER_S))
    gate = Gate(find_speech)
    number = -1
    for number, clip in enumerate(_cut(items, Cutter(name, path.name, start, find_speech))):
        if number:
            reached(clip.start)
        for part in _by_track(clip, tracks, start) if tracks else [clip]:
            if admitted := gate.admit(part):
                yield replace(admitted, import_id=digest)
    if number < 0 and not (extent.sound or extent.picture):
        raise Unreadable(NOTHING_DECODED)


def _from(sounds: Iterator[Sound], second: float) -> Iterator[Sound]:
    return (sound for sound in sounds if sound.at + len(sound.audio) / SAMPLE_RATE / 2 >= second)


def _cut(items: Iterator[Sound | Frame], cutter: Cutter) -> Iterator[Clip]:
    for item in items:
        yield from cutter.add(item)
    yield from cutter.flush()


def _by_track(clip: Clip, tracks: Tracks, origin: datetime) -> list[Clip]:
    """Return a clip for each sound track that adds something. The first has the frames."""
    start = (clip.start - origin).total_seconds()
    first, *others = tracks.take(start, start + clip.seconds) or [clip.audio]
    run, _, number = clip.id.rpartition("-")
    return [replace(clip, audio=first)] + [
        replace(clip, id=f"{run}.{track}-{number}", audio=audio, frames=())
        for track, audio in enumerate(others, 2)
    ]


def transcript_clip(name: str, source: str, lines: Sequence[Line]) -> Clip:
    seconds = (max(line.end for line in lines) - lines[0].start).total_seconds()
    return Clip(id=name, source=source, start=lines[0].start, seconds=seconds, lines=tuple(lines))


def in_clips(lines: Sequence[Line]) -> list[range]:
    """Return the numbers of the lines in each clip of a transcript."""
    starts = [0]
    characters = 0
    for number, line in enumerate(lines):
        full = number - starts[-1] >= CLIP_LINES or characters > CLIP_CHARACTERS
        full &= not (
            line.written and line.ref == lines[number - 1].ref and characters < CLIP_CHARACTERS
        )
        if number and (full or line.start - lines[number - 1].end > CLIP_PAUSE):
            starts.append(number)
            characters = 0
        characters += len(line.text)
    return [range(*ends) for ends in pairwise([*starts, len(lines)])]
