"""Keeps up with the owner's folders: the watched ones, the calendars and the notes."""

from lifelog.agenda.calendars import Calendars
from lifelog.agenda.guests import suggest_guests
from lifelog.dates.times import Clock
from lifelog.domain.problems import Problem
from lifelog.notes.folder import NotesFolder
from lifelog.service.progress import Progress
from lifelog.service.scheduler.refresh import Refresher
from lifelog.service.scheduler.watcher import Watcher
from lifelog.settings.current import CurrentSettings
from lifelog.vault.vault import Vault

PAGES_A_STEP = 10  # A forgetting waits for the step under way.


class Folders:
    def __init__(
        self,
        vault: Vault,
        watcher: Watcher,
        calendars: Calendars,
        notes: NotesFolder,
        refresher: Refresher,
        settings: CurrentSettings,
        clock: Clock,
    ) -> None:
        self._vault = vault
        self.watcher = watcher
        self._calendars = calendars
        self._notes = notes
        self._refresher = refresher
        self._settings = settings
        self._clock = clock

    def problems(self) -> list[Problem]:
        return [*self.watcher.problems(), *self._calendars.problems, *self._notes.problems()]

    def tend(self, progress: Progress) -> bool:
        """Do one round in the background. Return True if anything was imported."""
        began = self._clock()
        if imported := bool(self.watcher.import_settled(progress)):
            self._refresher.refresh(since=began)
        self.write_out(progress)
        return imported

    def write_out(self, progress: Progress) -> None:
        """Raise the questions about guests, and bring the notes up to date."""
        now = self._clock()
        self._calendars.between(now, now)  # Which finds their problems.
        if self._settings.value.calendars:
            suggest_guests(self._vault, self._calendars.between, now)
        while self._notes.update(PAGES_A_STEP):
            progress("Writing the notes")
