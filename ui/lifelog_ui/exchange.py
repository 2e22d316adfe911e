"""One message in the chat, with its answer."""

from collections.abc import Callable

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from lifelog.recall.chat import Answer
from lifelog.recall.evidence import Evidence
from lifelog_ui.evidence import Card, Player
from lifelog_ui.labels import plain


class Exchange(QWidget):
    def __init__(self, question: str) -> None:
        super().__init__()
        self.reply = plain("Thinking…", muted=True)
        self._layout, self._offers = QVBoxLayout(self), QHBoxLayout()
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
        if further := [f"{step.tool} “{step.query}”" for step in answer.steps[1:]]:
            self._layout.addWidget(plain(f"Also tried: {', '.join(further)}", muted=True))

    def offer(self, text: str, action: Callable[[], object], choice: bool = False) -> QPushButton:
        """Of the buttons that are a `choice`, the one last pressed stays down."""
        if not self._offers.count():
            self._layout.addLayout(self._offers)
            self._offers.addStretch()
        button = QPushButton(text, flat=choice)
        button.setCheckable(choice)
        button.setAutoExclusive(choice)
        button.clicked.connect(lambda: action())
        self._offers.insertWidget(self._offers.count() - 1, button)
        return button
