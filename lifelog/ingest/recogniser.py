"""The interface of everything that is recognised in a clip: extract, store, and catch up."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from lifelog.capture.clip import Clip, Frame
from lifelog.dates.times import Clock
from lifelog.domain.ids import RecordId
from lifelog.domain.record import RULE, Kind, Record
from lifelog.ingest.consent_filter import ConsentFilter
from lifelog.people.match import Identifier
from lifelog.vault.records.backlog import Task
from lifelog.vault.vault import Vault
from lifelog_models.models import Models
from lifelog_models.types import Role, Span

Found = TypeVar("Found")


@dataclass(frozen=True)
class Context:
    """What a recogniser works with."""

    vault: Vault
    models: Models
    clock: Clock
    consent: ConsentFilter
    language: str | None = None
    words: Sequence[str] = ()  # The owner's own additions to the vocabulary.
    reads_writing: bool = True

    def identifier(self, role: Role) -> Identifier:
        return Identifier(self.vault, self.models, role, self.clock())


class Finding(Protocol):
    def store(self) -> list[Record]:
        """Write the finding within the clip's transaction, and return the records that it adds."""


@dataclass(frozen=True)
class Draft:
    """A clip, and what the recognisers have found in it so far."""

    clip: Clip
    findings: list[Finding] = field(default_factory=list)
    kept: dict[Frame, Record] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for frame in self.clip.frames:
            if frame.key:
                self.keep(frame)

    def keep(self, frame: Frame) -> Record:
        """Have a frame stored with the clip, and return its record."""
        if frame not in self.kept:
            self.kept[frame] = new_record(self.clip, Kind.FRAME, (frame.at, frame.at), RULE)
        return self.kept[frame]

    def found(self, kind: type[Found]) -> Found:
        """Return the finding of a recogniser that comes earlier."""
        return next(finding for finding in self.findings if isinstance(finding, kind))


@dataclass(frozen=True)
class Job:
    """Work on one record that was stored before the present model was there."""

    task: Task
    record: RecordId
    run: Callable[[], None]


class Recogniser(Protocol):
    def extract(self, draft: Draft, context: Context) -> Finding:
        """Call the models, and write nothing."""

    def catch_up(self, context: Context) -> Iterable[Job]:
        """Yield what is left to do on stored records, the most urgent first."""


def new_record(clip: Clip, kind: Kind, span: Span, writer: str) -> Record:
    start, end = map(clip.time, span)
    return Record(
        kind=kind, start=start, end=end, source=clip.source, written_by=writer, clip=clip.id
    )
