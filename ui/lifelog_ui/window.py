"""The window: the recording state above, and the chat below."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from lifelog.service.service import Service, Status
from lifelog_ui.chat import ChatView
from lifelog_ui.controls import Controls, headline
from lifelog_ui.dialogs import ConsentDialog, tell
from lifelog_ui.icons import state_icon
from lifelog_ui.labels import plain
from lifelog_ui.tasks import Tasks


class Window(QWidget):
    closed = Signal()

    def __init__(self, service: Service, controls: Controls, tasks: Tasks) -> None:
        super().__init__()
        self._controls, self._service, self._erasures = controls, service, service.erasures
        self.setWindowTitle("Lifelog")
        self.resize(720, 680)
        self.addAction(controls.quit)
        self.icon, self.state, self.backlog = QLabel(), plain(bold=True), plain(muted=True)
        self.state.setWordWrap(False)
        self.problems = plain()
        self.problems.setContentsMargins(16, 0, 16, 10)
        self.toggle, leave = QPushButton(), QPushButton(controls.quit.text())
        self.lock = QPushButton(controls.lock.text())
        self.lock.clicked.connect(controls.lock.trigger)
        self.toggle.clicked.connect(controls.toggle.trigger)
        leave.clicked.connect(controls.quit.trigger)
        self.chat = ChatView(service, tasks)
        self.consent = ConsentDialog(self)
        self.consent.accepted.connect(controls.consent)

        header = QHBoxLayout()
        header.setContentsMargins(16, 10, 16, 10)
        header.setSpacing(8)
        for widget in (self.icon, self.state, self.backlog, self.toggle, self.lock, leave):
            header.addWidget(widget, int(widget is self.backlog))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(header)
        layout.addWidget(self.problems)
        layout.addWidget(QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken))
        layout.addWidget(self.chat, 1)

        controls.changed.connect(self._show)
        controls.consent_wanted.connect(self._ask_consent)
        tasks.failed.connect(self._tell)
        self._show(controls.status)

    def present(self) -> None:
        self.showNormal()
        self.raise_()
        self.activateWindow()
        self.chat.entry.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
        super().closeEvent(event)

    def _ask_consent(self) -> None:
        self.present()
        self.consent.open()

    def _tell(self, problem: str) -> None:
        self.present()
        tell(problem, self).open()

    def _show(self, status: Status) -> None:
        if self._erasures != self._service.erasures:  # Also by a command, or by retention.
            self._erasures = self._service.erasures
            self.chat.clear()
        if headline(status) != self.state.text():
            icon = state_icon(status.state)
            self.setWindowIcon(icon)
            self.icon.setPixmap(icon.pixmap(18))
            self.state.setText(headline(status))
        why = f" ({status.deferred})" if status.deferred else ""
        self.backlog.setText(f"Clips waiting: {status.backlog}{why}" if status.backlog else "")
        self.problems.setText("\n".join(status.problems))
        self.problems.setVisible(bool(status.problems))
        self.toggle.setText(self._controls.toggle.text())
