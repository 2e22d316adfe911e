"""Time that was not recorded, and the sentence for each reason."""

from dataclasses import dataclass
from datetime import datetime

from lifelog.domain.ids import id_at, lasting_id
from lifelog.domain.record import LIVE, GapReason, Kind, Record

# A gap's text, for the command, the Python API and answers. The window has its own wording.
SENTENCES = {
    GapReason.PAUSED: "Lifelog was paused.",
    GapReason.NOT_RUNNING: "Lifelog was not running.",
    GapReason.QUIET_HOURS: "It was within the quiet hours.",
    GapReason.SCREEN_LOCKED: "The screen was locked.",
    GapReason.ASLEEP: "The machine was asleep.",
    GapReason.DISK_FULL: "The disk was nearly full.",
    GapReason.BACKLOG: "Too many clips were waiting to be memorized.",
    GapReason.UNSAVED: "Clips could not be saved.",
    GapReason.CAMERA_OFF: "The camera was switched off.",
    GapReason.CAMERA_FAILED: "The camera was not working.",
    GapReason.MICROPHONE_FAILED: "The microphone was not working.",
    GapReason.COMPUTER_AUDIO_FAILED: "The computer audio was not working.",
}


@dataclass(frozen=True)
class Gap:
    start: datetime
    end: datetime
    reason: GapReason
    device: str | None = None  # The one that was off, if the others went on.

    def record(self) -> Record:
        """Return the gap as a record. The same start and reason give the same id."""
        text = SENTENCES[self.reason]
        return Record(
            id=lasting_id(f"{self.start.timestamp()} {text}", id_at(self.start)),
            kind=Kind.GAP,
            start=self.start,
            end=self.end,
            text=text,
            source=LIVE,
            category=self.device,
            reason=self.reason,
        )
