"""The recovery key: showing it, replacing it, and making sure that the owner has one."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLayout, QWidget

from lifelog.service.service import Service
from lifelog.vault.storage.keys import random_recovery_key
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr
from lifelog_ui.kit.dialogs import Dialog
from lifelog_ui.kit.pane import busy_bar
from lifelog_ui.kit.widgets import Action, Button, column, label, row

KEY_STEP = "key"
WIDTH_PX = 560


def key_is_owed(service: Service) -> bool:
    """True if the owner has yet to see a recovery key. A command prints its own."""
    steps = service.setup.steps()
    return steps is not None and not {KEY_STEP, "ready"} & set(steps)


def key_purpose() -> str:
    return tr("It opens your memory if the passphrase or keyring is lost. Nothing else can.")


def key_sheet(key: str) -> QLayout:
    def copy() -> None:
        QGuiApplication.clipboard().setText(key)
        button.show_as(tr("Copied"), "check")

    shown = label(key, "key")
    button = Button(tr("Copy"), copy)
    shown.setAlignment(Qt.AlignmentFlag.AlignCenter)
    advice = tr("Write it down or put it in a password manager, away from this machine.")
    return column(shown, row((label(advice, "muted"), 1), button), gap=10)


def settle_key(context: AppContext, parent: QWidget, then: Action) -> None:
    """Show the recovery key that set-up did not get to, or offer a new one."""

    def kept() -> None:
        context.recovery_key = None
        context.tasks.run(context, partial(_note_kept, context.service), lambda _: then())

    def has_it() -> None:
        dialog.reject()
        kept()

    title = tr("Your recovery key")
    if context.recovery_key:
        return _show(parent, title, key_purpose(), context.recovery_key, kept)
    text = tr("The set-up was left before this step, and the first key cannot be shown any more.")
    have = row(Button(tr("I have my key already"), has_it, "quiet"), 1)
    items = label(key_purpose()), label(text), have
    dialog = Dialog(parent.window(), title, *items, yes=tr("Make a new key"))
    return dialog.ask(partial(renew_key, context, parent, then))


def renew_key(context: AppContext, parent: QWidget, then: Action) -> None:
    """Show a new key before it takes effect, so that a crash never leaves the owner without."""

    def replace() -> None:
        def work() -> None:
            try:
                context.service.storage.set_recovery_key(key)
                _note_kept(context.service)
            finally:
                context.tasks.post(waiting, waiting.reject)

        text = label(tr("Your memory is being encrypted anew. This can take a minute."), "muted")
        title, hide = tr("Replacing the recovery key"), tr("Hide")
        waiting = Dialog(parent.window(), title, busy_bar(), text, yes=hide, no=None, look="")
        waiting.open()
        context.recovery_key = None
        context.tasks.run(context, work, done)

    def done(_: None) -> None:
        context.told.emit(tr("The new recovery key is in force."))
        then()

    key = random_recovery_key()
    keep = tr("Keep any earlier key as well, until Lifelog says that this one is in force.")
    _show(parent, tr("Your new recovery key"), f"{key_purpose()} {keep}", key, replace)


def _note_kept(service: Service) -> None:
    if key_is_owed(service):
        service.setup.finish_steps(KEY_STEP)


def _show(parent: QWidget, title: str, text: str, key: str, kept: Action) -> None:
    items = label(text), key_sheet(key)
    dialog = Dialog(parent.window(), title, *items, yes=tr("I have kept it"), grave=True)
    dialog.setFixedWidth(WIDTH_PX)
    dialog.ask(kept)
