"""Checks the vault, offers to repair it, and tells what came of that."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QWidget

from lifelog.domain.problems import Problem, Remedy
from lifelog.text.format import counted
from lifelog.vault.repair.repair import Repaired
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr
from lifelog_ui.kit.dialogs import Dialog, choose_files
from lifelog_ui.kit.widgets import Button, field, label, row
from lifelog_ui.parts.working import work_on
from lifelog_ui.remedies import for_the_window


@dataclass(frozen=True)
class Choice:
    backup: Path | None
    secret: str


class RepairDialog(Dialog):
    def __init__(self, parent: QWidget | None, faults: Sequence[Problem], no: str = "") -> None:
        self._backup: Path | None = None
        self._source = label(tr("What is lost comes from the scheduled backup, if any."), "muted")
        self._secret = field(tr("The backup's passphrase, or its recovery key"), secret=True)
        # This dialog is the repair, so it need not say where to find that.
        texts = (f.cause if f.remedy is Remedy.REPAIR else for_the_window(f) for f in faults)
        promise = tr(
            "A repair saves all that can be read, and brings back nothing that you forgot. "
            "Nothing is recorded meanwhile."
        )
        super().__init__(
            parent,
            tr("Repair your memory?"),
            *map(label, texts),
            label(promise),
            row((self._source, 1), Button(tr("Choose a backup…"), self._choose)),
            self._secret,
            yes=tr("Repair"),
            no=no,
        )

    @property
    def choice(self) -> Choice:
        return Choice(self._backup, self._secret.text())

    def _choose(self) -> None:
        def keep(chosen: list[Path]) -> None:
            self._backup = chosen[0]
            self._source.setText(tr("What is lost comes from {file}.", file=chosen[0].name))

        choose_files(self, tr("Choose a backup"), keep)


def check(context: AppContext, parent: QWidget) -> None:
    service = context.service

    def found(faults: list[Problem]) -> None:
        if faults:
            offer(context, parent, faults)
        else:
            context.told.emit(tr("Your memory is sound."))

    title = tr("Checking your memory")
    work_on(
        context,
        parent,
        title,
        lambda step: service.storage.verify(step) + service.storage.incidents(),
        found,
    )


def offer(context: AppContext, parent: QWidget, faults: Sequence[Problem] = ()) -> None:
    dialog = RepairDialog(parent.window(), faults)
    dialog.ask(lambda: context.repair_wanted.emit(dialog.choice.backup, dialog.choice.secret))


def offer_at_start(problem: Problem) -> Choice | None:
    dialog = RepairDialog(None, [problem], no=tr("Quit"))
    return dialog.choice if dialog.exec() else None


def tell_at_start(done: Repaired) -> None:
    text = label(repaired_text(done))
    Dialog(None, tr("Your memory is repaired"), text, yes=tr("Continue"), no=None).exec()


def repaired_text(done: Repaired) -> str:
    parts = [tr("Records: {n}.", n=f"{done.records:,}"), *done.problems]
    if done.from_backup:
        parts.append(tr("Taken from a backup: {what}.", what=counted(done.from_backup)))
    if done.lost:
        parts.append(tr("Lost: {what}.", what=counted(done.lost)))
    if done.latest_lost:
        parts.append(tr("The latest changes may be lost."))
    if not done.lost and not done.latest_lost:
        parts.append(tr("Nothing is lost."))
    return " ".join(parts)
