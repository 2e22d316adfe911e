"""What is on the screen for the vault's present state: open, or locked."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from lifelog.sample import sample_day
from lifelog.service.ipc.host import Host
from lifelog.service.progress import quiet
from lifelog.service.repair import repair_in_app
from lifelog.service.restore import restore_in_app
from lifelog.service.service import Service
from lifelog_ui.context import AppContext
from lifelog_ui.controls import Controls
from lifelog_ui.i18n import tr
from lifelog_ui.kit.dialogs import Dialog, PassphraseDialog
from lifelog_ui.kit.icons import state_icon
from lifelog_ui.kit.pane import busy_bar
from lifelog_ui.kit.theme import styled
from lifelog_ui.kit.widgets import label
from lifelog_ui.parts.repairing import repaired_text
from lifelog_ui.parts.restoring import restored_text
from lifelog_ui.tasks import Tasks
from lifelog_ui.tray import Tray
from lifelog_ui.window import Window


class Shell(QObject):
    def __init__(
        self, host: Host, tasks: Tasks, leave: Callable[[], None], recovery_key: str | None = None
    ) -> None:
        super().__init__()
        self._host = host
        self._tasks = tasks
        self._leave = leave
        self._recovery_key = recovery_key
        self._parts: list[QObject] = []
        self._shown: Service | None = None
        self._sample: ExitStack | None = None
        self._replacing = self._wanted = False
        self.window: Window | None = None
        self.sample: Window | None = None
        self.unlocking: PassphraseDialog | None = None
        host.on_lock_change = partial(tasks.post, self, self.rebuild)

    def rebuild(self) -> None:
        """Show what fits the vault's state. Locking closes the window and drops its content."""
        if self._replacing and self._host.locked:
            return self._clear()
        if not self._host.locked and self._shown is self._host.service:
            return None
        self._clear()
        self._parts = self._locked() if self._host.locked else self._open()
        if not QSystemTrayIcon.isSystemTrayAvailable() or (self._wanted and self.window):
            self._wanted = False
            self.present()
        return None

    def present(self) -> None:
        why = tr("Lifelog is locked, and is not recording.")
        if self.window:
            self.window.present()
        elif self._host.keyring_opens:
            self._ask(tr("{locked} The keyring opens it: leave this empty.", locked=why))
        else:
            self._ask(why)

    def quick_ask(self) -> None:
        if self.window:
            self.window.quick_ask()
        else:
            self.present()

    def close(self) -> None:
        self._clear()
        if self._sample:
            self._sample.close()

    def _clear(self) -> None:
        if self.window:
            self.window.context.player.stop()
            self.window.hide()  # Which ends previews.
            self.window.popup.hide()
        for part in self._parts:
            if isinstance(part, Controls):
                part.end()
            part.deleteLater()
        self.window = self.unlocking = self._shown = None
        self._parts = []

    def _open(self) -> list[QObject]:
        service = self._host.service
        tasks = self._tasks
        context = AppContext(service, tasks)
        context.recovery_key = self._recovery_key
        self._recovery_key = None
        self._shown = service
        controls = Controls(context)
        self.window = window = Window(context, controls)
        Tray(controls, window).show()
        controls.quit.triggered.connect(lambda: self._leave())
        controls.lock.triggered.connect(lambda: tasks.run(self, self._host.lock))
        context.sample_wanted.connect(self._open_sample)
        context.restore_wanted.connect(self._restore)
        context.repair_wanted.connect(self._repair)
        window.closed.connect(self._closed)
        service.scheduler.start()
        controls.begin()
        return [controls, context, window]

    def _locked(self) -> list[QObject]:
        tray = QSystemTrayIcon(state_icon("locked"))
        menu = styled(QMenu())
        menu.addAction(tr("Unlock…"), self.present)
        menu.addAction(tr("Quit"), lambda: self._leave())
        tray.setContextMenu(menu)
        tray.setToolTip(tr("Lifelog is locked, and is not recording."))
        tray.show()
        return [tray, menu]

    def _ask(self, text: str) -> None:
        if self.unlocking and self.unlocking.isVisible():
            return self.unlocking.activateWindow()
        no = tr("Cancel") if QSystemTrayIcon.isSystemTrayAvailable() else tr("Quit")
        self.unlocking = dialog = PassphraseDialog(
            None, text, new=False, optional=self._host.keyring_opens, no=no
        )
        self._parts.append(dialog)

        def unlock() -> None:
            self._wanted = True
            self._tasks.run(self, partial(self._host.unlock, dialog.passphrase), failed=self._ask)
            dialog.fields[0].clear()

        dialog.accepted.connect(unlock)
        dialog.rejected.connect(self._closed)
        return dialog.show()

    def _closed(self) -> None:
        # With no tray to show the state, closing the window must not leave an unseen recorder.
        if not QSystemTrayIcon.isSystemTrayAvailable():
            self._leave()

    def _restore(self, file: Path, secret: str, passphrase: str) -> None:
        def work() -> str:
            return restored_text(restore_in_app(self._host, file, secret, passphrase or None))

        self._replace_vault(tr("Restoring the backup…"), tr("Your memory is restored"), work)

    def _repair(self, backup: Path | None, secret: str) -> None:
        def work() -> str:
            return repaired_text(repair_in_app(self._host, backup, secret or None, quiet))

        self._replace_vault(tr("Repairing…"), tr("Your memory is repaired"), work)

    def _replace_vault(self, doing: str, title: str, work: Callable[[], str]) -> None:
        """Close the window while the work replaces the vault, and reopen it with the result."""

        def ended(text: str, failed: bool = False) -> None:
            self._replacing = False
            waiting.deleteLater()
            self.rebuild()
            if not self.window:
                self._ask(text)
            elif failed:
                self.window.toast.warn(text)
            else:
                Dialog(self.window, title, label(text), yes=tr("Close"), no=None).open()

        if self.window and not self._replacing:
            self._replacing = self._wanted = True
            waiting = Dialog(None, doing, busy_bar(), yes=tr("Hide"), no=None, look="")
            waiting.show()
            self._tasks.run(self, work, ended, partial(ended, failed=True))

    def _open_sample(self) -> None:
        if self.sample:
            return self.sample.present()
        if self._sample or not self.window:
            return None
        stack = self._sample = ExitStack()
        day = sample_day(self._host.home, self._host.service.settings)

        def show(service: Service) -> None:
            context = AppContext(service, Tasks(), sample=True)
            self.sample = window = Window(context, None)
            context.setParent(window)
            window.closed.connect(self._close_sample)
            window.go("timeline")
            window.present()
            if self.window:
                self.window.toast.dismiss()
            context.tasks.run(
                context, partial(service.upkeep.run, False)
            )  # For the search by meaning.

        def failed(problem: str) -> None:
            self._sample = None
            self._tasks.failed.emit(problem)

        self.window.toast.wait(tr("Opening the sample day…"))
        return self._tasks.run(self, partial(stack.enter_context, day), show, failed)

    def _close_sample(self) -> None:
        if self.sample and self._sample:
            self.sample.deleteLater()
            self._tasks.run(self, self._sample.close)
            self.sample = self._sample = None
