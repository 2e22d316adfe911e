"""What the owner agrees to, and the recovery key that they must have seen by then."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLayout, QWidget

from lifelog_ui.desk import Desk
from lifelog_ui.kit.dialogs import Dialog
from lifelog_ui.kit.widgets import Action, Button, column, label, row
from lifelog_ui.words import tr


def consent_text() -> str:
    return tr(
        "Lifelog will watch through your camera and listen through your microphone whenever it "
        "runs and is not paused.\n\n"
        "It keeps what is said, short recordings of it, some pictures, and prints that recognise "
        "faces and voices. All of it is encrypted and stays on this machine.\n\n"
        "It records everyone nearby. Tell them: in many places the law requires their consent."
    )


def ask_consent(desk: Desk, parent: QWidget, agreed: Action) -> None:
    def go_on() -> None:
        agreed()
        if desk.recovery_key:  # The set-up was left before it came to that.
            show_key(parent, desk.recovery_key)
            desk.recovery_key = None

    title, text = tr("Start recording?"), label(consent_text())
    Dialog(parent, title, text, yes=tr("Start recording"), no=tr("Not now"), grave=True).ask(go_on)


def key_sheet(key: str) -> QLayout:
    def copy() -> None:
        QGuiApplication.clipboard().setText(key)
        button.show_as(tr("Copied"), "check")

    shown, button = label(key, "key"), Button(tr("Copy"), copy)
    shown.setAlignment(Qt.AlignmentFlag.AlignCenter)
    advice = tr("Write it down or put it in a password manager, away from this machine.")
    return column(shown, row((label(advice, "muted"), 1), button), gap=10)


def show_key(parent: QWidget, key: str) -> None:
    text = label(tr("It opens your memory if the passphrase or keyring is lost. Nothing else can."))
    title, yes = tr("Your recovery key"), tr("I have kept it")
    dialog = Dialog(parent.window(), title, text, key_sheet(key), yes=yes, no=None)
    dialog.setFixedWidth(560)
    dialog.open()
