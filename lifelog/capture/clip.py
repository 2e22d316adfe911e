"""The unit in which everything is memorized."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

import numpy as np

from lifelog_models.values import Audio, Span


@dataclass(frozen=True)
class Sound:
    at: float  # Seconds into the recording.
    audio: Audio


@dataclass(frozen=True)
class Frame:
    at: float  # Seconds into the recording, or into the clip once it is in one.
    jpeg: bytes
    key: bool = False  # Chosen by the gate to be kept.


@dataclass(frozen=True)
class Line:
    """One turn of a transcript."""

    start: datetime
    end: datetime
    speaker: str | None
    text: str
    ref: str | None


@dataclass(frozen=True, kw_only=True)
class Clip:
    id: str
    source: str
    start: datetime
    seconds: float = 0
    audio: Audio = field(default_factory=lambda: np.zeros(0, np.float32))
    speech: tuple[Span, ...] = ()  # Where the gate found a voice.
    frames: tuple[Frame, ...] = ()
    lines: tuple[Line, ...] = ()
    import_id: str | None = None

    def time(self, at: float) -> datetime:
        return self.start + timedelta(seconds=round(at, 3))

    @property
    def end(self) -> datetime:
        return self.time(self.seconds)
