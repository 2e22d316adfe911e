"""Dialogs. None blocks: each opens over its window, and calls back."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QPlainTextEdit, QWidget

from lifelog_ui.i18n import tr
from lifelog_ui.kit.theme import styled
from lifelog_ui.kit.widgets import Action, Button, Item, column, field, label, row

WIDTH_PX = 480


class Dialog(QDialog):
    """A dialog with two buttons. With `grave`, Enter chooses the one that cancels."""

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        *items: Item,
        yes: str,
        no: str | None = "",
        grave: bool = False,
        look: str = "primary",
    ) -> None:
        super().__init__(parent)
        styled(self)
        self.setWindowTitle(tr("Lifelog: {title}", title=title))
        self.yes = Button(yes, self.accept, look)
        self.no = Button(no or tr("Cancel"), self.reject)
        buttons = row(1, self.no, self.yes, margins=(0, 6, 0, 0))
        self._box = column(label(title, "heading"), *items, buttons, gap=12, margins=22)
        self.setLayout(self._box)
        self.no.setHidden(no is None)
        (self.no if grave else self.yes).setDefault(True)
        if grave:
            self.no.setFocus()
        self.setFixedWidth(WIDTH_PX)
        if parent:
            self.finished.connect(self.deleteLater)

    def showEvent(self, event: QShowEvent) -> None:
        self.fit()
        super().showEvent(event)

    def fit(self) -> None:
        self.setFixedHeight(self._box.totalHeightForWidth(self.width()))

    def ask(self, agreed: Action) -> None:
        self.accepted.connect(lambda: agreed())
        self.open()


def ask_text(
    parent: QWidget,
    void: SignalInstance,
    title: str,
    hint: str,
    text: str,
    save: Callable[[str], object],
    long: bool,
) -> None:
    """Ask for a text. The dialog closes at `void`, after which its text must not be used."""
    entry: QLineEdit | QPlainTextEdit
    if long:
        entry = QPlainTextEdit(tabChangesFocus=True)
        entry.setMaximumHeight(110)
        entry.setAccessibleName(title)
        entry.setPlainText(text)
        read = entry.toPlainText
    else:
        entry = field(title)
        entry.setText(text)
        entry.selectAll()
        read = entry.text
    dialog = Dialog(parent, title, entry, label(hint, "muted"), yes=tr("Save"))

    def check() -> None:
        dialog.yes.setEnabled(read().strip() not in ("", text))

    entry.textChanged.connect(check)
    check()
    entry.setFocus()
    void.connect(dialog.reject)
    dialog.ask(lambda: save(read()))


class PassphraseDialog(Dialog):
    def __init__(
        self, parent: QWidget | None, why: str, new: bool, optional: bool = False, no: str = ""
    ) -> None:
        names = (tr("New passphrase"), tr("The same again"))
        fields = [
            field(n, secret=True) for n in (names if new else [tr("Passphrase or recovery key")])
        ]
        title = tr("Choose a passphrase") if new else tr("Unlock your memory")
        yes = tr("Set passphrase") if new else tr("Unlock")
        differ = label("", "small")
        super().__init__(parent, title, label(why), *fields, differ, yes=yes, no=no)
        self.fields = fields
        self._optional = optional
        self._differ = differ
        differ.setVisible(new)
        for entry in fields:
            entry.textChanged.connect(self._check)
        fields[0].setFocus()
        self._check()

    @property
    def passphrase(self) -> str:
        return self.fields[0].text()

    def _check(self) -> None:
        again = self.fields[-1].text()
        self.yes.setEnabled((bool(again) or self._optional) and self.passphrase == again)
        mistyped = not self.passphrase.startswith(again)
        advice = tr("A few unrelated words make a good one.")
        self._differ.setText(tr("The two differ.") if mistyped else advice)


def choose_files(
    parent: QWidget,
    title: str,
    chosen: Callable[[list[Path]], object],
    mode: QFileDialog.FileMode = QFileDialog.FileMode.ExistingFile,
    save_as: str = "",
) -> None:
    dialog = QFileDialog(parent, tr("Lifelog: {title}", title=title), str(Path.home()))
    styled(dialog).setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.AnyFile if save_as else mode)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(save_as)
    dialog.accepted.connect(lambda: chosen([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()
