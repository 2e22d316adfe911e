"""The recording state and the actions on it, which the tray and the window share."""

from collections.abc import Callable
from datetime import timedelta

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QAction, QKeySequence

from lifelog.capture.camera import ask_permission
from lifelog.service.holds import Hold
from lifelog.service.service import Service, Status
from lifelog_ui.tasks import Tasks

POLL_MS = 1000
HELD = {
    Hold.QUIET_HOURS: "quiet hours",
    Hold.LOCK: "the screen is locked",
    Hold.DISK: "the disk is nearly full",
    Hold.BACKLOG: "catching up",
}


def headline(status: Status) -> str:
    if held := [HELD[hold] for hold in status.paused_by if hold in HELD]:
        return f"Paused: {', '.join(held)}"
    if status.paused_until:
        return f"Paused until {status.paused_until:%H:%M}"
    return {
        "recording": "Recording",
        "paused": "Paused",
        "degraded": "Recording, with problems" if status.devices else "Cannot record yet",
        "stopped": "Not recording",
    }[status.state]


def _can_pause(status: Status) -> bool:
    """Also during another hold, which would otherwise end in recording."""
    held = bool(status.paused_by) and Hold.OWNER not in status.paused_by
    return held or status.state in ("recording", "degraded")


class Controls(QObject):
    changed = Signal(Status)
    consent_wanted = Signal()

    def __init__(self, service: Service, tasks: Tasks) -> None:
        super().__init__()
        self._service, self._tasks = service, tasks
        self._polling = False
        self.status = Status()
        self.toggle = QAction("Start recording…", self)
        self.toggle.triggered.connect(self._toggle)
        self.pause_hour = QAction("Pause for an hour", self)
        self.pause_hour.triggered.connect(
            lambda: self._do(lambda: service.pause(timedelta(hours=1)))
        )
        self.lock = QAction("Lock", self)
        self.quit = QAction("Quit", self)
        self.quit.setShortcut(QKeySequence("Ctrl+Q"))
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)

    def begin(self) -> None:
        """Record if the owner has agreed to it, and ask if not."""
        self._timer.start()
        self._poll()
        self._record_or_ask()

    def end(self) -> None:
        self._timer.stop()

    def consent(self) -> None:
        def agree() -> None:
            self._service.give_consent()
            self._service.resume()

        self._tasks.run(self, agree, lambda _: self._record_or_ask())

    def _toggle(self) -> None:
        if _can_pause(self.status):
            self._do(self._service.pause)
        else:
            self._tasks.run(self, self._service.resume, lambda _: self._record_or_ask())

    def _record_or_ask(self) -> None:
        def go_on(consented: bool) -> None:
            if not consented:
                return self.consent_wanted.emit()
            if self._service.settings.camera != "none" and not self._service.recording.paused:
                ask_permission()
            return self._do(self._service.record)

        self._tasks.run(self, self._service.has_consent, go_on)

    def _do(self, action: Callable[[], object]) -> None:
        self._tasks.run(self, action, lambda _: self._poll())

    def _poll(self) -> None:
        if not self._polling:
            self._polling = True
            self._tasks.run(self, self._service.status, self._show, self._show_failure)

    def _show_failure(self, problem: str) -> None:
        live = self._service.recording.recorder
        self._show(Status("degraded" if live else "stopped", (problem,)))

    def _show(self, status: Status) -> None:
        self._polling, self.status = False, status
        live = _can_pause(status)
        idle = "Resume" if status.state == "paused" else "Start recording…"
        self.toggle.setText("Pause" if live else idle)
        self.pause_hour.setVisible(live)
        self.changed.emit(status)
