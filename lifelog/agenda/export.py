"""Writes reminders as an iCalendar file."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from lifelog.agenda.reminders import Reminder, has_hour
from lifelog.text.format import UNSAFE


def as_ics(reminders: Sequence[Reminder], now: datetime) -> bytes:
    """Return the file. A reminder with a time is an event, since many calendars show no tasks."""
    import icalendar

    calendar = icalendar.Calendar()
    calendar.add("PRODID", "-//Lifelog//Reminders//EN")
    calendar.add("VERSION", "2.0")
    for reminder in reminders:
        fact = reminder.fact
        entry = icalendar.Event() if fact.due else icalendar.Todo()
        entry.add("UID", f"{fact.id}@lifelog")  # So that a second import replaces the first.
        entry.add("DTSTAMP", now.astimezone(UTC))
        entry.add("SUMMARY", UNSAFE.sub(" ", fact.text))
        if fact.due and has_hour(fact.due):
            entry.add("DTSTART", fact.due.astimezone(UTC))
        elif day := reminder.day:
            entry.add("DTSTART", day)
            entry.add("DTEND", day + timedelta(1))
        calendar.add_component(entry)
    return bytes(calendar.to_ical())
