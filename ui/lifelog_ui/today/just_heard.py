"""A panel with the words of each utterance as it ends. It listens only while it is shown."""

import threading
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame

from lifelog.service.recording.overhearing import Utterance
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr
from lifelog_ui.kit.painting import Form, Row
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import column, label, say

WIDTH_PX = 290
MOST_LINES = 50


class JustHeard(QFrame):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._closed = threading.Event()
        self._count = 0
        self.setProperty("look", "drawer")
        self.setFixedWidth(WIDTH_PX)
        self.rows = Rows(tr("Utterances"), context.pictures, Form(title=False))
        self._state = label("", "small")
        head = column(label(tr("Just heard"), "heading"), self._state, margins=(10, 0, 6, 0))
        self.setLayout(column(head, self.rows, margins=(6, 20, 6, 6)))
        context.erased.connect(self._begin_anew)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._begin_anew()

    def hideEvent(self, event: QHideEvent) -> None:
        self._end()
        super().hideEvent(event)

    def _end(self) -> None:
        self._closed.set()
        self.rows.fill([])

    def _begin_anew(self) -> None:
        self._end()
        if not self.isVisible():
            return
        context = self._context
        closed = threading.Event()
        self._closed = closed
        say(self._state, tr("Words show here while Lifelog records. This list is not kept."))

        def listen() -> None:
            for utterance in context.service.overhearing.utterances(lambda: not closed.is_set()):
                context.tasks.post(self, partial(self._add, closed, utterance))

        context.tasks.run(self, listen, failed=partial(say, self._state))

    def _add(self, closed: threading.Event, utterance: Utterance) -> None:
        if not closed.is_set():
            self._count += 1
            when = f"{utterance.start.astimezone():%H:%M:%S}"
            new = Row(str(self._count), text=utterance.text, note=when)
            self.rows.fill([new, *self.rows.rows][:MOST_LINES])
