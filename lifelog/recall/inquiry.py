"""A question with what has been found for it so far, as the language model reads it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from lifelog.memory.record import RULE, Kind, Record, Status
from lifelog.memory.showing import gist, quoted
from lifelog.recall.search import Hit
from lifelog.times import spoken

MAX_SHOWN = 30  # Records of the longest kind fill about half of the model's context.
HISTORY_MESSAGES = 6


@dataclass(frozen=True)
class Reply:
    text: str
    citations: tuple[Record, ...] = ()  # Without any, there is no answer.
    written_by: str = RULE


NOT_FOUND = Reply("I found nothing about that in what I saw and heard.")
MAX_CITATIONS = 5


@dataclass
class Inquiry:
    question: str
    now: datetime
    history: Sequence[Record] = ()
    searches: list[tuple[str, list[Hit]]] = field(default_factory=list)

    @property
    def shown(self) -> list[Record]:
        """The best of every search. The model cites these by number, from 1."""
        each = max(1, MAX_SHOWN // max(1, len(self.searches)))
        return [hit.record for _, hits in self.searches for hit in hits[:each]]

    def text(self) -> str:
        parts = [f"Now: {spoken(self.now)}"]
        if self.history:
            parts += ["Earlier in this chat:"]
            parts += (f"{m.who}: {quoted(m.text)}" for m in self.history[-HISTORY_MESSAGES:])
        parts += ["Searched for: " + "; ".join(quoted(query) for query, _ in self.searches)]
        parts += ["Records:", *(f"[{n}] {line(r)}" for n, r in enumerate(self.shown, 1))]
        if not self.shown:
            parts += ["none"]
        return "\n".join([*parts, f"Question: {quoted(self.question)}"])


def line(record: Record) -> str:
    status = "" if record.status is Status.CURRENT else f", {record.status}"
    if record.kind is Kind.SPEECH:
        what = f"{quoted(record.who)[1:-1]} said: {quoted(record.text)}"
    else:
        what = quoted(gist(record))
    return f"({spoken(record.start)}, {record.kind}{status}) {what}"
