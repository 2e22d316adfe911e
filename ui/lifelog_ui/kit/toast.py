"""A short word at the foot of the window on what has just happened."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QWidget

from lifelog.text.format import shortened
from lifelog_ui.i18n import tr
from lifelog_ui.kit.widgets import Action, Button, Symbol, announce, label, row

SHOWN_MS = 8000
WIDEST_PX, ABOVE_PX = 560, 84


class Toast(QFrame):
    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self.setProperty("look", "toast")
        self._over = over
        self._action: Action | None = None
        self._symbol, self.text, self._offer = Symbol("check", 18), label(), Button("", self._act)
        close = Button(tr("Close"), self.dismiss, "quiet", "close", bare=True)
        self._box = row(self._symbol, (self.text, 1), self._offer, close, margins=(14, 7, 7, 7))
        self.setLayout(self._box)
        self._timer = QTimer(self, singleShot=True, interval=SHOWN_MS)
        self._timer.timeout.connect(self.dismiss)
        self.hide()

    def tell(self, text: str, offer: tuple[str, Action] | None = None) -> None:
        self._show("check", text, offer)
        self._timer.start()

    def remind(self, text: str, offer: tuple[str, Action]) -> None:
        """Show a reminder until it is closed."""
        self._show("today", text, offer)
        self._timer.stop()

    def warn(self, problem: str) -> None:
        """Show a problem until it is closed."""
        self._show("warning", problem, None)
        self._timer.stop()

    def wait(self, doing: str) -> None:
        self._show("timeline", doing, None)
        self._timer.stop()

    def dismiss(self) -> None:
        self.hide()
        self.text.clear()

    def drop_warning(self) -> None:
        """Close a warning, since it belongs to the view that the owner is leaving."""
        if self._symbol.name == "warning":
            self.dismiss()

    def place(self) -> None:
        room = self._over.size()
        extras = 112 + (self._offer.sizeHint().width() if self._action else 0)
        wanted = self.text.fontMetrics().horizontalAdvance(self.text.text()) + extras
        width = min(wanted, WIDEST_PX, room.width() - 32)
        height = self._box.totalHeightForWidth(width)
        self.setGeometry(
            (room.width() - width) // 2, room.height() - height - ABOVE_PX, width, height
        )

    def _show(self, symbol: str, text: str, offer: tuple[str, Action] | None) -> None:
        self._symbol.name = symbol
        self._action = offer[1] if offer else None
        self.text.setText(shortened(text))
        self._offer.show_as(offer[0] if offer else "")
        self._offer.setVisible(bool(offer))
        self.place()
        self.show()
        self.raise_()
        self.update()
        announce(self, text)

    def _act(self) -> None:
        self.dismiss()
        if self._action:
            self._action()
