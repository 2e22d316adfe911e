"""What a memory is made of."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from lifelog.domain.boxes import Box
from lifelog.domain.ids import EntityId, RecordId, new_record_id
from lifelog.domain.names import NameMatcher

LIVE, CHAT = "live", "chat"  # Sources that are no file.
OWNER, RULE, IMPORT = "owner", "rule", "import"  # Writers that are no model.
NOTE = "note"  # The category of writing that was imported as text.
ANSWER = "answer"  # The category of a message that Lifelog wrote.
REFERENCE = re.compile(r"@\[(\w+)\]")


class Kind(StrEnum):
    """Each has a row in `kinds.TRAITS`."""

    SPEECH = "speech"
    SIGHTING = "sighting"
    FRAME = "frame"
    WRITING = "writing"  # Words from a note, or read in a frame, which is then its evidence.
    MESSAGE = "message"
    GAP = "gap"
    EPISODE = "episode"
    FACT = "fact"
    SUMMARY = "summary"


class Status(StrEnum):
    CURRENT = "current"
    UNCERTAIN = "uncertain"
    SUPERSEDED = "superseded"
    HISTORICAL = "historical"


class Outcome(StrEnum):
    """Why a fact no longer counts, where no other fact has overruled it."""

    DONE = "done"
    DISMISSED = "dismissed"
    JOINED = "joined"


class GapReason(StrEnum):
    """Why time was not recorded. Each has a sentence in `gaps.SENTENCES`."""

    PAUSED = "paused"
    NOT_RUNNING = "not_running"
    QUIET_HOURS = "quiet_hours"
    SCREEN_LOCKED = "screen_locked"
    ASLEEP = "asleep"
    DISK_FULL = "disk_full"
    BACKLOG = "backlog"
    UNSAVED = "unsaved"
    CAMERA_OFF = "camera_off"
    CAMERA_FAILED = "camera_failed"
    MICROPHONE_FAILED = "microphone_failed"
    COMPUTER_AUDIO_FAILED = "computer_audio_failed"


class Verdict(StrEnum):
    """On a fact that another has put in doubt."""

    KEEP = "keep"  # It is right, and the other is not.
    REPLACE = "replace"
    BOTH = "both"
    SAME = "same"


LIVE_STATUSES = (Status.CURRENT, Status.UNCERTAIN)


class FactList(StrEnum):
    CURRENT = "current"
    PROMISES = "promises"
    DOUBTED = "doubted"
    PINNED = "pinned"
    PAST = "past"


class Format(StrEnum):
    OPUS = "opus"  # In Ogg.
    JPEG = "jpeg"


def reference(record: str) -> str:
    """Stands in derived text for a record's person, so that no correction has to rewrite text."""
    return f"@[{record}]"


def with_references(text: str, anchors: Mapping[str, str]) -> str:
    """Put a reference in place of each label in the text. `anchors` maps labels to ids."""
    text = text.replace("@[", "[")
    labels = [label for label in anchors if len(label) > 1 and label in text]
    for mention in reversed(NameMatcher({label: [label] for label in labels}).mentions(text)):
        # Only the label as it is written, since that is how the reference will be read.
        written = [label for label in mention.people if text.startswith(label, mention.start)]
        if mention.likely and written:
            label = max(written, key=len)
            end = mention.start + len(label)
            text = text[: mention.start] + reference(anchors[label]) + text[end:]
    return text


def by_model(model: str | None) -> str:
    return f"model:{model}"


@dataclass(frozen=True, kw_only=True)
class Record:
    id: RecordId = field(default_factory=new_record_id)
    kind: Kind
    start: datetime
    end: datetime
    text: str = ""
    people: tuple[EntityId, ...] = ()
    source: str
    ref: str | None = None
    status: Status = Status.CURRENT
    weight: float = 1
    evidence: tuple[RecordId, ...] = ()
    box: Box | None = None
    category: str | None = None
    written_by: str = RULE
    clip: str | None = None
    conversation: str | None = None
    due: datetime | None = None  # When a promise or plan has run out.
    reason: GapReason | None = None  # Of a gap.
    # The rest is filled in when a record is read.
    names: tuple[str, ...] = ()
    media: Format | None = None
    expired: bool = False  # It had audio or a picture, until retention took that.
    pinned: bool = False
    held_until: datetime | None = None
    replaced_by: RecordId | None = None
    outcome: Outcome | None = None

    @property
    def unclear(self) -> bool:
        """True for speech in which a transcriber could make out no words."""
        return self.kind is Kind.SPEECH and not self.text and self.written_by != RULE

    @property
    def is_answer(self) -> bool:
        return self.kind is Kind.MESSAGE and self.category == ANSWER

    @property
    def who(self) -> str:
        """The speaker, or the one seen."""
        if self.kind is Kind.MESSAGE:
            return "The owner" if self.written_by == OWNER else "Lifelog"
        return self.names[0] if self.names else "Someone"


@dataclass(frozen=True)
class Filter:
    kinds: tuple[Kind, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    person: str | None = None  # An id. The service also takes a name here.
    clip: str | None = None
    conversation: str | None = None
    statuses: tuple[Status, ...] = ()
    category: str | None = None
    replaced_by: tuple[RecordId, ...] = ()
    counting: bool = False  # Without facts that were dismissed, or joined to another.


@dataclass(frozen=True)
class Step:
    """One round of looking for an answer."""

    tool: str
    query: str
    found: tuple[RecordId, ...]
