"""Today, and the reminders: listing, adding, changing, notifying and exporting them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from lifelog.agenda import changes
from lifelog.agenda.calendars import Events
from lifelog.agenda.export import as_ics
from lifelog.agenda.reminders import Reminder, open_reminders
from lifelog.agenda.today import Today, gather_today
from lifelog.crypto.sealing import write_private
from lifelog.dates.periods import day_bounds
from lifelog.dates.times import Clock
from lifelog.domain.categories import FactType
from lifelog.domain.record import Record
from lifelog.errors import LifelogError
from lifelog.recall.chat.store_facts import Told, from_owner, store_told
from lifelog.service.recording.machine import Machine
from lifelog.service.scheduler.refresh import Refresher
from lifelog.settings.current import CurrentSettings
from lifelog.upkeep.summaries import consolidate
from lifelog.vault.vault import Vault

MISSED_PLANS = timedelta(days=7)  # A plan that passed longer ago no longer notifies.


@dataclass(frozen=True)
class Notice:
    """The reminders that have just fallen due."""

    facts: tuple[Record, ...]
    with_words: bool  # Whether a notification may show them.


class Agenda:
    def __init__(
        self,
        vault: Vault,
        events: Events,
        refresher: Refresher,
        machine: Machine,
        settings: CurrentSettings,
        clock: Clock,
    ) -> None:
        self._vault = vault
        self._events = events
        self._refresher = refresher
        self._machine = machine
        self._settings = settings
        self._clock = clock
        self._next: tuple[object, datetime | None] = None, None  # By the vault's version.

    def today(self) -> Today:
        now = self._clock()
        if not self._vault.db.read_only:
            consolidate(self._vault, now.astimezone().date() - timedelta(1))
        return gather_today(self._vault, self._events, now)

    def reminders(self) -> list[Reminder]:
        """Return every open promise and plan, the soonest first."""
        return open_reminders(self._vault, day_bounds(self._clock().astimezone().date())[0])

    def add(self, text: str, due: datetime | None = None) -> Record:
        """Store a promise of the owner's. Without `due`, a time in its words counts."""
        vault = self._vault
        said = from_owner(text, self._clock(), None)

        def store() -> str:
            with vault.transaction():
                vault.records.add([said])
                return store_told(vault, said, [Told(said.text, FactType.PROMISE)], None, due)[0][0]

        return self._changed(store)

    def accept(self, fact: str) -> Record:
        return self._changed(lambda: changes.accept(self._vault, fact))

    def snooze(self, fact: str, span: timedelta) -> Record:
        return self._changed(lambda: changes.snooze(self._vault, fact, self._clock() + span))

    def change(self, fact: str, text: str | None, due: datetime | None) -> Record:
        """Give it this due time or none, and other words if there are any."""
        return self._changed(lambda: changes.change(self._vault, fact, text, due))

    def take_due(self) -> Notice | None:
        """Return what has fallen due, each once. It costs nothing until something has."""
        vault = self._vault
        now = self._clock()
        version, soonest = self._next
        if version == vault.changes.version and not (soonest and soonest <= now):
            return None
        due, later = [], []
        with vault.transaction():
            for one in open_reminders(vault, now - MISSED_PLANS):
                if one.notifies_at and one.notifies_at <= now:
                    vault.reminders.set_notified(one.fact.id, one.notifies_at)
                    due.append(one.fact)
                elif one.notifies_at:
                    later.append(one.notifies_at)
            self._next = vault.changes.version, min(later, default=None)
        if not due:
            return None
        return Notice(
            tuple(due), self._settings.value.reminder_words and not self._machine.locked()
        )

    def export(self, file: Path, replacing: bool = False) -> int:
        """Write the open promises as an .ics file, and return their number."""
        if file.suffix.lower() != ".ics":
            raise LifelogError("Give a file name that ends in .ics.")
        if file.exists() and not replacing:
            raise LifelogError(f"{file} exists already. Choose a new name.")
        promises = [one for one in self.reminders() if one.fact.category == FactType.PROMISE]
        write_private(file, as_ics(promises, self._clock()))
        return len(promises)

    def _changed(self, change: Callable[[], str]) -> Record:
        with self._refresher.correcting(people=False):
            fact = change()
        return self._vault.records.one(fact)
