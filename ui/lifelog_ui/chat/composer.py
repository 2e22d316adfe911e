"""Where a message is typed or spoken."""

import threading
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame

from lifelog.text.format import shortened
from lifelog.vault.facts.owner_edits import MAX_CHARACTERS
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr
from lifelog_ui.kit.dialogs import choose_files
from lifelog_ui.kit.widgets import Button, field, row
from lifelog_ui.parts.preview import level_bar


class Composer(QFrame):
    sent = Signal(str, object, bool)  # The text, a photo, and whether it may only ask.
    stopped = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.setProperty("look", "composer")
        self.photo: Path | None = None
        self.busy = False
        self._listening: threading.Event | None = None
        self.entry = field(tr("Ask, or tell me something"))
        self.entry.setMaxLength(MAX_CHARACTERS)
        self.entry.setAcceptDrops(False)  # A photo is for the view around it.
        self.entry.returnPressed.connect(self.submit)
        attach = Button(tr("Attach a photo"), self._choose_photo, "quiet", "photo", bare=True)
        self._attached = Button("", partial(self.attach, None), icon="close")
        self._voice = Button(tr("Ask by voice"), self._listen, "quiet", "microphone", bare=True)
        self._level = level_bar()
        self._level.setFixedWidth(80)
        self._send = Button(tr("Send"), self.submit, "primary", "send", bare=True)
        self._stop = Button(tr("Stop"), self.stopped.emit, "primary", "stop", bare=True)
        self.setLayout(
            row(
                *(attach, self._attached, (self.entry, 1), self._level, self._voice),
                *(self._send, self._stop),
                gap=4,
                margins=8,
            )
        )
        for widget in (self._attached, self._level, self._stop):
            widget.hide()

    def attach(self, photo: Path | None) -> None:
        self.photo = photo
        self._attached.show_as(shortened(photo.name, 24) if photo else "", "close")
        self._attached.setVisible(bool(photo))
        self.entry.setFocus()

    def set_busy(self, busy: bool) -> None:
        self.busy = busy
        self._send.setHidden(busy)
        self._stop.setVisible(busy)

    def submit(self, only_asks: bool = False) -> None:
        if (text := self.entry.text().strip()) and not self.busy:
            photo = self.photo
            self.entry.setText("")  # `clear` could be undone, and bring back forgotten words.
            self.attach(None)
            self.sent.emit(text, photo, only_asks)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._listening:
            self._listening.set()
        super().hideEvent(event)

    def _choose_photo(self) -> None:
        choose_files(self, tr("Attach a photo"), lambda files: self.attach(files[0]))

    def _listen(self) -> None:
        if self._listening:
            return self._listening.set()
        stop = self._listening = threading.Event()
        tasks = self._context.tasks

        def go_on(level: float) -> bool:
            tasks.post(self, partial(self._level.setValue, round(100 * level)))
            return not stop.is_set()

        def failed(problem: str) -> None:
            self._heard("")
            tasks.failed.emit(problem)

        self._level.show()
        self._voice.show_as(tr("Stop listening"), "stop")
        self.entry.setPlaceholderText(tr("Listening…"))
        return tasks.run(
            self, partial(self._context.service.devices.dictate, go_on), self._heard, failed
        )

    def _heard(self, text: str) -> None:
        """Take dictated words. Anyone may have spoken, so only a question is sent unread."""
        self._listening, typed = None, self.entry.text().strip()
        self._level.hide()
        self._voice.show_as(tr("Ask by voice"), "microphone")
        self.entry.setPlaceholderText(self.entry.accessibleName())
        self.entry.setText(f"{typed} {text}".strip())
        self.entry.setFocus()
        if text.endswith(("?", "？")) and not typed:
            self.submit(only_asks=True)
