"""Asks for a backup and what opens it, and tells what came of restoring it."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from lifelog.service.restore import Restored
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr
from lifelog_ui.kit.dialogs import Dialog, choose_files
from lifelog_ui.kit.widgets import field, label


def restore(context: AppContext, parent: QWidget) -> None:
    def ask(chosen: list[Path]) -> None:
        secret = field(tr("The backup's passphrase, or its recovery key"), secret=True)
        new = field(tr("A new passphrase, if you want one"), secret=True)
        again = field(tr("The same again"), secret=True)
        text = tr(
            "{file} takes the place of the memory on this machine, which is kept until you next "
            "forget something. What you have forgotten since the backup comes back. Excluded "
            "people stay excluded, and your present passphrase and recovery key stay in force.",
            file=chosen[0].name,
        )
        title = tr("Restore this backup?")
        dialog = Dialog(parent.window(), title, label(text), secret, new, again, yes=tr("Restore"))

        def check() -> None:
            dialog.yes.setEnabled(bool(secret.text()) and new.text() == again.text())

        for entry in (secret, new, again):
            entry.textChanged.connect(check)
        check()
        secret.setFocus()
        dialog.ask(lambda: context.restore_wanted.emit(chosen[0], secret.text(), new.text()))

    choose_files(parent, tr("Choose a backup"), ask)


def restored_text(done: Restored) -> str:
    parts = [tr("Restored.")]
    if not done.kept_keys:
        parts.append(tr("The backup's recovery key opens it."))
    counts = (
        (tr("Records that are back"), done.brought_back),
        (tr("Forgotten turns, pictures and messages that are back"), done.forgotten),
        (tr("Records that the backup does not have"), done.left_behind),
        (tr("People who stay excluded"), done.excluded),
    )
    parts += (f"{what}: {count:,}." for what, count in counts if count)
    if done.backups_off:
        parts.append(tr("Scheduled backups are off until you choose their folder again."))
    if done.former:
        parts.append(tr("The memory that was here is in {folder}.", folder=done.former))
    return " ".join(parts)
