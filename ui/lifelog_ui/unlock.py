"""Opening the vault as the app starts."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QProgressDialog

from lifelog.errors import Damaged, LifelogError, Locked, problem_of
from lifelog.home import Home
from lifelog.service.ipc.host import Access, Host
from lifelog.service.ipc.session import take_over
from lifelog.vault.storage.rotation import read_keys
from lifelog_ui.i18n import tr
from lifelog_ui.kit.dialogs import Dialog, PassphraseDialog
from lifelog_ui.kit.widgets import label
from lifelog_ui.remedies import for_the_window
from lifelog_ui.tasks import Tasks

Result = TypeVar("Result")


@dataclass(frozen=True)
class Opened:
    host: Host
    recovery_key: str | None  # If the vault is new.


def _why(refusal: Locked, new: bool, first: bool, home: Home) -> str:
    if new:
        return tr(
            "Welcome to Lifelog. All that it remembers is encrypted. This machine has no keyring "
            "to hold the key, so Lifelog will ask for this passphrase each time it starts."
        )
    if first and "passphrase" in read_keys(home).slots:
        return tr("Your memory is encrypted. Give its passphrase to go on.")
    return for_the_window(refusal.problem)


def open_vault(home: Home, tasks: Tasks) -> Opened | None:
    """Open the vault in a thread that asks through the UI. Return None if the owner gives up."""
    loop = QEventLoop()
    opened = list[Host]()
    keys = list[str]()
    asked = list[str]()
    typed: list[str] = []
    waiting = QProgressDialog(tr("Opening your memory…"), tr("Quit"), 0, 0, minimumDuration=1500)
    waiting.setWindowTitle(tr("Lifelog: opening"))
    waiting.setMinimumSize(320, 120)
    waiting.canceled.connect(loop.quit)
    waiting.setValue(0)

    def on_ui(call: Callable[[], Result]) -> Result:
        result: Future[Result] = Future()
        tasks.post(loop, waiting.reset)
        tasks.post(loop, lambda: result.set_result(call()))
        return result.result()

    def ask(refusal: Locked, new: bool) -> str:
        asked.append(_why(refusal, new, not asked, home))

        def dialog() -> str:
            asking = PassphraseDialog(None, asked[-1], new, no=tr("Quit"))
            return asking.passphrase if asking.exec() else ""

        if passphrase := on_ui(dialog):
            typed.append(passphrase)
            return passphrase
        raise refusal

    def repair(access: Access, damage: Damaged) -> None:
        """Offer a repair until it succeeds or the owner gives up."""
        from lifelog.service.repair import repair_vault
        from lifelog.vault.repair.donor import Backup
        from lifelog_ui.parts.repairing import offer_at_start, tell_at_start

        problem = damage.problem
        while choice := on_ui(partial(offer_at_start, problem)):
            given = Backup(choice.backup, choice.secret or None) if choice.backup else None
            tasks.post(waiting, waiting.show)
            try:
                done = repair_vault(home, access, given, progress)
            except (LifelogError, OSError) as error:
                problem = problem_of(error)
            else:
                return on_ui(partial(tell_at_start, done))
        raise Locked

    def progress(text: str) -> None:
        tasks.post(waiting, lambda: waiting.setLabelText(f"{text}…"))

    def work() -> None:
        secret = os.environ.get("LIFELOG_PASSPHRASE") or None
        access = Access(secret, ask, lambda _: None, keys.append)  # The set-up shows the key.
        with suppress(Locked):  # The owner has cancelled.
            try:
                opened.append(take_over(home, access, "app", progress))
            except Damaged as damage:
                repair(access := replace(access, secret=typed[-1] if typed else secret), damage)
                opened.append(take_over(home, access, "app", progress))

    problems: list[str] = []

    def failed(problem: str) -> None:
        problems.append(problem)
        loop.quit()

    tasks.run(loop, work, lambda _: loop.quit(), failed)
    loop.exec()
    waiting.reset()
    if problems:
        Dialog(None, tr("Lifelog cannot start"), label(problems[0]), yes=tr("Quit"), no=None).exec()
        raise LifelogError(problems[0])
    return Opened(opened[0], next(iter(keys), None)) if opened else None
