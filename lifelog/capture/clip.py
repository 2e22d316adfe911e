"""The unit in which everything is memorized."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

import numpy as np

from lifelog_models.types import SAMPLE_RATE, Audio, Span

CLIP_NAME_DIGITS = 24  # Of a file's SHA-256, with which the ids of its clips begin.


@dataclass(frozen=True)
class Sound:
    at: float  # Seconds into the recording.
    audio: Audio
    computer: bool = False  # What the computer plays, and not what a microphone hears.

    @property
    def end(self) -> float:
        return self.at + len(self.audio) / SAMPLE_RATE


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
    after: str | None = None  # Of a line with no speaker: the last one named, who may be going on.
    written: bool = False  # It is a sentence of a note.


def _silence() -> Audio:
    return np.zeros(0, np.float32)


@dataclass(frozen=True, kw_only=True)
class Clip:
    id: str
    source: str
    start: datetime
    seconds: float = 0
    audio: Audio = field(default_factory=_silence)
    speech: tuple[Span, ...] = ()  # Where the gate found a voice.
    computer: Audio = field(default_factory=_silence)  # The computer's own audio,
    computer_speech: tuple[Span, ...] = ()  # and where that has a voice.
    frames: tuple[Frame, ...] = ()
    # The time of the run's last frame before this clip. The view has not changed in between.
    follows: datetime | None = None
    lines: tuple[Line, ...] = ()
    import_id: str | None = None
    family: str = ""  # The same for all versions of a file. It bounds labels such as "Speaker 1".

    def time(self, at: float) -> datetime:
        return self.start + timedelta(seconds=round(at, 3))

    @property
    def end(self) -> datetime:
        return self.time(self.seconds)

    def computer_side(self) -> "Clip":
        """Return the clip with the computer's own audio in place of the microphone's."""
        return replace(self, audio=self.computer, speech=self.computer_speech)


def run_of(clip: str) -> str:
    """Return what the ids of all clips of one file, or of one unbroken recording, begin with."""
    return clip.rpartition("-")[0]
