"""Long work on files and keys, with what it is doing and a way to stop it."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QFileDialog, QWidget

from lifelog.errors import Cancelled
from lifelog.service.progress import Progress
from lifelog.text.format import counted
from lifelog.vault.copies.export import Exported
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr, trn
from lifelog_ui.kit.dialogs import Dialog, choose_files
from lifelog_ui.kit.pane import busy_bar
from lifelog_ui.kit.widgets import label

Result = TypeVar("Result")


def work_on(
    context: AppContext,
    parent: QWidget,
    title: str,
    work: Callable[[Progress], Result],
    done: Callable[[Result], object],
) -> None:
    doing = label(tr("Starting…"), "muted")
    stopping = threading.Event()
    dialog = Dialog(parent.window(), title, busy_bar(), doing, yes=tr("Stop"), no=None, look="")
    dialog.finished.connect(lambda: stopping.set())

    def progress(text: str) -> None:
        if stopping.is_set():
            raise Cancelled(tr("Stopped before the end."))
        context.tasks.post(doing, partial(doing.setText, text))
        context.tasks.post(dialog, dialog.fit)

    def closing() -> Result:
        try:
            return work(progress)
        finally:
            context.tasks.post(dialog, dialog.reject)

    dialog.open()
    context.tasks.run(context, closing, done)


def left_out(unreadable: dict[str, int]) -> str:
    return tr(" Damaged, and left out: {what}.", what=counted(unreadable)) if unreadable else ""


def export(context: AppContext, parent: QWidget, person: str | None = None) -> None:
    def write(chosen: list[Path]) -> None:
        folder = chosen[0] / f"lifelog-export-{context.service.now():%Y-%m-%d-%H%M%S}"

        def done(result: Exported) -> None:
            text = trn(
                "{n} record is in {folder}, not encrypted.",
                "{n} records are in {folder}, not encrypted.",
                result.records,
                folder=folder,
            )
            if result.lost:
                text += tr(" Missing or damaged files: {n}.", n=result.lost)
            context.told.emit(text + left_out(result.unreadable))

        work_on(
            context,
            parent,
            tr("Exporting"),
            partial(context.service.storage.export, folder, person),
            done,
        )

    choose_files(parent, tr("Export into a folder"), write, QFileDialog.FileMode.Directory)
