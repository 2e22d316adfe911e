"""Connects an event's guests with the people whom the memory knows."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from lifelog.agenda.calendars import Event, Events
from lifelog.dates.times import now as stored_now
from lifelog.domain.ids import EntityId
from lifelog.domain.people import Directory, Standing
from lifelog.domain.record import Filter, Kind, Record
from lifelog.vault.people.suggestions import Doubt, Question
from lifelog.vault.records import browse
from lifelog.vault.vault import Vault

MOST_OFFERED = 4  # With more guests left over, the questions would be mere guessing.
FIRST_LOOK_BACK = timedelta(days=30)
SETTLED = timedelta(minutes=10)  # After an event's end, its speakers have been told apart.


def known_as(guest: str, directory: Directory) -> EntityId | None:
    """Return the one person of a guest's name, or who is known by that given name alone."""
    surname, comma, given = guest.partition(",")
    name = f"{given.strip()} {surname}" if comma else guest
    called = directory.called(name) or directory.called(name.partition(" ")[0])
    return called[0] if len(called) == 1 else None


def suggest_guests(vault: Vault, events: Events, now: datetime) -> None:
    """Ask whether the unnamed speakers of each event are its guests, once its talk is stored."""
    began = stored_now()
    checked = vault.state.guests_checked_at.get() or began - FIRST_LOOK_BACK
    epoch = vault.epoch
    doubts = list[Doubt]()
    waits = False
    for since, until in browse.spans_of_talk(vault, checked):
        for event in events(since, until):
            if event.guests and not event.all_day:
                waits |= now < event.end + SETTLED
                doubts += () if now < event.end + SETTLED else _doubts(vault, event)
    with vault.transaction():
        if vault.epoch == epoch:
            vault.suggestions.add(doubts)
            if not waits:
                vault.state.guests_checked_at.set(began)


def _doubts(vault: Vault, event: Event) -> Iterator[Doubt]:
    directory = vault.people.directory
    turns = vault.records.find(Filter((Kind.SPEECH,), event.start, event.end))
    longest = {turn.people[0]: turn for turn in sorted(turns, key=_length) if turn.people}
    guests = {guest: known_as(guest, directory) for guest in event.guests}
    left = {
        guest: person
        for guest, person in guests.items()
        if not person
        or (person not in longest and directory.standing(person) in (None, Standing.OWNER))
    }
    for speaker, turn in longest.items() if len(left) <= MOST_OFFERED else ():
        if not directory.name(speaker) and not directory.standing(speaker):
            for guest, person in left.items():
                if not person:
                    yield Doubt(Question.NAME, turn.id, guest, (turn.id,))
                elif not directory.are_apart(speaker, person):
                    yield Doubt(Question.MERGE, speaker, person, (turn.id,))


def _length(turn: Record) -> int:
    return len(turn.text)


def people_of(guests: Sequence[str], directory: Directory) -> list[EntityId]:
    """Return the known people among the guests, but for the owner and anyone excluded."""
    known = dict.fromkeys(known_as(guest, directory) for guest in guests)
    return [person for person in known if person and not directory.standing(person)]
