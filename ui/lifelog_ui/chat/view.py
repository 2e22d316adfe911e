"""The conversations on the left, and the present one on the right."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QShortcut
from shiboken6 import isValid

from lifelog.domain.record import Filter, Kind, Record
from lifelog.errors import Cancelled
from lifelog.recall.chat.chat import Answer
from lifelog.recall.views.evidence import Evidence
from lifelog.sample import QUESTIONS
from lifelog.service.parts.chat import Exchanged
from lifelog.vault.forget.select import Selection
from lifelog_ui.chat.composer import Composer
from lifelog_ui.chat.exchange import Exchange
from lifelog_ui.chat.quoting_note import QuotingNote
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import moment, tr
from lifelog_ui.kit.dropping import dropped_files
from lifelog_ui.kit.painting import Form, Row
from lifelog_ui.kit.pane import Pane
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import (
    Button,
    Scroll,
    announce,
    clear,
    column,
    label,
    panel,
    readable,
    row,
)
from lifelog_ui.parts.forgetting import ForgetDialog

CHATS, EXCHANGES = 50, 6  # At first, and each time that more are wanted.
Shown = list[tuple[Exchanged, list[Evidence]]]


class ChatView(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.conversation: str | None = None
        self._chats_wanted, self._exchanges_wanted = CHATS, EXCHANGES
        self._stopping = threading.Event()
        self._unshown = Shown()
        self._following, self._asked = True, ""
        self.chats = Rows(
            tr("Earlier conversations"), context.pictures, Form(1, title=False, note=True)
        )
        self._none = label(tr("Your conversations will be listed here."), "small")
        self._none.setContentsMargins(10, 0, 10, 0)
        new = Button(tr("New conversation"), partial(self.go, "new"), icon="add")
        self._forget = Button(
            tr("Forget conversation…"), self._forget_conversation, "quiet", "forget"
        )
        side = panel(
            column(new, self._none, self.chats, self._forget, gap=10, margins=(10, 14, 6, 6)),
            "column",
        )
        side.setFixedWidth(216)
        self._earlier = Button(tr("Show earlier messages"), self._show_earlier, "quiet")
        self._exchanges = column(gap=4)
        page = column(row(1, self._earlier, 1), self._exchanges, 1, margins=(24, 18, 24, 0))
        self._scroll = Scroll(readable(page, centred=True))
        self.pane = Pane(self._scroll)
        self.composer = Composer(context)
        self.note = QuotingNote(context)
        foot = readable(column(self.note, self.composer, margins=(24, 6, 24, 16)), centred=True)
        self.setLayout(row(side, (column((self.pane, 1), foot, gap=0), 1), gap=0))
        self._list = self.loader(context.tasks.failed.emit)
        self._talk = self.loader(lambda why: self.pane.failed(why, self._load))
        self._cards = self.loader(context.tasks.failed.emit)
        self._starters = self.loader(context.tasks.failed.emit)
        self._offered = list[str]()
        self.setAcceptDrops(True)
        self._connect()
        self._open(None)

    def _connect(self) -> None:
        bar = self._scroll.verticalScrollBar()
        bar.rangeChanged.connect(self._keep_to_the_end, Qt.ConnectionType.QueuedConnection)
        bar.actionTriggered.connect(self._let_go)
        self.composer.sent.connect(self._send)
        self.composer.stopped.connect(self._stop)
        self.chats.chosen.connect(self._open)
        self.chats.ran_out.connect(self._list_more)
        within = Qt.ShortcutContext.WidgetWithChildrenShortcut
        QShortcut(Qt.Key.Key_Escape, self, self._stop, context=within)

    def go(self, place: str) -> None:
        if place:
            self._open(None if place == "new" else place)
        self.composer.entry.setFocus()

    def refresh(self) -> None:
        count = self._chats_wanted
        today = self.context.today

        def rows() -> list[Row]:
            return [_chat_row(first, today) for first in self.service.chat.conversations(count)]

        self._list.load(rows, self._show_chats)
        self._renew_cards()
        self._find_starters()

    def wipe(self) -> None:
        if self.composer.busy and not self.composer.entry.text():
            self.composer.entry.setText(self._asked)
        self.chats.fill([])
        self._open(self.conversation)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(len(dropped_files(event)) == 1)

    def dropEvent(self, event: QDropEvent) -> None:
        self.composer.attach(next(iter(dropped_files(event)), None))

    def _renew_cards(self) -> None:
        service = self.service
        shown = [(one, one.evidence) for one in self._scroll.findChildren(Exchange) if one.evidence]

        def current(cards: Sequence[Evidence]) -> list[Evidence]:
            stored = {r.id: r for r in service.records.get([card.record.id for card in cards])}
            return [
                card
                if card.record.kind is Kind.GAP
                else service.records.evidence(replace(stored[card.record.id], box=card.record.box))
                for card in cards
                if card.record.kind is Kind.GAP or card.record.id in stored
            ]

        def show(found: list[list[Evidence]]) -> None:
            for (exchange, was), cards in zip(shown, found, strict=True):
                if isValid(exchange) and exchange.evidence is was:
                    exchange.renew(cards)

        if shown:
            self._cards.load(lambda: [current(cards) for _, cards in shown], show)

    def _show_chats(self, rows: list[Row]) -> None:
        self.chats.fill(rows)
        self._none.setHidden(bool(rows))
        self._forget.setVisible(bool(self.conversation))
        if self.chats.key != self.conversation:
            self.chats.choose(self.conversation)

    def _forget_conversation(self) -> None:
        def confirm(messages: list[Record]) -> None:
            selection = Selection(ids=tuple(message.id for message in messages))
            ForgetDialog(self.context, self, selection, tr("Forget this conversation?"))

        where = Filter((Kind.MESSAGE,), conversation=self.conversation)
        self.context.tasks.run(self, partial(self.service.records.find, where), confirm)

    def _list_more(self) -> None:
        if len(self.chats.rows) == self._chats_wanted:
            self._chats_wanted += CHATS
            self.refresh()

    def _open(self, conversation: str | None) -> None:
        self._stop()
        self.composer.set_busy(False)
        self.conversation = conversation
        self._exchanges_wanted = EXCHANGES
        self._unshown = []
        self._following = True
        self._talk.cancel()
        clear(self._exchanges)
        self._earlier.hide()
        self.chats.choose(conversation)
        self._forget.setVisible(bool(conversation))
        if conversation:
            self.pane.loading()
            self._load()
        else:
            self._welcome()

    def _welcome(self) -> None:
        self._offer(QUESTIONS if self.context.sample else ())
        self._find_starters()

    def _find_starters(self) -> None:
        def found(examples: list[str]) -> None:
            if not self.conversation and not self._exchanges.count() and examples != self._offered:
                self._offer(examples)

        if not self.context.sample and not self._exchanges.count():
            self._starters.load(self.service.chat.starters, found)

    def _offer(self, examples: Sequence[str]) -> None:
        self._offered = list(examples)
        offers = [(text, partial(self._send, text, None, True)) for text in examples]
        hint = tr("Each answer shows its evidence. You can also tell me something to remember.")
        self.pane.empty("chat", tr("Ask about anything I saw or heard"), hint, *offers)

    def _load(self) -> None:
        service = self.service
        conversation = str(self.conversation)
        count = self._exchanges_wanted
        shown = self._exchanges.count() + len(self._unshown)

        def work() -> tuple[Shown, bool]:
            found = service.chat.conversation(conversation, count + 1)
            new = found[-count:][: max(0, min(count, len(found)) - shown)]
            cited = [
                (one, list(map(service.records.evidence, one.answer.citations))) for one in new
            ]
            return cited, len(found) > count

        self._talk.load(work, self._show_conversation)

    def _show_earlier(self) -> None:
        self._following = False
        self._exchanges_wanted = self._exchanges.count() + EXCHANGES
        self._load()

    def _show_conversation(self, found: tuple[Shown, bool]) -> None:
        self._unshown = found[0] + self._unshown
        if not self._unshown and not self._exchanges.count():
            return self._open(None)
        self._earlier.setVisible(found[1])
        self.pane.ready()
        return self._build_one()

    def _build_one(self) -> None:
        """Build one exchange, the latest first, in each turn of the event loop."""
        if not self._unshown:
            return
        one, evidence = self._unshown.pop()
        question = one.question
        exchange = Exchange(
            self.context, question.text, "", question.id if question.media else None
        )
        exchange.show_answer(one.answer, evidence)
        self._exchanges.insertWidget(0, exchange)
        self.context.tasks.later(self, self._build_one)

    def _keep_to_the_end(self, _: int, end: int) -> None:
        """Scroll to the end, but not so far that the latest answer leaves at the top."""
        last = self._exchanges.itemAt(self._exchanges.count() - 1)
        if self._following and last:
            self._scroll.verticalScrollBar().setValue(min(end, last.geometry().top() - 8))

    def _let_go(self) -> None:
        bar = self._scroll.verticalScrollBar()
        self._following = bar.sliderPosition() >= bar.maximum()

    def _stop(self) -> None:
        self._stopping.set()

    def _send(self, text: str, photo: Path | None, only_asks: bool) -> None:
        context = self.context
        service = self.service
        conversation = self.conversation
        exchange = Exchange(context, text, photo.name if photo else "")
        stopping = self._stopping = threading.Event()
        exchange.show_progress(tr("Thinking"))
        exchange.said.connect(lambda message: self._send(message, None, only_asks=False))
        self._exchanges.addWidget(exchange)
        self._following = True
        self._asked = text
        self.pane.ready()
        self.composer.set_busy(True)
        self.composer.entry.setFocus()

        def follow(show: Callable[[str], None], so_far: str) -> None:
            if stopping.is_set():
                raise Cancelled(tr("Stopped."))
            if so_far:
                context.tasks.post(exchange, partial(show, so_far))

        def found(ids: str) -> None:
            cards = list(map(service.records.evidence, service.records.get(ids.split())))
            context.tasks.post(exchange, partial(exchange.show_found, cards))

        def work() -> tuple[Answer, list[Evidence]]:
            progress, draft = (
                partial(follow, f) for f in (exchange.show_progress, exchange.show_draft)
            )
            reply = service.chat.ask if only_asks else service.chat.send
            answer = reply(text, conversation, progress, draft, photo, found)
            return answer, list(map(service.records.evidence, answer.citations))

        def done(result: tuple[Answer, list[Evidence]]) -> None:
            if self._exchanges.indexOf(exchange) >= 0:
                self.conversation = result[0].conversation
                exchange.show_answer(*result)
                announce(exchange, result[0].answer)
                self.composer.set_busy(False)
            context.changed.emit()

        def failed(problem: str) -> None:
            if self._exchanges.indexOf(exchange) >= 0:
                exchange.show_end(problem, failed=not stopping.is_set())
                self.composer.set_busy(False)
                if not self.composer.entry.text():
                    self.composer.entry.setText(text)
                    self.composer.attach(photo)

        context.tasks.run(exchange, work, done, failed)


def _chat_row(first: Record, today: date) -> Row:
    return Row(str(first.conversation), text=first.text, note=moment(first.start, today))
