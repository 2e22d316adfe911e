"""The tray icon and notifications. By default they quote no memory, since desktops keep them."""

import html
from datetime import date, datetime, timedelta

from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from lifelog.service.parts.agenda import Notice
from lifelog.service.recording.holds import PROBLEMS
from lifelog.service.status import Status
from lifelog_ui.controls import Controls, headline
from lifelog_ui.i18n import tr
from lifelog_ui.kit.icons import state_icon
from lifelog_ui.kit.theme import styled
from lifelog_ui.parts.reminders import reminder_text
from lifelog_ui.remedies import for_the_window
from lifelog_ui.window import Window

AGAIN_AFTER = timedelta(minutes=10)  # A loose cable would notify every few seconds.


class Tray(QSystemTrayIcon):
    def __init__(self, controls: Controls, window: Window) -> None:
        super().__init__(controls)
        self._controls, self._window = controls, window
        self._state = ""
        self._problems = set[str]()
        self._told_at = dict[str, datetime]()
        self._leads_to = ("settings", "")
        self._menu = menu = styled(QMenu(window))
        self._headline = menu.addAction("")
        self._headline.setEnabled(False)
        menu.addAction(tr("Open Lifelog"), window.present)
        menu.addAction(tr("Ask…"), window.quick_ask)
        menu.addSeparator()
        menu.addActions([controls.start, *controls.pauses, controls.camera])
        controls.add_forgetting(menu)
        menu.addSeparator()
        menu.addActions([controls.at_login, controls.lock, controls.quit])
        self.setContextMenu(menu)
        self.activated.connect(self._activated)
        self.messageClicked.connect(self._follow)
        controls.changed.connect(self._show)
        controls.reminders_due.connect(self._remind)
        controls.imports_failed.connect(self._report_imports)
        controls.digest_due.connect(self._offer_digest)
        self._show()

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self._window.present()

    def _follow(self) -> None:
        self._window.present()
        self._window.go(*self._leads_to)

    def _remind(self, notice: Notice) -> None:
        self._leads_to = ("today", "")
        self.showMessage(tr("Reminder"), html.escape(reminder_text(notice), False), self.icon())

    def _report_imports(self) -> None:
        self._leads_to = ("today", "")
        text = tr("A file in a watched folder could not be imported. The window says which.")
        self.showMessage(tr("Lifelog has a problem"), text, self.icon())

    def _offer_digest(self, day: date) -> None:
        self._leads_to = ("timeline", day.isoformat())
        text = tr("See who was there, what was decided and what is promised.")
        self.showMessage(tr("Today's digest is ready"), text, self.icon())

    def _show(self) -> None:
        status = self._controls.status
        if status.state != self._state:
            self._state = status.state
            self.setIcon(state_icon(status.state))
        problems = list(map(for_the_window, status.problems))
        if not status.starting:
            self._notify(status, problems)
        self._headline.setText(headline(status))
        lines = [f"Lifelog: {headline(status)}", *problems[:3]]
        self.setToolTip("\n".join(lines).replace("<", "‹"))

    def _notify(self, status: Status, problems: list[str]) -> None:
        now = self._window.context.service.now()
        before = self._problems
        self._problems = set(problems)
        self._told_at = {p: at for p, at in self._told_at.items() if abs(now - at) < AGAIN_AFTER}
        new = [p for p in problems if p not in before and p not in self._told_at]
        if new and (status.state == "degraded" or any(h in PROBLEMS for h in status.paused_by)):
            self._told_at |= dict.fromkeys(new, now)
            self._leads_to = ("settings", "recording")
            self.showMessage(tr("Lifelog has a problem"), html.escape(new[0], False), self.icon())
