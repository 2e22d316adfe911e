"""Stops still, silent clips before any large model sees them, and picks the key frames."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifelog.capture.clip import Clip, Frame
from lifelog.capture.cutter import FindSpeech
from lifelog.capture.pictures import thumbnail

# In a thumbnail, sensor noise stays far under this many grey levels, and a hand on a desk covers
# more than this share.
CHANGED_LEVELS = 20
CHANGED_SHARE = 0.02
KEY_FRAME_GAP_S = 10
LOOK_EVERY_S = 1


class Gate:
    """One for each recording, since it compares with that recording's last key frame."""

    def __init__(self, find_speech: FindSpeech) -> None:
        self._find_speech = find_speech
        self._last_key: NDArray[Any] | None = None

    def admit(self, clip: Clip) -> Clip | None:
        speech = self._find_speech(clip.audio) if clip.audio.any() else []
        looks = list(once_a_second(clip.frames))
        keys = list(self._key_frames(looks))
        if not keys and not speech:
            return None
        keys = keys or looks[len(looks) // 2 :][:1]  # Words are kept with a picture of the scene.
        return replace(
            clip,
            audio=clip.audio if speech else clip.audio[:0],
            speech=tuple(speech),
            # Following a mouth takes every frame; finding faces, one a second.
            frames=tuple(replace(f, key=f in keys) for f in (clip.frames if speech else looks)),
        )

    def _key_frames(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        last_at = -math.inf
        for frame in frames:
            if frame.at - last_at >= KEY_FRAME_GAP_S and self._differs(
                small := thumbnail(frame.jpeg)
            ):
                self._last_key, last_at = small, frame.at
                yield frame

    def _differs(self, small: NDArray[Any]) -> bool:
        if self._last_key is None:
            return True
        return bool(np.mean(np.abs(small - self._last_key) > CHANGED_LEVELS) > CHANGED_SHARE)


def once_a_second(frames: Iterable[Frame]) -> Iterator[Frame]:
    due = -math.inf
    for frame in frames:
        if frame.at >= due:
            due = frame.at + LOOK_EVERY_S - 0.05
            yield frame
