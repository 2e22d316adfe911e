"""One message in the chat, with its answer."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QWidget

from lifelog.domain.record import Kind, Step
from lifelog.recall.chat.chat import Answer
from lifelog.recall.views.evidence import Evidence
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import dotted, tr, trn
from lifelog_ui.kit.pictures import Picture
from lifelog_ui.kit.widgets import Button, add, clear, column, label, panel, row, say
from lifelog_ui.parts.cards import Card
from lifelog_ui.parts.forgetting import ForgetDialog

BUBBLE_PX = 420
WRAP = Qt.TextFlag.TextWordWrap


def _step_line(step: Step) -> str:
    did = {
        "search": tr("Searched for"),
        "open": tr("Read around"),
        "timeline": tr("Went through"),
        "profile": tr("Read the profile of"),
        "look": tr("Looked at"),
        "count": tr("Counted"),
    }.get(step.tool, step.tool)
    return dotted(f"{did} “{step.query}”", trn("{n} record", "{n} records", len(step.found)))


class Exchange(QWidget):
    said = Signal(str)  # A message that one of its buttons sends.

    def __init__(
        self, context: AppContext, question: str, photo: str = "", picture: str | None = None
    ) -> None:
        """`photo` is the name of a file that goes with it, and `picture` the id of a stored one."""
        super().__init__()
        self._context = context
        self.answer: Answer | None = None
        self.evidence: Sequence[Evidence] = ()
        self._built = False
        asked = label(question)
        widest = asked.fontMetrics().boundingRect(0, 0, BUBBLE_PX, 10**6, WRAP, question).width()
        bubble = column(
            asked, label(photo, "small") if photo else None, gap=2, margins=(14, 9, 14, 9)
        )
        box = panel(bubble, "bubble")
        box.setFixedWidth(min(BUBBLE_PX, max(widest + 4, 150 if photo else 0)) + 28)
        shown = picture and Picture(context.pictures, QSize(104, 62), tr("Your photo"), picture)
        self._fold = Button("", self._unfold, "quiet", "next")
        self.steps, self.doing = label("", "small"), label("", "muted")
        self.steps.setContentsMargins(30, 0, 0, 4)
        self.reply, self.problem = label("", "answer"), label("", "error")
        self._cards, self._below = column(), column()
        self.setLayout(
            column(
                *(row(1, shown or None, box), row(self._fold, 1), self.steps, self.doing),
                *(self.reply, self.problem, self._cards, self._below),
                margins=(0, 0, 0, 18),
            )
        )
        for widget in (self._fold, self.steps, self.doing, self.reply, self.problem):
            widget.hide()

    def show_progress(self, doing: str) -> None:
        say(self.doing, f"{doing}…")

    def show_found(self, evidence: Sequence[Evidence]) -> None:
        """Show what the search found, while the answer is being written."""
        if not self.answer:
            clear(self._cards)
            add(self._cards, *(Card(self._context, one) for one in evidence))

    def show_draft(self, text: str) -> None:
        say(self.reply, text)

    def show_end(self, note: str, failed: bool) -> None:
        """Say why there is no answer. A draft that was never checked to its end does not stay."""
        clear(self._cards)
        self.reply.hide()
        self.doing.hide()
        say(self.problem if failed else self.doing, note)

    def show_answer(self, answer: Answer, evidence: Sequence[Evidence]) -> None:
        self.answer, self.evidence = answer, evidence
        clear(self._cards)
        say(self.doing, tr("Quoted word for word. No model wrote this.") if answer.quoted else "")
        say(self.reply, answer.answer)
        self.steps.setText("\n".join(map(_step_line, answer.steps)))
        self._label_fold()
        self._fold.setVisible(bool(answer.steps))
        self._context.tasks.later(self, partial(self._add_cards, answer))

    def renew(self, evidence: Sequence[Evidence]) -> None:
        """Show the cards' records as they are now. The answer stays as it was given."""
        if self.answer and list(evidence) != list(self.evidence):
            self.evidence = evidence
            clear(self._cards)
            for one in evidence if self._built else ():
                self._add_card(self.answer, one)

    def _add_cards(self, answer: Answer) -> None:
        if self._cards.count() < len(self.evidence):
            self._add_card(answer, self.evidence[self._cards.count()])
            self._context.tasks.later(self, partial(self._add_cards, answer))
        else:
            self._built = True
            self._offer(answer)

    def _add_card(self, answer: Answer, evidence: Evidence) -> None:
        context = self._context
        add(self._cards, card := Card(context, evidence, answer.answer, len(self.evidence) > 1))
        if card.record.kind is not Kind.GAP:
            opened = partial(context.service.learning.note_opened, answer.id, card.record.id)
            card.used.connect(partial(context.tasks.run, self, opened))

    def _offer(self, answer: Answer) -> None:
        context = self._context
        add(self._below, offers := row())
        if answer.answered:
            self._marks = {
                right: Button(text, partial(self._rate, answer, right), icon=symbol)
                for right, text, symbol in (
                    (True, tr("Right"), "check"),
                    (False, tr("Wrong"), "close"),
                )
            }
            for mark in self._marks.values():
                mark.setCheckable(True)
            add(offers, *self._marks.values())
        if answer.offer:
            keep = partial(self.said.emit, f"Remember: {answer.offer}")
            add(offers, Button(tr("Remember it"), keep, icon="memory"))
        if answer.undo:
            add(offers, Button(tr("Undo"), partial(self._undo, answer.undo), icon="undo"))
        if answer.changes:
            show = partial(context.record_wanted.emit, answer.changes[0].fact)
            add(offers, Button(tr("Show in Memory"), show, icon="memory"))
        if answer.forget:
            look = partial(ForgetDialog, context, self, answer.forget, tr("Forget this?"))
            add(offers, Button(tr("Show what would go…"), look, "danger", "forget"))
        add(offers, 1)

    def _label_fold(self) -> None:
        count = len(self.answer.steps) if self.answer else 0
        symbol = "next" if self.steps.isHidden() else "down"
        self._fold.show_as(trn("{n} search step", "{n} search steps", count), symbol)

    def _unfold(self) -> None:
        self.steps.setVisible(self.steps.isHidden())
        self._label_fold()

    def _rate(self, answer: Answer, right: bool) -> None:
        again = not self._marks[right].isChecked()
        for value, mark in self._marks.items():
            mark.setChecked(value is right)
        if not again:
            self._context.tasks.run(
                self, partial(self._context.service.learning.rate, answer.id, right)
            )

    def _undo(self, edit: str) -> None:
        def undone(_: str) -> None:
            self.renew(())
            clear(self._below)
            self.show_end(tr("Undone."), failed=False)
            self._context.changed.emit()

        self._context.tasks.run(self, partial(self._context.service.edits.undo, edit), undone)
