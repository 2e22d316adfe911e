"""The tray icon."""

from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from lifelog.service.service import Status
from lifelog_ui.controls import Controls, headline
from lifelog_ui.icons import state_icon
from lifelog_ui.window import Window


class Tray(QSystemTrayIcon):
    def __init__(self, controls: Controls, window: Window) -> None:
        super().__init__()
        self._window, self._status = window, Status()
        self._menu = QMenu()
        self._headline = self._menu.addAction("")
        self._headline.setEnabled(False)
        self._menu.addAction("Ask…", window.present)
        self._menu.addActions([controls.toggle, controls.pause_hour])
        self._menu.addSeparator()
        self._menu.addActions([controls.lock, controls.quit])
        self.setContextMenu(self._menu)
        self.activated.connect(self._activated)
        controls.changed.connect(self._show)
        self._show(controls.status)

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self._window.present()

    def _show(self, status: Status) -> None:
        if status.state != self._status.state or self.icon().isNull():
            self.setIcon(state_icon(status.state))
        if (self._status.state, status.state) == ("recording", "degraded"):
            self.showMessage("Lifelog has a problem", status.problems[0], self.icon())
        self._status = status
        self._headline.setText(headline(status))
        self.setToolTip("\n".join([f"Lifelog: {headline(status)}", *status.problems]))
