"""Opening the vault as the app starts."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QProgressDialog

from lifelog.errors import LifelogError, Locked
from lifelog.home import Home
from lifelog.service.owner import Access, Owner
from lifelog.service.session import take_over
from lifelog_ui.dialogs import PassphraseDialog, tell
from lifelog_ui.tasks import Tasks

Result = TypeVar("Result")


def open_vault(home: Home, tasks: Tasks) -> Owner | None:
    """None if the owner gives up. The vault opens in a thread, which turns to the UI to ask."""
    loop, opened = QEventLoop(), []
    waiting = QProgressDialog("Opening your memory…", "Quit", 0, 0, minimumDuration=1500)
    waiting.setWindowTitle("Lifelog")
    waiting.canceled.connect(loop.quit)
    waiting.setValue(0)

    def on_ui(call: Callable[[], Result]) -> Result:
        result: Future[Result] = Future()
        tasks.post(loop, waiting.reset)
        tasks.post(loop, lambda: result.set_result(call()))
        return result.result()

    def ask(refusal: Locked, new: bool) -> str:
        def dialog() -> str:
            asking = PassphraseDialog(refusal, new)
            return asking.passphrase if asking.exec() else ""

        if passphrase := on_ui(dialog):
            return passphrase
        raise refusal

    def announce(text: str) -> None:
        on_ui(lambda: tell(text).exec())

    def progress(text: str) -> None:
        tasks.post(waiting, lambda: waiting.setLabelText(f"{text}…"))

    def work() -> None:
        access = Access(os.environ.get("LIFELOG_PASSPHRASE") or None, ask, announce)
        with suppress(Locked):  # The owner has cancelled.
            opened.append(take_over(home, access, "app", progress))

    problems: list[str] = []

    def failed(problem: str) -> None:
        problems.append(problem)
        loop.quit()

    tasks.run(loop, work, lambda _: loop.quit(), failed)
    loop.exec()
    waiting.reset()
    if problems:
        tell(problems[0]).exec()
        raise LifelogError(problems[0])
    return opened[0] if opened else None
