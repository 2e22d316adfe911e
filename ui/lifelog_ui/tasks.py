"""Keeps the vault and the models off the UI thread."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from lifelog.errors import Cancelled, problem_of
from lifelog.logs import log_failure
from lifelog_ui.remedies import for_the_window

Result = TypeVar("Result")


class Tasks(QObject):
    failed = Signal(str)
    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.running = 0
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, call: Callable[[], object]) -> None:
        call()

    def post(self, receiver: QObject, call: Callable[[], object]) -> None:
        """Make a call on the UI thread from any thread, unless the receiver is gone by then."""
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
                if not isinstance(error, Cancelled):
                    log_failure("a task of the window", error)
                problem = for_the_window(problem_of(error))
                self.post(receiver, partial(failed or self.failed.emit, problem))
            self.post(self, self._ended)

        self.running += 1
        threading.Thread(target=attempt, daemon=True).start()

    def later(self, receiver: QObject, call: Callable[[], object]) -> None:
        """Make a call on the UI thread after waiting input, for building in small steps."""

        def step() -> None:
            self._ended()
            if isValid(receiver):
                call()

        self.running += 1
        QTimer.singleShot(1, self, step)

    def _ended(self) -> None:
        self.running -= 1


class Loader:
    """Runs a view's requests in the background, and delivers only the latest one's result."""

    def __init__(self, tasks: Tasks, view: QObject, failed: Callable[[str], object]) -> None:
        self._tasks = tasks
        self._view = view
        self._failed = failed
        self._wish: tuple[Callable[[], Any], Callable[[Any], object]] | None = None
        self._busy = False

    def load(self, work: Callable[[], Result], show: Callable[[Result], object]) -> None:
        self._wish = work, show
        if not self._busy:
            self._begin()

    def cancel(self) -> None:
        self._wish = None

    def _begin(self) -> None:
        if not (wish := self._wish):
            return

        def ended(show: Callable[[Any], object], result: object) -> None:
            self._busy = False
            if self._wish is wish:
                self._wish = None
                show(result)
            else:
                self._begin()

        self._busy = True
        self._tasks.run(self._view, wish[0], partial(ended, wish[1]), partial(ended, self._failed))
