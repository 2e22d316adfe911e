"""The evidence as the language model reads it: by day, with dates resolved, within a budget."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby

from lifelog.dates.absolute import resolved
from lifelog.domain.ids import RecordId
from lifelog.domain.record import OWNER, Kind, Record, Status
from lifelog.llm.calls import NAME_CHARACTERS, one_line
from lifelog.text.format import near_day
from lifelog.text.grounding import SENTENCE_END, content_terms, in_digits

BUDGET_BYTES = 1500  # About 400 tokens.
LINE_CHARACTERS = 330
DAY_BYTES = 30


@dataclass(frozen=True)
class Line:
    record: Record
    day: str
    text: str  # With who says it.
    outdated: bool = False  # It is a superseded fact, or what one stands on.

    @cached_property
    def terms(self) -> set[str]:
        return content_terms(self.text)


def line_of(record: Record, topics: Collection[str], now: datetime, outdated: bool) -> Line:
    written = ", ".join(record.text.splitlines()) if record.kind is Kind.WRITING else record.text
    words = in_digits(one_line(excerpt(written, topics)))
    if record.kind is Kind.SPEECH:
        text = f"{one_line(record.who, NAME_CHARACTERS)}: {resolved(words, record.start)}"
    elif record.kind is Kind.WRITING:
        text = f"Written on a note: {words}"
    elif record.kind is Kind.EPISODE:
        text = f"Camera: {words}"
    else:
        text = f"{'Owner' if record.written_by == OWNER else 'Note'}: {words}"
        if record.outcome:
            text += f" ({record.outcome})"
    outdated = outdated or record.status is Status.SUPERSEDED
    return Line(record, near_day(record.start, now), text, outdated)


def within_budget(lines: Iterable[Line]) -> list[Line]:
    """Keep the first of each record's lines, for as long as they fit."""
    kept: dict[RecordId, Line] = {}
    room = BUDGET_BYTES
    for line in lines:
        new_day = all(line.day != other.day for other in kept.values())
        size = len(line.text.encode()) + (DAY_BYTES if new_day else 0)
        if line.record.id not in kept and (size <= room or not kept):
            kept[line.record.id] = line
            room -= size
    return list(kept.values())


def sheet(lines: Sequence[Line]) -> str:
    """Lay the lines out in the order of their time, under their days."""
    ordered = sorted(lines, key=lambda line: (line.record.end, line.record.kind is Kind.FACT))
    days = groupby(ordered, lambda line: line.day)
    return "\n".join("\n".join([f"[{day}]", *(line.text for line in some)]) for day, some in days)


def excerpt(text: str, topics: Collection[str], width: int = LINE_CHARACTERS) -> str:
    """Return the run of a long turn's sentences that has most of the topics."""
    if len(text) <= width:
        return text
    sentences = SENTENCE_END.split(text)
    runs = []
    for first in range(len(sentences)):
        last = first + 1
        while last < len(sentences) and len(" ".join(sentences[first : last + 1])) <= width:
            last += 1
        runs.append(" ".join(sentences[first:last]))
    best = max(runs, key=lambda run: (len(content_terms(run).intersection(topics)), len(run)))
    words = best.split()
    while len(" ".join(words)) > width and len(words) > 1:
        # Speech without full stops is trimmed at the end that is further from the topic.
        places = [n for n, word in enumerate(words) if content_terms(word).intersection(topics)]
        del words[0 if places and places[0] > len(words) - places[-1] else -1]
    return " ".join(words)[:width]
