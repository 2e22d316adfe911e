"""A day at a glance. Every line has the records that it stands on."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime

from lifelog.agenda.calendars import Event, Events, during, no_events
from lifelog.dates.periods import day_bounds
from lifelog.domain.categories import FactType, Scope
from lifelog.domain.ids import RecordId
from lifelog.domain.record import Filter, Kind, Record
from lifelog.domain.summaries import Summary
from lifelog.text.format import due_day, presence_line
from lifelog.vault.facts.lifecycle import LIVE_FACTS
from lifelog.vault.vault import Vault


@dataclass(frozen=True)
class Line:
    text: str
    evidence: tuple[RecordId, ...]


@dataclass(frozen=True)
class Digest:
    day: date
    people: tuple[Line, ...] = ()
    conversations: tuple[Line, ...] = ()
    decisions: tuple[Line, ...] = ()
    promises: tuple[Line, ...] = ()  # All that are still open, of that day or before.
    gaps: tuple[Line, ...] = ()


def begun_on(vault: Vault, day: date, where: Filter) -> list[Record]:
    since, until = day_bounds(day)
    found = vault.records.find(replace(where, since=since, until=until))
    return [record for record in found if record.start >= since]


def digest(vault: Vault, day: date, events: Events = no_events) -> Digest:
    since, until = day_bounds(day)
    present = vault.overview.presence(since, until)
    talks = begun_on(vault, day, Filter((Kind.SUMMARY,), category=Scope.CONVERSATION))
    decided = begun_on(vault, day, replace(LIVE_FACTS, category=FactType.DECISION))
    promised = vault.records.find(replace(LIVE_FACTS, until=until, category=FactType.PROMISE))
    gaps = [gap for gap in vault.records.find(Filter((Kind.GAP,), since, until)) if gap.end > since]
    held = events(since, until) if talks else []
    return Digest(
        day,
        tuple(Line(presence_line(p, p.name), tuple(v.record for v in p.visits)) for p in present),
        tuple(Line(f"{_hour(t.start)} {_title(t, held)}", (t.id,)) for t in talks),
        tuple(Line(fact.text, (fact.id,)) for fact in decided),
        tuple(Line(_with_due_day(fact), (fact.id,)) for fact in promised),
        tuple(Line(f"{_hours(gap, since, until)}: {gap.text}", (gap.id,)) for gap in gaps),
    )


def _with_due_day(promise: Record) -> str:
    """Add the day on which it is due, unless its text has that date already."""
    if not promise.due or re.search(rf"\b{due_day(promise.due, weekday=False)}", promise.text):
        return promise.text
    return f"{promise.text} Due {due_day(promise.due)}."


def _title(talk: Record, events: list[Event]) -> str:
    event = during(events, talk.start, talk.end)
    title = Summary.of(talk).title
    return f"{event.title}: {title}" if event else title


def _hours(gap: Record, since: datetime, until: datetime) -> str:
    return f"{_hour(max(gap.start, since))} to {_hour(gap.end) if gap.end < until else '24:00'}"


def _hour(when: datetime) -> str:
    return f"{when.astimezone():%H:%M}"
