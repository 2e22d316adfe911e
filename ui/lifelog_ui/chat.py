"""The chat: questions, and answers with their evidence."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from lifelog.memory.amendments import MAX_CHARACTERS
from lifelog.recall.chat import Answer
from lifelog.recall.evidence import Evidence
from lifelog.service.service import Service
from lifelog_ui.evidence import Card, Player
from lifelog_ui.labels import plain
from lifelog_ui.tasks import Tasks

WELCOME = """\
Ask about anything that Lifelog saw or heard, such as “When is the plumber coming?”
Each answer shows the evidence that it stands on."""


class Exchange(QWidget):
    """One question, and its answer once there is one."""

    def __init__(self, question: str) -> None:
        super().__init__()
        self.reply = plain("Thinking…", muted=True)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 14)
        self._layout.setSpacing(8)
        self._layout.addWidget(plain(question, bold=True))
        self._layout.addWidget(self.reply)

    def say(self, text: str) -> None:
        self.reply.setForegroundRole(QPalette.ColorRole.Text)
        self.reply.setText(text)

    def show_answer(self, answer: Answer, evidence: list[Evidence], player: Player) -> None:
        self.say(answer.answer)
        for cited in evidence:
            self._layout.addWidget(Card(cited, player))
        if further := [f"“{step.query}”" for step in answer.steps[1:]]:
            self._layout.addWidget(plain(f"Also searched for {', '.join(further)}", muted=True))


class ChatView(QWidget):
    def __init__(self, service: Service, tasks: Tasks) -> None:
        super().__init__()
        self._service, self._tasks, self._player = service, tasks, Player(service, tasks)
        self._conversation: str | None = None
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

        self.entry = QLineEdit(placeholderText="Ask your memory", maxLength=MAX_CHARACTERS)
        self.entry.setAccessibleName("Question")
        self.send = QPushButton("Ask")
        self.entry.returnPressed.connect(self.send.click)
        self.send.clicked.connect(self._ask)
        footer = QHBoxLayout()
        footer.setContentsMargins(16, 10, 16, 12)
        footer.setSpacing(8)
        footer.addWidget(self.entry)
        footer.addWidget(self.send)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(scroll)
        layout.addLayout(footer)

    def _ask(self) -> None:
        if not (question := self.entry.text().strip()):
            return
        self.entry.clear()
        self.send.setEnabled(False)
        self._welcome.hide()
        exchange = Exchange(question)
        self._exchanges.addWidget(exchange)

        def progress(text: str) -> None:
            self._tasks.post(exchange, lambda: exchange.reply.setText(f"{text}…"))

        def work() -> tuple[Answer, list[Evidence]]:
            answer = self._service.ask(question, self._conversation, progress)
            return answer, [self._service.evidence(record) for record in answer.citations]

        def done(result: tuple[Answer, list[Evidence]]) -> None:
            self._conversation = result[0].conversation
            exchange.show_answer(*result, self._player)
            self.send.setEnabled(True)

        def failed(problem: str) -> None:
            exchange.say(problem)
            self.entry.setText(self.entry.text() or question)
            self.send.setEnabled(True)

        self._tasks.run(exchange, work, done, failed)
