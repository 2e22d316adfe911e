"""Records as words, for the owner and for the language model."""

import dataclasses
import json
import re
import textwrap
from datetime import date, datetime, time, timedelta
from typing import Any

from lifelog.domain.presence import Presence
from lifelog.domain.problems import Problem
from lifelog.domain.record import NOTE, Kind, Record
from lifelog.domain.summaries import Summary

# Control characters, line separators, and those that reverse the direction of writing.
UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
MAX_QUOTED = 600
MOST_VISITS = 4


def shortened(text: str, width: int = MAX_QUOTED) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else textwrap.wrap(text[:width], width - 1)[0] + "…"


def quoted(text: str, width: int = MAX_QUOTED) -> str:
    """Return one line in escaped quotes, which cannot pass for a part of the prompt."""
    return json.dumps(shortened(text, width), ensure_ascii=False)


def gist(record: Record) -> str:
    """Return what a record says, in a phrase."""
    match record.kind:
        case Kind.SPEECH | Kind.MESSAGE:
            missing = "(unclear)" if record.unclear else "(not transcribed)"
            return f"{record.who}: {record.text or missing}"
        case Kind.SIGHTING:
            return f"{record.who} was in view."
        case Kind.FRAME:
            return "A picture."
        case Kind.WRITING if record.category == NOTE:
            return f"In a note: {record.text}"
        case Kind.WRITING:
            return f"In view: “{' / '.join(record.text.splitlines())}”"
        case _:
            return record.text


def day_name(day: date, weekday: bool = True) -> str:
    name = f"{day.day} {day:%B %Y}"
    return f"{day:%A} {name}" if weekday else name


def near_day(when: datetime, now: datetime) -> str:
    """Name a day in full: with its weekday within a fortnight, and as today or yesterday."""
    days = (now.astimezone(when.tzinfo).date() - when.date()).days
    name = day_name(when, weekday=abs(days) <= 14)
    return {0: f"{name} (today)", 1: f"{name} (yesterday)"}.get(days, name)


def due_day(due: datetime, weekday: bool = True) -> str:
    """Name the day on which something is due. What runs out at midnight is due the day before."""
    return day_name(due - timedelta(seconds=1), weekday)


def due_time(due: datetime) -> str:
    return due_day(due) if due.time() == time() else f"{due_day(due)} at {due:%H:%M}"


def lasting(length: timedelta) -> str:
    hours, minutes = divmod(round(length.total_seconds() / 60), 60)
    parts = [f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count]
    return " ".join(parts) or "under a minute"


def presence_line(presence: Presence, who: str) -> str:
    visits = presence.visits
    if len({visit.start.date() for visit in visits}) == 1 and len(visits) <= MOST_VISITS:
        when = ", ".join(f"{visit.start:%H:%M} to {visit.end:%H:%M}" for visit in visits)
    else:
        first, last = (
            f"{day_name(t, weekday=False)} {t:%H:%M}" for t in (visits[0].start, visits[-1].end)
        )
        when = f"{len(visits)} visits, from {first} to {last}"
    return f"{who} was there for {lasting(presence.length)} ({when})."


def json_value(value: Any) -> Any:
    """Convert a date, a time or a dataclass for `json.dumps`. A problem and a summary are text."""
    if isinstance(value, Problem):
        return str(value)
    if isinstance(value, Summary):
        return value.text
    if isinstance(value, date):
        return value.isoformat()
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def counted(counts: dict[str, int]) -> str:
    """Word the counts of a repair or a copy, which are by table: "records 2, files 1"."""
    return ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in sorted(counts.items()))
