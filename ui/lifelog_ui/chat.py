"""The chat: questions, and answers with their evidence."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from lifelog.errors import Cancelled
from lifelog.memory.amendments import MAX_CHARACTERS
from lifelog.memory.forgetting import Preview
from lifelog.memory.selection import Selection
from lifelog.recall.chat import Answer
from lifelog.recall.evidence import Evidence
from lifelog.service.service import Service
from lifelog_ui.dialogs import ForgetDialog
from lifelog_ui.evidence import Card, Player
from lifelog_ui.exchange import Exchange
from lifelog_ui.labels import plain
from lifelog_ui.tasks import Tasks

WELCOME = """\
Ask about anything that Lifelog saw or heard, such as “When is the plumber coming?”
Each answer shows the evidence that it stands on."""

ATTACH = "Photo…"


class ChatView(QWidget):
    def __init__(self, service: Service, tasks: Tasks) -> None:
        super().__init__()
        self._service, self._tasks, self._player = service, tasks, Player(service, tasks)
        self._conversation: str | None = None
        self._photo: Path | None = None
        self._stopping = threading.Event()
        self._welcome = plain(WELCOME, muted=True)
        self._welcome.setAlignment(Qt.AlignmentFlag.AlignCenter)
        page = QWidget()
        page.setBackgroundRole(QPalette.ColorRole.Base)
        self._exchanges = QVBoxLayout(page)
        self._exchanges.setContentsMargins(16, 16, 16, 4)
        self._exchanges.addStretch(1)
        self._exchanges.addWidget(self._welcome, 100)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(page)
        bar = scroll.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end))

        self.entry = QLineEdit(
            placeholderText="Ask, or tell me something", maxLength=MAX_CHARACTERS
        )
        self.entry.setAccessibleName("Question")
        self.send = QPushButton("Ask")
        self.stop = QPushButton("Stop")
        self.stop.hide()
        self.attach = QPushButton(ATTACH)
        self.attach.clicked.connect(self._choose_photo)
        self.stop.clicked.connect(self._stopping.set)
        self.entry.returnPressed.connect(self.send.click)
        self.send.clicked.connect(self._ask)
        footer = QHBoxLayout()
        footer.setContentsMargins(16, 10, 16, 12)
        footer.setSpacing(8)
        for widget in (self.attach, self.entry, self.send, self.stop):
            footer.addWidget(widget)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(scroll)
        layout.addLayout(footer)

    def set_photo(self, photo: Path | None) -> None:
        self._photo = photo
        self.attach.setText("Photo ✓" if photo else ATTACH)

    def _choose_photo(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Lifelog: attach a photo")
        self.set_photo(Path(name) if name else None)

    def _set_busy(self, busy: bool) -> None:
        self.send.setEnabled(not busy)
        self.send.setVisible(not busy)
        self.stop.setVisible(busy)

    def _ask(self) -> None:
        if not (question := self.entry.text().strip()):
            return
        photo, exchange = self._photo, Exchange(question)
        self.entry.clear()
        self.set_photo(None)
        self._stopping.clear()
        self._set_busy(True)
        self._welcome.hide()
        self._exchanges.addWidget(exchange)

        def follow(show: Callable[[str], None], text: str) -> None:
            if self._stopping.is_set():
                raise Cancelled("Stopped.")
            if text:
                self._tasks.post(exchange, partial(show, text))

        def work() -> tuple[Answer, list[Evidence]]:
            progress = partial(follow, lambda text: exchange.reply.setText(f"{text}…"))
            draft = partial(follow, exchange.say)
            answer = self._service.chat(question, self._conversation, progress, draft, photo)
            return answer, [self._service.evidence(record) for record in answer.citations]

        def failed(problem: str) -> None:
            exchange.say(problem)
            self.entry.setText(self.entry.text() or question)
            self._set_busy(False)

        self._tasks.run(exchange, work, lambda result: self._show(exchange, *result), failed)

    def _show(self, exchange: Exchange, answer: Answer, evidence: list[Evidence]) -> None:
        self._conversation = answer.conversation
        exchange.show_answer(answer, evidence, self._player)
        self._set_busy(False)
        for card in exchange.findChildren(Card):
            opened = partial(self._service.note_opened, answer.id, card.record.id)
            card.played.connect(partial(self._tasks.run, self, opened))
        if answer.answered:
            for text, right in (("Right", True), ("Wrong", False)):
                rate = partial(self._service.rate, answer.id, right)
                exchange.offer(text, partial(self._tasks.run, self, rate), choice=True)
        if answer.undo:
            undo = partial(self._service.undo, answer.undo)
            button = exchange.offer("Undo", lambda: self._tasks.run(self, undo, undone))
        if selection := answer.forget:
            look = partial(self._service.preview_forgetting, selection)
            confirm = partial(self._confirm, selection)
            exchange.offer("Show what would go…", lambda: self._tasks.run(self, look, confirm))

        def undone(_: str) -> None:
            exchange.say("Undone.")
            button.hide()

    def _confirm(self, selection: Selection, preview: Preview) -> None:
        def forget() -> None:
            self._service.forget(selection)
            self._tasks.post(self, self.clear)
            self._service.finish_erasure()

        dialog = ForgetDialog(self, preview)
        dialog.accepted.connect(lambda: self._tasks.run(self, forget))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def clear(self) -> None:
        """What is on the screen may quote what was forgotten."""
        self._stopping.set()
        self._set_busy(False)
        for exchange in self.findChildren(Exchange):
            exchange.deleteLater()
        self._welcome.show()
