"""The tray icon, and its notifications. Those hold nothing remembered: desktops keep them."""

import html
from datetime import date

from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from lifelog.service.holds import PROBLEMS
from lifelog.service.service import Status
from lifelog_ui.controls import Controls, headline
from lifelog_ui.kit.icons import state_icon
from lifelog_ui.window import Window
from lifelog_ui.words import tr


def _trouble(before: Status, now: Status) -> str | None:
    """What has broken capture between the two."""
    lost = set(before.devices) - set(now.devices) - ({"camera"} if now.camera_off else set())
    degraded = now.state == "degraded" and (before.state == "recording" or lost)
    held = any(hold in PROBLEMS for hold in set(now.paused_by) - set(before.paused_by))
    new = [problem for problem in now.problems if problem not in before.problems]
    return new[0] if new and (degraded or held) and not now.starting else None


class Tray(QSystemTrayIcon):
    def __init__(self, controls: Controls, window: Window) -> None:
        super().__init__(controls)
        self._controls, self._window = controls, window
        self._settled, self._state = Status(), ""
        self._leads_to = ("settings", "")
        self._menu = menu = QMenu(window)
        self._headline = menu.addAction("")
        self._headline.setEnabled(False)
        menu.addAction(tr("Ask…"), self._ask)
        menu.addSeparator()
        menu.addActions([controls.start, *controls.pauses, controls.camera])
        controls.add_forgetting(menu)
        menu.addSeparator()
        menu.addActions([controls.at_login, controls.lock, controls.quit])
        self.setContextMenu(menu)
        self.activated.connect(self._activated)
        self.messageClicked.connect(self._follow)
        controls.changed.connect(self._show)
        controls.digest_due.connect(self._offer_digest)
        self._show()

    def _ask(self) -> None:
        self._window.present()
        self._window.go("chat")

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self._window.present()

    def _follow(self) -> None:
        self._window.present()
        self._window.go(*self._leads_to)

    def _offer_digest(self, day: date) -> None:
        self._leads_to = ("timeline", day.isoformat())
        text = tr("See who was there, what was decided and what is promised.")
        self.showMessage(tr("Today's digest is ready"), text, self.icon())

    def _show(self) -> None:
        status = self._controls.status
        if status.state != self._state:
            self._state = status.state
            self.setIcon(state_icon(status.state))
        if problem := _trouble(self._settled, status):
            self._leads_to = ("settings", "recording")
            self.showMessage(tr("Lifelog has a problem"), html.escape(problem, False), self.icon())
        if not status.starting:
            self._settled = status
        self._headline.setText(headline(status))
        lines = [f"Lifelog: {headline(status)}", *status.problems[:3]]
        self.setToolTip("\n".join(lines).replace("<", "‹"))
