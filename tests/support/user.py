"""Someone at the window, who knows it only by what it shows and by its accessible names."""

import time

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QTabBar,
    QWidget,
)

from lifelog_ui.chat.exchange import Exchange
from lifelog_ui.kit.rows import Rows

LIMIT_S = 60  # It only ends a test that has failed.
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def until(condition, failure=lambda: "it never happened"):
    deadline = time.monotonic() + LIMIT_S
    while True:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if value := condition():
            return value
        assert time.monotonic() < deadline, failure()
        time.sleep(0.004)


def _rows_in(widget):
    return [row.spoken for row in widget.rows] if isinstance(widget, Rows) else []


class User:
    def __init__(self, window):
        self.window = window

    @property
    def front(self):
        """A dialog takes all input."""
        dialogs = [one for one in self.window.findChildren(QDialog) if one.isVisible()]
        return dialogs[-1] if dialogs else self.window

    def all(self, kind=QWidget):
        return [widget for widget in self.front.findChildren(kind) if widget.isVisible()]

    def texts(self):
        labels = [label.text() for label in self.all(QLabel)]
        return [*filter(None, labels), *(text for w in self.all(Rows) for text in _rows_in(w))]

    def until(self, condition, wanted="it"):
        return until(condition, lambda: f"{wanted} never came. On the screen: {self.texts()}")

    def shows(self, text):
        return any(text in shown for shown in self.texts())

    def sees(self, *texts):
        return self.until(lambda: all(map(self.shows, texts)), texts)

    def sees_no(self, text):
        return self.until(lambda: not self.shows(text), f"The end of {text}")

    def rests(self):
        """Until all that was asked for has come."""
        for _ in range(2):
            self.until(lambda: not self.window.context.tasks.running, "Rest")

    def find(self, name, kind=QWidget, nth=0):
        def usable():
            found = [w for w in self.all(kind) if w.isEnabled() and name == self._name(w)]
            return found[nth:][:1]

        return self.until(usable, name)[0]

    def press(self, name, nth=0):
        button = self.find(name, QAbstractButton, nth)
        QTest.keyClick(button, Qt.Key.Key_Space)

    def menu(self, name, *path):
        chosen = self.find(name, QPushButton)
        for text in path:
            (chosen,) = (a for a in chosen.menu().actions() if a.text() == text and a.isVisible())
        chosen.trigger()

    def type(self, name, text, enter=False):
        def entries():
            found = (*self.all(QLineEdit), *self.all(QPlainTextEdit))
            return [entry for entry in found if entry.accessibleName() == name]

        (entry,) = self.until(entries, name)
        entry.selectAll()
        entry.insert(text) if isinstance(entry, QLineEdit) else entry.insertPlainText(text)
        if enter:
            QTest.keyClick(entry, Qt.Key.Key_Return)

    def choose(self, name, text):
        box = self.find(name, QComboBox)
        self.until(lambda: box.findText(text) >= 0, text)
        box.setCurrentText(text)

    def tab(self, title):
        def found():
            bars = self.all(QTabBar)
            return [(b, n) for b in bars for n in range(b.count()) if title in b.tabText(n)]

        bar, number = self.until(found, title)[0]
        QTest.mouseClick(bar, LEFT, PLAIN, bar.tabRect(number).center())

    def pick(self, name, text="", nth=0):
        self.rests()
        rows = self.find(name, Rows)
        found = self.until(
            lambda: [n for n, t in enumerate(_rows_in(rows)) if text in t][nth:], text
        )
        rows.scrollTo(index := rows.model().index(found[0]))
        QTest.mouseClick(rows.viewport(), LEFT, PLAIN, rows.visualRect(index).center())
        return rows

    def listed(self, name):
        return _rows_in(self.find(name, Rows))

    def give_file(self, path):
        self.until(lambda: isinstance(self.front, QFileDialog), "A file dialog")
        dialog = self.front
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def drop(self, view, *urls):
        data = QMimeData()
        data.setUrls([QUrl.fromUserInput(str(url)) for url in urls])
        rest = Qt.DropAction.CopyAction, data, LEFT, PLAIN
        QApplication.sendEvent(view, entering := QDragEnterEvent(QPointF(9, 9), *rest))
        if entering.isAccepted():
            QApplication.sendEvent(view, QDropEvent(QPointF(9, 9), *rest))
        return entering.isAccepted()

    def say(self, text):
        """In the chat. Returns the exchange, once it has ended."""
        self.press("Chat")
        self.type("Ask, or tell me something", text, enter=True)
        self.find("Send")
        self.rests()
        return max(self.all(Exchange), key=lambda exchange: exchange.y())

    def _name(self, widget):
        return widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text())
