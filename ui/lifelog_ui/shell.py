"""What is on the screen for the vault's present state: open, or locked."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from lifelog.errors import Locked
from lifelog.service.owner import Owner
from lifelog_ui.controls import Controls
from lifelog_ui.dialogs import PassphraseDialog
from lifelog_ui.icons import state_icon
from lifelog_ui.tasks import Tasks
from lifelog_ui.tray import Tray
from lifelog_ui.window import Window

LOCKED = "Lifelog is locked, and is not recording."


class Shell(QObject):
    def __init__(self, owner: Owner, tasks: Tasks, leave: Callable[[], None]) -> None:
        super().__init__()
        self._owner, self._tasks, self._leave = owner, tasks, leave
        self._parts: list[QObject] = []
        self.window: Window | None = None
        self.unlocking: PassphraseDialog | None = None

    def rebuild(self) -> None:
        """Locking takes the window away with all that it shows."""
        for part in self._parts:
            part.deleteLater()
        self.window = self.unlocking = None
        self._parts = self._locked() if self._owner.locked else self._open()
        if not QSystemTrayIcon.isSystemTrayAvailable():
            self.present()

    def present(self) -> None:
        if self.window:
            self.window.present()
        elif self._owner.keyring_opens:
            self._ask(f"{LOCKED} The keyring opens it: leave this empty.")
        else:
            self._ask(LOCKED)

    def _open(self) -> list[QObject]:
        service, tasks = self._owner.service, self._tasks
        controls = Controls(service, tasks)
        self.window = window = Window(service, controls, tasks)
        tray = Tray(controls, window)
        controls.quit.triggered.connect(lambda: self._leave())
        controls.lock.triggered.connect(lambda: tasks.run(self, self._owner.lock))
        window.closed.connect(self._closed)
        tray.show()
        service.work_in_background()
        controls.begin()
        return [tray, window, controls]

    def _locked(self) -> list[QObject]:
        tray, menu = QSystemTrayIcon(state_icon("locked")), QMenu()
        menu.addAction("Unlock…", self.present)
        menu.addAction("Quit", lambda: self._leave())
        tray.setContextMenu(menu)
        tray.setToolTip(LOCKED)
        tray.show()
        return [tray, menu]

    def _ask(self, text: str) -> None:
        if self.unlocking and self.unlocking.isVisible():
            return self.unlocking.activateWindow()
        self.unlocking = dialog = PassphraseDialog(Locked(text), False, self._owner.keyring_opens)
        self._parts.append(dialog)

        def unlock() -> None:
            self._tasks.run(self, partial(self._owner.unlock, dialog.passphrase), failed=self._ask)
            dialog.fields[0].clear()

        dialog.accepted.connect(unlock)
        dialog.rejected.connect(self._closed)
        return dialog.show()

    def _closed(self) -> None:
        # With no tray to show the state, closing the window must not leave an unseen recorder.
        if not QSystemTrayIcon.isSystemTrayAvailable():
            self._leave()
