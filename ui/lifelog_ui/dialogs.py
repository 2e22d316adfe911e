"""Consent, the passphrase, and plain messages."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QMessageBox,
    QVBoxLayout,
    QWidget,
)

from lifelog.errors import Locked
from lifelog.memory.forgetting import Preview
from lifelog.memory.showing import gist, shortened
from lifelog_ui.labels import plain

CONSENT = """\
Lifelog will watch through your camera and listen through your microphone whenever it runs and \
is not paused.

It keeps what is said, short recordings of it, some pictures, and prints that recognise faces and \
voices. All of it is encrypted and stays on this machine.

It records everyone nearby. Tell them: in many places the law requires their consent."""
LISTED = 8
WIDTH_PX = 460
Button = QDialogButtonBox.StandardButton


class _Dialog(QDialog):
    def __init__(self, parent: QWidget | None, title: str, *widgets: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Lifelog: {title}")
        self.setFixedWidth(WIDTH_PX)
        buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.yes, self.no = buttons.button(Button.Ok), buttons.button(Button.Cancel)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 20, 20, 16)
        layout.setSpacing(12)
        for widget in (plain(title, bold=True), *widgets, buttons):
            layout.addWidget(widget)
        self.resize(WIDTH_PX, layout.heightForWidth(WIDTH_PX))


class ConsentDialog(_Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Start recording?", plain(CONSENT))
        self.yes.setText("Start recording")
        self.no.setText("Not now")
        self.no.setDefault(True)  # A stray Enter is no consent.
        self.no.setFocus()


class PassphraseDialog(_Dialog):
    def __init__(self, refusal: Locked, new: bool, optional: bool = False) -> None:
        hints = ("New passphrase", "The same again") if new else ("Passphrase or recovery key",)
        fields = [QLineEdit(echoMode=QLineEdit.EchoMode.Password) for _ in hints]
        super().__init__(
            None, "Lock your memory" if new else "Unlock", plain(str(refusal)), *fields
        )
        self.fields, self._optional = fields, optional
        for field, hint in zip(fields, hints, strict=True):
            field.setPlaceholderText(hint)
            field.setAccessibleName(hint)
            field.textChanged.connect(self._check)
        self._check()

    @property
    def passphrase(self) -> str:
        return self.fields[0].text()

    def _check(self) -> None:
        given = bool(self.passphrase) or self._optional
        self.yes.setEnabled(given and self.passphrase == self.fields[-1].text())


class ForgetDialog(_Dialog):
    def __init__(self, parent: QWidget, preview: Preview) -> None:
        lines = [shortened(gist(record), 120) for record in preview.shown[:LISTED]]
        more = preview.receipt.records - len(lines)
        lines += [f"… and {more} more records."] * bool(more)
        warning = plain("This cannot be undone.", muted=True)
        super().__init__(parent, "Forget this for good?", plain("\n".join(lines)), warning)
        self.yes.setText("Forget")
        self.no.setDefault(True)
        self.no.setFocus()


def tell(text: str, parent: QWidget | None = None) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("Lifelog")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    return box
