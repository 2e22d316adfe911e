"""A small window for one question or note. What is said in it is a conversation in Chat."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor, QGuiApplication, QHideEvent, QShortcut
from PySide6.QtWidgets import QWidget

from lifelog.errors import Cancelled
from lifelog.recall.chat.chat import Answer
from lifelog.recall.views.evidence import Evidence
from lifelog_ui.chat.exchange import Exchange
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr
from lifelog_ui.kit.theme import styled
from lifelog_ui.kit.widgets import Button, Scroll, column, field, label, row

WIDTH_PX, ANSWER_PX = 620, 380


class Popup(QWidget):
    def __init__(self, context: AppContext, open_chat: Callable[[str], object]) -> None:
        super().__init__(None, Qt.WindowType.Dialog | Qt.WindowType.WindowStaysOnTopHint)
        styled(self)
        self._context, self._open_chat = context, open_chat
        self._conversation: str | None = None
        self._exchange: Exchange | None = None
        self.setWindowTitle(tr("Lifelog: quick ask"))
        self.entry = field(tr("Ask, or write a note"))
        self._keep = Button(tr("Keep as a note"), partial(self._submit, True), icon="memory")
        self._go = Button(tr("Open in Chat"), self._hand_over, "quiet", "chat")
        self._answer = Scroll()
        self._answer.setFixedHeight(ANSWER_PX)
        hint = label(tr("Enter asks. Ctrl+Enter keeps it as a note. Esc closes."), "small")
        top = row((self.entry, 1), self._keep)
        self.setLayout(column(top, self._answer, row((hint, 1), self._go), margins=14))
        self.setFixedWidth(WIDTH_PX)
        self.entry.returnPressed.connect(partial(self._submit, False))
        QShortcut("Ctrl+Return", self, partial(self._submit, True))
        QShortcut(Qt.Key.Key_Escape, self, self.close)
        context.erased.connect(self._clear)
        self._clear()

    def present(self) -> None:
        screen = QGuiApplication.screenAt(QCursor.pos()) or self.screen()
        room = screen.availableGeometry()
        self.move(room.center().x() - WIDTH_PX // 2, room.top() + room.height() // 5)
        self.show()
        self.raise_()
        self.activateWindow()
        self.entry.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        """Clear the window, so that whoever opens it next does not find the last answer."""
        self._clear()
        self.entry.setText("")
        super().hideEvent(event)

    def _clear(self) -> None:
        self._conversation = self._exchange = None
        self._answer.put(column())
        self._answer.hide()
        self._go.hide()
        self._fit()

    def _fit(self) -> None:
        if box := self.layout():
            box.activate()
            self.setFixedHeight(box.totalHeightForWidth(WIDTH_PX))

    def _submit(self, as_note: bool) -> None:
        if text := self.entry.text().strip():
            self.entry.setText("")
            self._send(text, f"Remember: {text}" if as_note else text)

    def _send(self, typed: str, message: str) -> None:
        context = self._context
        service = self._context.service
        conversation = self._conversation
        exchange = self._exchange = Exchange(context, typed)
        exchange.show_progress(tr("Thinking"))
        exchange.said.connect(lambda said: self._send(said, said))
        self._answer.put(column(exchange, 1, margins=(0, 6, 8, 0)))
        self._answer.show()
        self._fit()

        def follow(show: Callable[[str], None], so_far: str) -> None:
            # A note goes on after the window is closed. A question has nobody left to answer.
            if self._exchange is not exchange and message.endswith("?") and message == typed:
                raise Cancelled(tr("Stopped."))
            if so_far:
                context.tasks.post(exchange, partial(show, so_far))

        def work() -> tuple[Answer, list[Evidence]]:
            progress = partial(follow, exchange.show_progress)
            draft = partial(follow, exchange.show_draft)
            answer = service.chat.send(message, conversation, progress, draft)
            return answer, list(map(service.records.evidence, answer.citations))

        def done(result: tuple[Answer, list[Evidence]]) -> None:
            if self._exchange is exchange:
                self._conversation = result[0].conversation
                exchange.show_answer(*result)
                self._go.show()
                self._fit()
            context.changed.emit()

        def failed(problem: str) -> None:
            if self._exchange is exchange:
                exchange.show_end(problem, failed=True)
                self.entry.setText(self.entry.text() or typed)
            elif not message.endswith("?"):
                context.tasks.failed.emit(problem)

        context.tasks.run(self, work, done, failed)

    def _hand_over(self) -> None:
        conversation = str(self._conversation)
        self.close()
        self._open_chat(conversation)
