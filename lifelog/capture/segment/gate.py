"""Stops still, silent clips before any large model sees them, and marks the key frames."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from numpy.typing import NDArray

from lifelog.capture.clip import Clip, Frame
from lifelog.capture.segment.cutter import FindSpeech
from lifelog.capture.segment.echo import without_echo
from lifelog.capture.segment.keyframes import KeyFrames, differs
from lifelog.media.images import thumbnail
from lifelog_models.types import Audio, Span

LOOK_EVERY_S = 1
GLANCE_EVERY_S = 2  # Enough to tell that those who were there still are.
MAX_BLIND = timedelta(seconds=10)  # After longer without a frame, anything may have happened.


class Gate:
    """One for each run of clips, since it compares each with those before it."""

    def __init__(self, find_speech: FindSpeech, sparing: bool = False) -> None:
        self._find_speech = find_speech
        self._key_frames = KeyFrames(sparing)
        self._passed: NDArray[Any] | None = None  # The last look that was let through,
        self._passed_at: datetime | None = None  # and its time.
        self._seen_at: datetime | None = None

    def admit(self, clip: Clip) -> Clip | None:
        clip = self._with_speech_alone(clip)
        spoken = bool(clip.speech or clip.computer_speech)
        follows = self._follows(clip)
        looks = {frame: thumbnail(frame.jpeg) for frame in spaced(clip.frames, LOOK_EVERY_S)}
        keys = self._keys(looks, clip.start.timestamp(), spoken)
        moved = any(self._passed is None or differs(s, self._passed) for s in looks.values())
        if not (spoken or keys or moved):
            return None
        # Following a mouth takes every frame; finding faces, one a second.
        wanted = clip.frames if clip.speech else looks if keys else spaced(looks, GLANCE_EVERY_S)
        frames = tuple(replace(frame, key=frame in keys) for frame in wanted)
        if looks:
            self._passed = [*looks.values()][-1]
            self._passed_at = clip.time(frames[-1].at)
        return replace(clip, frames=frames, follows=follows)

    def _with_speech_alone(self, clip: Clip) -> Clip:
        computer, computer_speech = self._heard(clip.computer)
        audio, speech = self._heard(without_echo(clip.audio, computer))
        return replace(
            clip, audio=audio, speech=speech, computer=computer, computer_speech=computer_speech
        )

    def _heard(self, audio: Audio) -> tuple[Audio, tuple[Span, ...]]:
        speech = tuple(self._find_speech(audio)) if audio.any() else ()
        return audio if speech else audio[:0], speech

    def _follows(self, clip: Clip) -> datetime | None:
        if not clip.frames:
            return None
        if self._seen_at and clip.time(clip.frames[0].at) - self._seen_at > MAX_BLIND:
            self._passed = self._passed_at = None
        self._seen_at = clip.time(clip.frames[-1].at)
        return self._passed_at

    def _keys(self, looks: dict[Frame, NDArray[Any]], origin: float, spoken: bool) -> list[Frame]:
        keys = []
        for frame, small in looks.items():
            if self._key_frames.shows_news(small, origin + frame.at):
                self._key_frames.keep(small, origin + frame.at)
                keys.append(frame)
        if spoken and looks and not keys and self._key_frames.is_stale(origin):
            middle = [*looks][len(looks) // 2]
            self._key_frames.keep(looks[middle], origin + middle.at)
            keys.append(middle)
        return keys


def spaced(frames: Iterable[Frame], seconds: float) -> Iterator[Frame]:
    due = -math.inf
    for frame in frames:
        if frame.at >= due:
            due = frame.at + seconds - 0.1  # A camera's frames come a little early or late.
            yield frame
