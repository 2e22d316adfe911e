"""Answers "What do I have to do tomorrow?" from the list that Today shows."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from lifelog.agenda.calendars import Event, Events
from lifelog.agenda.reminders import Reminder, open_reminders, promiser
from lifelog.agenda.today import EVENT_DAYS, is_overdue
from lifelog.dates.absolute import DATE_NOTE
from lifelog.dates.periods import day_bounds
from lifelog.domain.categories import FactType
from lifelog.domain.record import Record
from lifelog.recall.answer.by_rule import is_only_about_tasks
from lifelog.recall.answer.context import Finding, Inquiry, Reply
from lifelog.recall.search.query import Query
from lifelog.text.format import day_name, due_time
from lifelog.vault.vault import Vault

MOST_LINES = 12
PROMISED = re.compile(r"(?i)\b(promis|agree|offer)")
LONGEST_CALENDAR = timedelta(days=366)


def to_do(vault: Vault, events: Events, query: Query, inquiry: Inquiry) -> Reply | None:
    """Return None if the question is about a particular matter, or nothing is to be done."""
    if not is_only_about_tasks(query):
        return None
    now, period = inquiry.now, query.period
    today = day_bounds(now.astimezone().date())[0]
    reminders = open_reminders(vault, period.start if period else today)
    facts = [one.fact for one in reminders if _is_meant(one, query, vault, now)]
    entries: list[tuple[datetime | None, str]] = [(f.due, _with_due(f)) for f in facts]
    if not query.people and not PROMISED.search(query.text) and "overdue" not in query.text.lower():
        since = max(period.start, today - LONGEST_CALENDAR) if period else now
        until = min(period.end, since + LONGEST_CALENDAR) if period else now + timedelta(EVENT_DAYS)
        entries += [(event.start, _event_line(event)) for event in events(since, until)]
    if not entries:
        return None
    lines = [line for _, line in sorted(entries, key=lambda entry: (not entry[0], entry[0] or now))]
    if (more := len(lines) - MOST_LINES) > 0:
        lines[MOST_LINES:] = [f"And {more} more."]
    inquiry.add("profile", query.text, map(Finding, facts))
    return replace(Reply.citing("\n".join(lines), facts), from_calendar=len(entries) > len(facts))


def _is_meant(reminder: Reminder, query: Query, vault: Vault, now: datetime) -> bool:
    fact = reminder.fact
    period = query.period
    owner = vault.people.directory.owner
    promised = bool(PROMISED.search(query.text))
    if fact.category == FactType.PLAN:
        whose = not promised and (not query.people or bool(query.people.keys() & fact.people))
    else:
        people = {*query.people} or {query.asker} - {None}
        whose = not people or promiser(fact, owner) in people
    if "overdue" in query.text.lower():
        return whose and is_overdue(reminder, now)
    if not period:
        return whose
    if promised and period.overlaps(fact.start, fact.start):
        return whose
    late = not promised and period.start <= now < period.end and is_overdue(reminder, now)
    return whose and (late or bool(fact.due and period.start < fact.due <= period.end))


def _with_due(fact: Record) -> str:
    if not fact.due or DATE_NOTE.search(fact.text):
        return fact.text
    return f"{fact.text.rstrip('.')}. Due {due_time(fact.due)}."


def _event_line(event: Event) -> str:
    hours = "" if event.all_day else f" at {event.start:%H:%M}"
    return f"In your calendar: {event.title}, {day_name(event.start)}{hours}."
