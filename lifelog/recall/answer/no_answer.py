"""Why there is no answer: it was not seen or heard, or nothing was being recorded."""

from datetime import datetime, timedelta

from lifelog.dates.periods import Period
from lifelog.dates.times import spoken
from lifelog.domain.kinds import SENSED
from lifelog.domain.record import Filter, Kind
from lifelog.recall.answer.context import MAX_CITATIONS, NOT_FOUND, Reply
from lifelog.vault.vault import Vault

OPEN_CLIP = timedelta(minutes=2)  # What is being recorded now is not on record yet.
SLIGHT = 0.05  # Of the time asked about.


def absence(vault: Vault, period: Period | None, now: datetime) -> Reply:
    if not period or period.start >= now:
        return NOT_FOUND
    start = period.start
    end = min(period.end, now)
    gaps = vault.records.find(Filter((Kind.GAP,), start, end))
    # While one device was off, the others still recorded.
    holes = [(gap.start, gap.end) for gap in gaps if not gap.category]
    # Neither the time before the first recording nor a stop that still lasts has its gap.
    first = vault.overview.first_recorded()
    until = vault.state.recorded_until.get()
    last = until or start
    holes.append((start, first or last))
    if now - last > OPEN_CLIP or not until:
        holes.append((last, now))
    share = _covered(holes, start, end) / (end - start)
    longest = sorted(gaps, key=lambda gap: gap.start - gap.end)[:MAX_CITATIONS]
    why = "".join(f"\n{spoken(g.start)} to {spoken(g.end)}: {g.text}" for g in longest)
    if vault.state.pause.get() and last < end:
        why += f"\nSince {spoken(last.astimezone())}: Lifelog is paused."
    if share > 1 - SLIGHT and not vault.records.ids(Filter(SENSED, start, end)):
        return Reply(f"I was not recording then.{why}", tuple(longest), answered=False)
    if share > SLIGHT and until:
        text = f"{NOT_FOUND.text} For part of that time I was not recording.{why}"
        return Reply(text, tuple(longest), answered=False)
    if _covered([(gap.start, gap.end) for gap in gaps], start, end) / (end - start) > SLIGHT:
        return Reply(f"{NOT_FOUND.text}{why}", tuple(longest), answered=False)
    return NOT_FOUND


def _covered(spans: list[tuple[datetime, datetime]], start: datetime, end: datetime) -> timedelta:
    total = timedelta()
    reached = start
    for first, last in sorted(spans):
        total += max(timedelta(), min(last, end) - max(first, reached))
        reached = max(reached, min(last, end) if last > first else reached)
    return total
