"""The answer without a language model: the records that bear on the question, word for word."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lifelog.dates.times import spoken
from lifelog.domain.ids import RecordId
from lifelog.domain.record import NOTE, Kind, Record, Status
from lifelog.recall.answer.context import MAX_CITATIONS, Reply
from lifelog.recall.answer.sheet import excerpt
from lifelog.text.format import due_day, gist, shortened

QUOTES = 3
QUOTE_CHARACTERS = 280
Rivals = Callable[[Record], list[Record]]


def quote(records: Sequence[Record], topics: Sequence[str], rivals: Rivals) -> Reply:
    """Quote the first few records, and only cite the rest."""
    cited: dict[RecordId, Record] = {}
    lines: list[str] = []
    for record in records:
        # What has changed since is told after what holds now.
        if newer := [r for r in rivals(record) if r.status is Status.CURRENT]:
            record = record if record.status is Status.UNCERTAIN else newer[0]
        # A fact or an episode would only repeat what it stands on.
        if record.id in cited or any(_overlap(record, other) for other in cited.values()):
            continue
        cited[record.id] = record
        if len(lines) < QUOTES:
            others = [r for r in rivals(record) if r.id not in cited][: MAX_CITATIONS - 1]
            cited |= {other.id: other for other in others}
            asides = (aside(other, record) for other in others)
            lines.append(" ".join([_sentence(record, topics), *asides]))
    return replace(Reply.citing("\n".join(lines), list(cited.values())), quoted=True)


def aside(other: Record, record: Record) -> str:
    """Return a sentence on a fact that disagrees with the record."""
    if other.status is Status.SUPERSEDED:
        lead = "Before that" if other.start <= record.end else "Said later, but outvoted"
    elif Status.UNCERTAIN in (other.status, record.status):
        lead = "This may conflict with"
    else:
        lead = "Since then"
    return f"{lead}: “{shortened(other.text)}” ({spoken(other.start)})."


def _overlap(a: Record, b: Record) -> bool:
    return a.id in b.evidence or b.id in a.evidence


def _sentence(record: Record, topics: Sequence[str]) -> str:
    when = spoken(record.start)
    if record.kind is Kind.SPEECH:
        return f"{record.who} said “{_excerpt(record.text, topics)}” ({when})"
    if record.category == NOTE:
        return f"A note says “{_excerpt(record.text, topics)}” ({when})"
    if record.kind is Kind.WRITING:
        return f"I read “{_excerpt(' / '.join(record.text.splitlines()), topics)}” ({when})"
    if record.kind is Kind.FRAME:
        return f"A picture looks like it ({when})"
    due = f", due {due_day(record.due)}" if record.due else ""
    state = f", {record.outcome or record.status}" if record.status != Status.CURRENT else ""
    return f"{shortened(gist(record))} ({when}{due}{state})"


def _excerpt(text: str, topics: Sequence[str]) -> str:
    words = " ".join(text.split())
    part = excerpt(words, topics, QUOTE_CHARACTERS)
    opening = "" if words.startswith(part) else "…"
    return f"{opening}{part}" if words.endswith(part) else f"{opening}{part}…"
