"""Keeps the vault and the models off the UI thread."""

import threading
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from lifelog.errors import explain
from lifelog.logs import log_failure

Result = TypeVar("Result")


class Tasks(QObject):
    failed = Signal(str)
    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, call: Callable[[], object]) -> None:
        call()

    def post(self, receiver: QObject, call: Callable[[], object]) -> None:
        """From any thread: make the call on the UI thread, unless the receiver is gone by then."""
        if isValid(self):
            self._posted.emit(lambda: isValid(receiver) and call())

    def run(
        self,
        receiver: QObject,
        work: Callable[[], Result],
        done: Callable[[Result], object] = lambda _: None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        def attempt() -> None:
            try:
                self.post(receiver, partial(done, work()))
            except Exception as error:
                log_failure("a task of the window", error)
                self.post(receiver, partial(failed or self.failed.emit, explain(error)))

        threading.Thread(target=attempt, daemon=True).start()
