"""Suggests questions that this memory can answer."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

from lifelog.agenda.reminders import open_reminders
from lifelog.dates.periods import day_bounds
from lifelog.text.format import day_name
from lifelog.vault.records import browse
from lifelog.vault.vault import Vault

MOST = 3


def starters(vault: Vault, now: datetime) -> list[str]:
    return list(islice(_answerable(vault, now), MOST))


def _answerable(vault: Vault, now: datetime) -> Iterator[str]:
    """Yield questions that code answers in full, and that therefore work in any pack."""
    today = now.astimezone().date()
    names = {today: "today", today - timedelta(1): "yesterday", today + timedelta(1): "tomorrow"}
    reminders = open_reminders(vault, day_bounds(today)[0])
    days = {one.day for one in reminders if one.own and one.fact.due and one.fact.due > now}
    if soon := [day for day in (today, today + timedelta(1)) if day in days]:
        yield f"What do I have to do {names[soon[0]]}?"
    elif any(one.own for one in reminders):
        yield "What do I have to do?"
    if not (day := browse.last_busy_day(vault, now)):
        return
    when = names.get(day) or f"on {day_name(day, weekday=False)}"
    present = vault.overview.presence(*day_bounds(day))
    directory = vault.people.directory
    if present:
        yield f"Who was here {when}?"
    for one in sorted(present, key=lambda one: -one.turns):
        named = directory.name(one.person) and not directory.standing(one.person)
        if named and directory.called(one.name) == [one.person]:
            yield f"When was {one.name} last here?"
            return
