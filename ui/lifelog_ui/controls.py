"""The recording state and the actions on it, which the tray and the window share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from lifelog import autostart
from lifelog.domain.problems import Problem
from lifelog.service.parts.agenda import Notice
from lifelog.service.recording.holds import Hold
from lifelog.service.status import Status, Workload
from lifelog.settings.schema import Settings
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import hour, tr
from lifelog_ui.quick.shortcut import GlobalShortcut, system_grab
from lifelog_ui.remedies import for_the_window

POLL_MS = 1000
FORGETTABLE_MINUTES = (5, 15, 60)


@dataclass(frozen=True)
class _Pulse:
    """What has to wait for the vault."""

    work: Workload
    stamp: object = None
    digest: date | None = None
    reminders: Notice | None = None
    failed_imports: Sequence[Problem] = ()


def headline(status: Status) -> str:
    reasons = {
        Hold.QUIET_HOURS: tr("quiet hours"),
        Hold.LOCK: tr("the screen is locked"),
        Hold.DISK: tr("the disk is nearly full"),
        Hold.BACKLOG: tr("catching up"),
        Hold.CAMERA: tr("the camera is off"),
    }
    if held := [reasons[hold] for hold in status.paused_by if hold in reasons]:
        return tr("Paused: {reasons}", reasons=", ".join(held))
    if status.starting:
        return tr("Starting…")
    if status.paused_until:
        return tr("Paused until {hour}", hour=hour(status.paused_until))
    return {
        "recording": tr("Recording"),
        "paused": tr("Paused"),
        "degraded": tr("Recording, with problems") if status.devices else tr("Cannot record yet"),
        "stopped": tr("Not recording"),
    }[status.state]


def can_pause(status: Status) -> bool:
    """True while recording, and during another hold, which would end in recording."""
    held = bool(status.paused_by) and Hold.OWNER not in status.paused_by
    return held or status.state in ("recording", "degraded")


class Controls(QObject):
    changed = Signal()
    consent_wanted = Signal()
    forgetting_wanted = Signal(int)  # The last so many minutes.
    digest_due = Signal(object)
    reminders_due = Signal(object)
    imports_failed = Signal(str)  # In a watched folder.

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._context = context
        self._service = context.service
        self._tasks = context.tasks
        self._glancing = self._polling = False
        self._live, self._work = Status(), Workload()
        self._broken = False  # The vault does not answer.
        self._stamp: object = None
        self._settings: Settings = context.service.settings
        self.sample_wanted = context.sample_wanted
        self.status = Status()
        self.lacks_models = False
        self.watched = False  # Whether a window is there to show changes of the memory.
        self.start = self._action(tr("Start recording…"), self._start)
        self.pauses = [
            self._action(text, partial(self._do, partial(self._service.devices.pause, span)))
            for text, span in (
                (tr("Pause for 15 minutes"), timedelta(minutes=15)),
                (tr("Pause for an hour"), timedelta(hours=1)),
                (tr("Pause until I resume"), None),
            )
        ]
        self.camera = self._action(tr("Turn the camera off"), self._switch_camera)
        self.at_login = self._action(tr("Start at login"), self._switch_autostart)
        self.at_login.setCheckable(True)
        self.lock, self.quit = QAction(tr("Lock"), self), QAction(tr("Quit"), self)
        self.lock.setShortcut(QKeySequence("Ctrl+L"))
        self.quit.setShortcut(QKeySequence("Ctrl+Q"))
        self.lock.setAutoRepeat(False)
        self.shortcut = GlobalShortcut(context, system_grab())
        self.shortcut.pressed.connect(context.popup_wanted)
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self.poll)
        context.configured.connect(self.poll)
        self._show_status()

    def add_forgetting(self, menu: QMenu) -> None:
        inner = menu.addMenu(tr("Forget the last"))
        for minutes in FORGETTABLE_MINUTES:
            ask = partial(self.forgetting_wanted.emit, minutes)
            inner.addAction(self._action(tr("{n} minutes…", n=minutes), ask))

    def begin(self) -> None:
        """Record, if the owner has agreed to it."""
        self._timer.start()
        self.poll()
        self._tasks.run(self, autostart.is_on, self.at_login.setChecked)
        self._tasks.run(
            self, self._service.setup.has_consent, lambda yes: self._record() if yes else None
        )

    def end(self) -> None:
        self._timer.stop()
        self.shortcut.close()

    def consent(self) -> None:
        def agree() -> None:
            self._service.setup.give_consent()
            self._service.devices.resume()

        self._tasks.run(self, agree, lambda _: self._record())

    def poll(self) -> None:
        service, watched = self._service, self.watched

        def glance() -> tuple[Status, bool]:
            return service.status.live(), bool(service.models.missing())

        def take() -> _Pulse:
            stamp = service.records.stamp() if watched else None
            work, digest = service.status.workload(), service.timeline.digest_due()
            due, failed = service.agenda.take_due(), service.watcher.take_reports()
            return _Pulse(work, stamp, digest, due, failed)

        self._context.notice_erasure()
        # Apart, so that the icon never waits for the vault.
        if not self._glancing:
            self._glancing = True
            self._tasks.run(self, glance, lambda seen: self._show_live(*seen), self._show_blind)
        if not self._polling:
            self._polling = True
            self._tasks.run(self, take, self._show, self._show_failure)

    def _action(self, text: str, act: Callable[[], object]) -> QAction:
        action = QAction(text, self)
        action.triggered.connect(lambda: act())
        return action

    def _start(self) -> None:
        def go_on(consented: bool) -> None:
            if consented:
                self._tasks.run(self, self._service.devices.resume, lambda _: self._record())
            else:
                self.consent_wanted.emit()

        self._tasks.run(self, self._service.setup.has_consent, go_on)

    def _record(self) -> None:
        self._do(self._service.devices.record)

    def _switch_camera(self) -> None:
        self._do(partial(self._service.devices.switch_camera, self.status.camera_off))

    def _switch_autostart(self) -> None:
        on = self.at_login.isChecked()

        def refused(problem: str) -> None:
            self.at_login.setChecked(not on)
            self._tasks.failed.emit(problem)

        self._tasks.run(self, partial(autostart.switch, on), failed=refused)

    def _do(self, action: Callable[[], object]) -> None:
        self._tasks.run(self, action, lambda _: self.poll())

    def _show_blind(self, problem: str) -> None:
        live = self._service.recording.recorder
        self._show_live(
            Status("degraded" if live else "stopped", (Problem(problem),)), lacks_models=False
        )

    def _show_live(self, live: Status, lacks_models: bool) -> None:
        configured = self._settings is not self._service.settings  # Perhaps by a command.
        anyway = configured or lacks_models != self.lacks_models
        self._glancing = False
        self._settings = self._service.settings
        self._live, self.lacks_models = live, lacks_models
        self._combine(anyway)
        if configured:
            self._context.configured.emit()

    def _show_failure(self, problem: str) -> None:
        self._show(_Pulse(Workload((Problem(problem),))), broken=True)

    def _show(self, pulse: _Pulse, broken: bool = False) -> None:
        self._polling = False
        self._work = pulse.work
        self._broken = broken
        self._combine()
        if pulse.stamp is not None and pulse.stamp != self._stamp:
            self._stamp = pulse.stamp
            self._context.changed.emit()
        if pulse.digest:
            self.digest_due.emit(pulse.digest)
        if pulse.reminders:
            self.reminders_due.emit(pulse.reminders)
        if pulse.failed_imports:
            self.imports_failed.emit(" ".join(map(for_the_window, pulse.failed_imports)))

    def _combine(self, anyway: bool = False) -> None:
        status = self._live.with_workload(self._work)
        if self._broken and status.state == "recording":
            status = replace(status, state="degraded")
        if anyway or status != self.status:
            self.status = status
            self._show_status()

    def _show_status(self) -> None:
        status = self.status
        live = can_pause(self.status)
        self.start.setText(tr("Resume") if status.state == "paused" else tr("Start recording…"))
        self.start.setVisible(not live)
        for pause in self.pauses:
            pause.setVisible(live)
        self.camera.setText(
            tr("Turn the camera on") if status.camera_off else tr("Turn the camera off")
        )
        self.camera.setVisible(self._service.settings.camera.lower() != "none")
        self.changed.emit()
