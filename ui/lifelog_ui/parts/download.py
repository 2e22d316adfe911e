"""The one download of the models, whichever page started it."""

import threading
import time
from functools import partial

from PySide6.QtCore import QObject, Signal

from lifelog.errors import Cancelled
from lifelog.service.service import Service
from lifelog_ui.i18n import dotted, size, tr
from lifelog_ui.tasks import Tasks

TELL_EVERY_S = 0.1


class Download(QObject):
    advanced = Signal()
    begun = Signal()
    ended = Signal()

    def __init__(self, service: Service, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._service, self._tasks = service, tasks
        self._stopping = stopping = threading.Event()
        self.running = False
        self.note = ""
        self.problem = ""
        self.share: float | None = None  # Of the present step, if its size is known.
        self.destroyed.connect(lambda: stopping.set())

    def begin(self) -> None:
        stopping = self._stopping
        told_at = 0.0

        def progress(step: str, done: int, total: int) -> None:
            nonlocal told_at
            if stopping.is_set():
                raise Cancelled(tr("Stopped. The download goes on from here next time."))
            if not total or time.monotonic() - told_at > TELL_EVERY_S:
                told_at = time.monotonic()
                self._tasks.post(self, partial(self._advance, step, done, total))

        if not self.running:
            stopping.clear()
            self.running, self.problem = True, ""
            self._advance(tr("Starting…"), 0, 0)
            self.begun.emit()
            work = partial(self._service.models.install, progress)
            self._tasks.run(self, work, lambda _: self._end(""), self._end)

    def stop(self) -> None:
        if self.running:
            self._stopping.set()
            self.note = tr("Stopping after this step…")
            self.advanced.emit()

    def _advance(self, step: str, done: int, total: int) -> None:
        amount = tr("{done} of {total}", done=size(done), total=size(total)) if total else ""
        self.note = dotted(amount, step)
        self.share = done / total if total else None
        self.advanced.emit()

    def _end(self, problem: str) -> None:
        self.running = False
        self.note = ""
        self.problem = problem
        self.advanced.emit()
        self.ended.emit()
