"""A question, what has been found for it so far, and the reply."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from lifelog.domain.ids import RecordId
from lifelog.domain.record import RULE, Record, Step
from lifelog.recall.search.ranking import Hit

MAX_CITATIONS = 5


@dataclass(frozen=True)
class Reply:
    text: str
    citations: tuple[Record, ...] = ()
    written_by: str = RULE
    answered: bool = True
    uncited: tuple[RecordId, ...] = ()  # Records that it draws on, beyond those that it can cite.
    quoted: bool = False  # It quotes what a search found, since no model worded an answer.
    from_calendar: bool = False  # It lists events, which are no records and cannot be cited.

    @classmethod
    def citing(cls, text: str, records: Sequence[Record]) -> "Reply":
        rest = tuple(record.id for record in records[MAX_CITATIONS:])
        return cls(text, tuple(records[:MAX_CITATIONS]), uncited=rest)


NOT_FOUND = Reply("I found nothing about that in what I saw and heard.", answered=False)


@dataclass(frozen=True)
class Callbacks:
    """Callbacks for whoever waits for the answer. Each can end the work by raising."""

    progress: Callable[[str], None]
    draft: Callable[[str], None]
    found: Callable[[Sequence[Record]], None] = lambda _: None  # Before the answer is written.

    def tick(self, _: str) -> None:
        """Let the work be stopped while the model writes something other than the answer."""
        self.draft("")


@dataclass(frozen=True)
class Finding:
    record: Record
    hit: Hit | None = None


@dataclass(frozen=True)
class Round:
    tool: str
    query: str
    findings: tuple[Finding, ...]

    @property
    def records(self) -> list[Record]:
        return [finding.record for finding in self.findings]

    @property
    def step(self) -> Step:
        return Step(self.tool, self.query, tuple(record.id for record in self.records))


@dataclass
class Inquiry:
    question: str
    now: datetime
    history: Sequence[Record] = ()
    photo: bytes | None = None
    rounds: list[Round] = field(default_factory=list)

    @property
    def seen(self) -> set[RecordId]:
        return {record.id for done in self.rounds for record in done.records}

    def add(self, tool: str, query: str, findings: Iterable[Finding]) -> Round:
        unique: dict[RecordId, Finding] = {}
        for finding in findings:
            unique.setdefault(finding.record.id, finding)
        self.rounds.append(Round(tool, query, tuple(unique.values())))
        return self.rounds[-1]
