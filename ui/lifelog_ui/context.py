"""What every view works with, and the signals by which views keep in step."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from lifelog.domain.record import Record
from lifelog.service.service import Service
from lifelog_ui.i18n import tr
from lifelog_ui.kit.pictures import Pictures
from lifelog_ui.parts.download import Download
from lifelog_ui.parts.marked import picture_of
from lifelog_ui.parts.naming import change_name
from lifelog_ui.parts.player import Player
from lifelog_ui.tasks import Loader, Tasks

Result = TypeVar("Result")
PATIENCE_MS = 400


class AppContext(QObject):
    changed = Signal()  # The memory has changed.
    erased = Signal()  # Whatever is on the screen may be gone, and has to go at once.
    configured = Signal()
    told = Signal(str)
    corrected = Signal(str, str)  # What to say of it, and the edit.
    waiting = Signal(str)  # On something that takes a while, until the next word.
    record_wanted = Signal(object)
    asked = Signal(str)  # A message for a new conversation in Chat.
    popup_wanted = Signal()
    view_wanted = Signal(str, str)  # A view, and a place within it.
    set_up = Signal()  # The first run is over.
    sample_wanted = Signal()
    restore_wanted = Signal(object, str, str)  # A file, its secret, and a new passphrase.
    repair_wanted = Signal(object, str)  # A backup or None, and what opens the backups.

    def __init__(self, service: Service, tasks: Tasks, sample: bool = False) -> None:
        super().__init__()
        self.service = service
        self.tasks = tasks
        self.sample = sample
        self.pictures = Pictures(partial(picture_of, service), tasks, self)
        self.player = Player(service, tasks, self)
        self.download = Download(service, tasks, self)
        self.download.ended.connect(self.configured)
        self.recovery_key: str | None = None  # Of a new vault, until the owner has kept it.
        self._erasures = service.forgetting.erasures
        self._slow = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._slow.timeout.connect(lambda: self.waiting.emit(tr("Saving…")))

    @property
    def today(self) -> date:
        return self.service.now().astimezone().date()

    def correct(
        self, work: Callable[[], Result], said: str, then: Callable[[Result], object] | None = None
    ) -> None:
        """Make a change that can be undone."""

        def failed(problem: str) -> None:
            self._slow.stop()
            self.tasks.failed.emit(problem)

        def done(made: tuple[Result, str | None]) -> None:
            result, edit = made
            self._slow.stop()
            if then:
                then(result)
            self.changed.emit()
            if edit:
                self.corrected.emit(said, edit)
            else:
                self.told.emit(said)

        self._slow.start()
        self.tasks.run(self, partial(self.service.edits.tracked, work), done, failed)

    def undo(self, edit: str | None = None) -> None:
        """Undo the last change, provided that it is `edit` if that is given."""

        def done(action: str) -> None:
            self.changed.emit()
            self.told.emit(tr("Undone: {what}.", what=change_name(action)))

        work = partial(self.service.edits.undo_latest, edit) if edit else self.service.edits.undo
        self.tasks.run(self, work, done)

    def reveal(self, record: str) -> None:
        """Show a record where it belongs, unless it is gone."""

        def show(found: list[Record]) -> None:
            if found:
                self.record_wanted.emit(found[0])

        self.tasks.run(self, partial(self.service.records.get, [record]), show)

    def configure(self, changes: dict[str, object]) -> None:
        def refused(problem: str) -> None:
            self.tasks.failed.emit(problem)
            self.configured.emit()  # The fields go back to what holds.

        work = partial(self.service.config.change, changes)
        self.tasks.run(self, work, lambda _: self.configured.emit(), refused)

    def notice_erasure(self) -> None:
        """Wipe the views if anything was erased, also by a command or by retention."""
        if self._erasures != self.service.forgetting.erasures:
            self._erasures = self.service.forgetting.erasures
            self.player.stop()
            self.pictures.clear()
            self.erased.emit()
            self.changed.emit()


class View(QWidget):
    """A page of the window. It loads only while it is visible."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        self.service = context.service
        self._stale = True
        self._loaders: list[Loader] = []
        context.erased.connect(self._erased)
        context.changed.connect(self.outdate)

    def loader(self, failed: Callable[[str], object]) -> Loader:
        """Return a loader whose pending result is dropped when something is forgotten."""
        made = Loader(self.context.tasks, self, failed)
        self._loaders.append(made)
        return made

    def refresh(self) -> None:
        """Load what it shows, and keep the owner's place in it."""

    def wipe(self) -> None:
        """Drop all remembered content. A refresh follows."""

    def go(self, place: str) -> None:
        """Show a place within the view, as the owner comes to it."""

    def outdate(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def _erased(self) -> None:
        for loader in self._loaders:
            loader.cancel()
        self.wipe()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self.outdate()
