"""Gathers what the owner needs today: what is due and coming, who was here, and what is asked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from lifelog.agenda.calendars import Event, Events, during
from lifelog.agenda.guests import people_of
from lifelog.agenda.reminders import Reminder, open_reminders
from lifelog.dates.periods import day_bounds
from lifelog.domain.categories import FactType, Scope
from lifelog.domain.presence import Presence
from lifelog.domain.record import Filter, Kind, Record
from lifelog.domain.summaries import Summary
from lifelog.vault.facts.lifecycle import LIVE_FACTS
from lifelog.vault.facts.owner_edits import Conflict, conflicts
from lifelog.vault.people.suggestions import Suggestion
from lifelog.vault.records import browse
from lifelog.vault.vault import Vault

EVENT_DAYS = 7
BRIEFED_WITHIN = timedelta(hours=24)
RECAP_LINES = 3
# What someone last said is the longest of their last turns, since the very last is a goodbye.
RECENT_TURNS = 12
LAST_TALK = timedelta(minutes=30)


@dataclass(frozen=True)
class Appointment:
    event: Event
    last_said: tuple[Record, ...] = ()  # By each of its people.
    promises: tuple[Record, ...] = ()  # The open ones that involve them.


@dataclass(frozen=True)
class Recap:
    text: str
    record: Record


@dataclass(frozen=True)
class Today:
    day: date
    overdue: tuple[Reminder, ...] = ()
    due: tuple[Reminder, ...] = ()
    coming: tuple[Reminder, ...] = ()
    undated: tuple[Reminder, ...] = ()
    promised: tuple[Reminder, ...] = ()  # By other people.
    appointments: tuple[Appointment, ...] = ()  # Of today and the coming week.
    present: tuple[Presence, ...] = ()
    yesterday: tuple[Recap, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()


def gather_today(vault: Vault, events: Events, now: datetime) -> Today:
    day = now.astimezone().date()
    since, until = day_bounds(day)
    reminders = open_reminders(vault, since)
    own = [one for one in reminders if one.own]
    overdue = [one for one in own if is_overdue(one, now)]
    dated = [one for one in own if one.day and one not in overdue]
    return Today(
        day,
        overdue=tuple(overdue),
        due=tuple(one for one in dated if one.day and one.day <= day),
        coming=tuple(one for one in dated if one.day and one.day > day),
        undated=tuple(one for one in reversed(own) if not one.day),
        promised=tuple(one for one in reminders if not one.own),
        appointments=tuple(
            _briefed(vault, event, reminders, now)
            for event in events(since, day_bounds(day + timedelta(EVENT_DAYS))[1])
        ),
        present=tuple(vault.overview.presence(since, until)),
        yesterday=_recap(vault, events, day - timedelta(1)),
        conflicts=tuple(conflicts(vault)),
        suggestions=tuple(vault.suggestions.open()),
    )


def is_overdue(reminder: Reminder, now: datetime) -> bool:
    """True for a promise whose time has passed. A plan is never overdue."""
    fact = reminder.fact
    return fact.category == FactType.PROMISE and fact.due is not None and fact.due <= now


def _briefed(
    vault: Vault, event: Event, reminders: Sequence[Reminder], now: datetime
) -> Appointment:
    if not event.start - BRIEFED_WITHIN <= now < event.end:
        return Appointment(event)
    directory = vault.people.directory
    named = [one.person for one in directory.matcher.mentions(event.title) if one.person]
    people = people_of([*event.guests, *map(directory.label, named)], directory)
    last_said = []
    for person in people:
        ids = browse.samples(vault, directory.members(person), Kind.SPEECH, RECENT_TURNS)
        turns = [turn for turn in vault.records.get(ids) if turn.text]
        of_that_talk = [turn for turn in turns if turns[0].start - turn.start <= LAST_TALK]
        last_said += sorted(of_that_talk, key=lambda turn: len(turn.text))[-1:]
    promises = (one.fact for one in reminders if one.fact.category == FactType.PROMISE)
    theirs = (promise for promise in promises if not set(people).isdisjoint(promise.people))
    return Appointment(event, tuple(last_said), tuple(theirs))


def _recap(vault: Vault, events: Events, day: date) -> tuple[Recap, ...]:
    """Return a day's decisions and its longest conversations, a few in all and in their order."""
    since, until = day_bounds(day)
    decided = vault.records.find(
        replace(LIVE_FACTS, since=since, until=until, category=FactType.DECISION)
    )
    talks = vault.records.find(Filter((Kind.SUMMARY,), since, until, category=Scope.CONVERSATION))
    held = events(since, until) if talks else []
    lines = [Recap(fact.text, fact) for fact in decided[-1:]]
    for talk in sorted(talks, key=lambda talk: -len(talk.evidence))[: RECAP_LINES - len(lines)]:
        summary = Summary.of(talk)
        event = during(held, talk.start, talk.end)
        text = summary.gist.text if summary.gist else summary.heading
        lines.append(Recap(f"{event.title}: {text}" if event else text, talk))
    return tuple(sorted(lines, key=lambda line: line.record.start))
