"""Promises and plans as reminders: whose each is, and when it notifies."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from lifelog.dates.absolute import part_of_day
from lifelog.domain.categories import FactType
from lifelog.domain.ids import EntityId
from lifelog.domain.record import OWNER, Record
from lifelog.vault.vault import Vault

MORNING = time(9)  # When a reminder that has only a day notifies.
INTO_A_PART = timedelta(hours=2)  # The same, from the start of "this evening" and its like.


@dataclass(frozen=True)
class Reminder:
    fact: Record
    own: bool  # A plan, or a promise of the owner's. Otherwise someone else has promised it.
    accepted: bool  # The owner stated or accepted it. Otherwise it was only overheard.
    notifies_at: datetime | None  # None if it never does, or has done so.
    snoozed_until: datetime | None

    @property
    def day(self) -> date | None:
        """The day on which it is due. What runs out at midnight is due on the day before."""
        due = self.fact.due
        return (due - timedelta(seconds=1)).date() if due else None


def open_reminders(vault: Vault, plans_since: datetime) -> list[Reminder]:
    """Return the open promises, and the plans that were not over by then, the soonest first."""
    with vault.db.lock:
        facts = vault.records.get(vault.reminders.open(plans_since))
        choices = vault.reminders.choices()
        owner = vault.people.directory.owner
    found = []
    for fact in facts:
        choice = choices[fact.id]
        accepted = choice.accepted or fact.written_by == OWNER
        when = choice.snoozed_until or _notifying_time(fact)
        own = fact.category == FactType.PLAN or promiser(fact, owner) == owner
        waits = accepted and when != choice.notified_for
        found.append(Reminder(fact, own, accepted, when if waits else None, choice.snoozed_until))
    return found


def promiser(promise: Record, owner: EntityId | None) -> EntityId | None:
    """Return whom the promise names first. A reminder of the owner's names nobody."""
    named = [
        (promise.text.find(name), person)
        for person, name in zip(promise.people, promise.names, strict=True)
        if name in promise.text
    ]
    if promise.written_by == OWNER and not any(place == 0 for place, _ in named):
        return owner
    return min(named)[1] if named else next(iter(promise.people), None)


def has_hour(due: datetime) -> bool:
    return due.time() != time()


def _notifying_time(fact: Record) -> datetime | None:
    """Return None for a time that had passed when the fact was stated."""
    if not (when := fact.due):
        return None
    if (part := part_of_day(fact.text, fact.start)) and part.start < when <= part.end:
        when = min(when, max(part.start, fact.start) + INTO_A_PART)
    elif not has_hour(when):
        when = datetime.combine(when.date() - timedelta(1), MORNING).astimezone()
    return when if when > fact.start else None
