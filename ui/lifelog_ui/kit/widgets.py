"""The small widgets that views are made of. None takes its text for markup."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from lifelog_ui.kit.icons import icon
from lifelog_ui.kit.theme import colours

Action = Callable[[], object]
Box = TypeVar("Box", bound=QBoxLayout)
# A number is room that stretches, and a pair is something with its stretch.
Item = QWidget | QLayout | int | tuple[QWidget | QLayout, int] | None
Margins = int | tuple[int, int, int, int]
ICON = QSize(16, 16)
READABLE_PX = 760


def label(text: str = "", look: str = "", wrap: bool = True) -> QLabel:
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    made.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    made.setProperty("look", look)
    made.setText(text)
    if wrap:
        made.setMinimumWidth(1)  # Or one endless word would widen the window.
    return made


def say(target: QLabel, text: str) -> None:
    """Set a label's text, and hide the label if that is empty."""
    target.setText(text)
    target.setVisible(bool(text))


def announce(source: QWidget, text: str) -> None:
    """Have a screen reader say the text."""
    QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(source, text))


class Button(QPushButton):
    """With `bare`, only the icon shows, and the text is its name and tooltip."""

    def __init__(
        self,
        text: str,
        action: Action | None = None,
        look: str = "",
        icon: str = "",
        bare: bool = False,
    ) -> None:
        super().__init__()
        self._look = look
        self._icon = icon
        self._bare = bare
        self.setProperty("look", look)
        self.setProperty("bare", bare)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setIconSize(ICON)
        self.show_as(text, icon)
        if action:
            self.clicked.connect(lambda: action())

    def show_as(self, text: str, icon: str = "") -> None:
        self._icon = icon
        self.setAccessibleName(text)
        if self._bare:
            self.setToolTip(text)
        else:
            indent = (" " if icon else "") + (" " if self._look == "nav" else "")
            self.setText(indent + text.replace("&", "&&"))
        self._tint()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.EnabledChange):
            self._tint()
        super().changeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not event.isAutoRepeat():  # A held key would run through the set-up.
                self.click()
        else:
            super().keyPressEvent(event)

    def _tint(self) -> None:
        shades = colours()
        tints = {"primary": shades.on_accent, "danger": shades.danger, "quiet": shades.muted}
        colour = tints.get(self._look, shades.text) if self.isEnabled() else shades.muted
        self.setIcon(icon(self._icon, colour))


class Symbol(QWidget):
    def __init__(self, name: str, side: int) -> None:
        super().__init__()
        self.name = name
        self.setFixedSize(side, side)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            icon(self.name, colours().muted).paint(painter, self.rect())


def menu(button: QPushButton, *entries: tuple[str, Action] | None) -> QMenu:
    made = QMenu(button)
    for entry in entries:
        if entry:
            made.addAction(entry[0]).triggered.connect(lambda _=False, act=entry[1]: act())
        else:
            made.addSeparator()
    button.setMenu(made)
    return made


def field(name: str, secret: bool = False) -> QLineEdit:
    made = QLineEdit(placeholderText=name)
    made.setAccessibleName(name)
    if secret:
        made.setEchoMode(QLineEdit.EchoMode.Password)
    return made


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the page must not change it.


def choice(name: str, options: Iterable[tuple[str, object]]) -> QComboBox:
    made = _Choice(minimumContentsLength=12, maxVisibleItems=16)
    made.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setAccessibleName(name)
    for text, value in options:
        made.addItem(text, value)
    return made


def tabs(name: str, titles: Iterable[str]) -> QTabBar:
    made = QTabBar(expanding=False, usesScrollButtons=False)
    made.setAccessibleName(name)
    for title in titles:
        made.addTab(title)
    return made


def add(box: Box, *items: Item) -> Box:
    for item in items:
        thing, stretch = item if isinstance(item, tuple) else (item, 0)
        if isinstance(thing, QWidget):
            box.addWidget(thing, stretch)
        elif isinstance(thing, QLayout):
            box.addLayout(thing, stretch)
        elif thing is not None:
            box.addStretch(thing)
    return box


def _laid(box: Box, items: Iterable[Item], gap: int, margins: Margins) -> Box:
    box.setContentsMargins(*(margins if isinstance(margins, tuple) else (margins,) * 4))
    box.setSpacing(gap)
    return add(box, *items)


def row(*items: Item, gap: int = 8, margins: Margins = 0) -> QHBoxLayout:
    return _laid(QHBoxLayout(), items, gap, margins)


def column(*items: Item, gap: int = 8, margins: Margins = 0) -> QVBoxLayout:
    return _laid(QVBoxLayout(), items, gap, margins)


def panel(layout: QLayout | None = None, look: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("look", look)
    if layout:
        made.setLayout(layout)
    return made


def readable(layout: QLayout, centred: bool = False, width: int = READABLE_PX) -> QHBoxLayout:
    """Limit a layout to the width of a line that is pleasant to read."""
    inner = panel(layout)
    inner.setMaximumWidth(width)
    return row(0 if centred else None, (inner, 1), 0, gap=0)


class Scroll(QScrollArea):
    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        if layout:
            self.put(layout)

    def put(self, layout: QLayout, keep_place: bool = False) -> None:
        """Replace the scrolled content."""
        place = self.verticalScrollBar().value()
        if old := self.takeWidget():
            old.setParent(self)
            old.hide()
            old.deleteLater()
        self.setWidget(page := panel(layout))
        page.setAutoFillBackground(False)
        self.verticalScrollBar().setValue(place if keep_place else 0)


def clear(box: QLayout) -> None:
    while item := box.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
