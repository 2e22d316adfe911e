"""What a memory is made of."""

import re
import secrets
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from lifelog_models.values import Box

LIVE, CHAT = "live", "chat"  # Sources that are no file.
OWNER, RULE, IMPORT = "owner", "rule", "import"  # Writers that are no model.
REFERENCE = re.compile(r"@\[(\w+)\]")


class Kind(StrEnum):
    SPEECH = "speech"
    SIGHTING = "sighting"
    FRAME = "frame"
    MESSAGE = "message"
    GAP = "gap"
    EPISODE = "episode"
    FACT = "fact"
    SUMMARY = "summary"


DERIVED = (Kind.EPISODE, Kind.FACT, Kind.SUMMARY)


class Status(StrEnum):
    CURRENT = "current"
    UNCERTAIN = "uncertain"
    SUPERSEDED = "superseded"
    HISTORICAL = "historical"


class Format(StrEnum):
    OPUS = "opus"  # In Ogg.
    JPEG = "jpeg"


def new_id() -> str:
    return secrets.token_hex(8)


def reference(record: str) -> str:
    """Stands in derived text for a record's person, so that no correction has to rewrite text."""
    return f"@[{record}]"


def by_model(model: str | None) -> str:
    return f"model:{model}"


@dataclass(frozen=True, kw_only=True)
class Record:
    id: str = field(default_factory=new_id)
    kind: Kind
    start: datetime
    end: datetime
    text: str = ""
    people: tuple[str, ...] = ()
    source: str
    ref: str | None = None
    status: Status = Status.CURRENT
    weight: float = 1
    evidence: tuple[str, ...] = ()
    box: Box | None = None
    category: str | None = None
    written_by: str = RULE
    clip: str | None = None
    conversation: str | None = None
    # These two are filled in when a record is read.
    names: tuple[str, ...] = ()
    media: Format | None = None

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
    person: str | None = None
    clip: str | None = None
    conversation: str | None = None


@dataclass(frozen=True)
class Step:
    """One round of looking for an answer."""

    tool: str
    query: str
    found: tuple[str, ...]
