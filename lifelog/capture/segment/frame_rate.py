"""Decides how often a camera's frames are decoded. Most of a day, nothing moves."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifelog.capture.segment.keyframes import differs
from lifelog.media.images import thumbnail
from lifelog_models.types import SAMPLE_RATE, Audio

FRAMES_PER_S = 5
# While someone may be speaking. Syllables come at about five a second, and at this rate a second of
# talk says four times as much about whose mouth makes them.
TALK_FRAMES_PER_S = 12.5
RESTING_S = 2  # Less than it takes to walk through the view.
LIVELY_S = 45  # After any movement. Someone who talks does not keep still for so long.
STIRRED_SHARE = 0.002  # Of the picture: a nod across the room.
EARLY_S = 0.02  # A frame that comes this much before its time will do.

LOUD_FACTOR = 3  # Times the room's own level.
QUIET_RISE_S = 10  # The room's level is taken to grow by a factor of e in this time, at most.
TALK_PAUSE_S = 2


class SoundWatch:
    """Tells the camera's thread whether the microphone hears more than the room's own hum."""

    def __init__(self) -> None:
        self._quiet = math.inf
        self._silent_s = math.inf

    @property
    def is_loud(self) -> bool:
        return self._silent_s < TALK_PAUSE_S

    def hear(self, block: Audio) -> None:
        seconds = len(block) / SAMPLE_RATE
        level = float(np.std(block)) if block.any() else 0
        if level:  # A muted microphone says nothing about the room.
            self._quiet = min(level, self._quiet * math.exp(seconds / QUIET_RISE_S))
        self._silent_s = 0 if level > LOUD_FACTOR * self._quiet else self._silent_s + seconds


class Pace:
    """Picks the frames to decode. Times are seconds on one scale."""

    def __init__(self, sound: SoundWatch | None = None) -> None:
        self._sound = sound
        self._due = self._looked_at = self._lively_until = -math.inf
        self._view: NDArray[Any] | None = None

    def wants(self, at: float) -> bool:
        return at >= self._due - EARLY_S

    def saw(self, jpeg: bytes, at: float) -> None:
        if at - self._looked_at >= RESTING_S - EARLY_S:
            self._looked_at = at
            small = thumbnail(jpeg)
            if self._view is None or differs(small, self._view, STIRRED_SHARE):
                self._view = small
                self._lively_until = at + LIVELY_S
        rate = TALK_FRAMES_PER_S if self._sound and self._sound.is_loud else FRAMES_PER_S
        step = 1 / rate if at < self._lively_until else RESTING_S
        self._due = (self._due if at - self._due < step else at) + step
