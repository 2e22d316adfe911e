"""Light and dark, as the system has it."""

import zlib
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

Widget = TypeVar("Widget", bound=QWidget)
FOLDER = Path(__file__).parent
SMALLEST_PT = 10
HUES = (232, 175, 12, 280, 40, 325, 140, 205)


@dataclass(frozen=True)
class Colours:
    side: str
    page: str
    card: str
    line: str
    hover: str
    text: str
    muted: str
    accent: str
    on_accent: str
    soft: str
    danger: str
    warn: str
    warn_soft: str
    mark: str


LIGHT = Colours(
    *("#f2f1ee", "#fbfbfa", "#ffffff", "#dddcd7", "#eae9e5", "#1f2023", "#62646b"),
    *("#3f53c4", "#ffffff", "#e5e8fa", "#c0302f", "#7a4e00", "#fcf0d6", "#ffe58a"),
)
DARK = Colours(
    *("#17181b", "#1e1f23", "#27292e", "#3a3c43", "#2f3137", "#e9e9ec", "#a2a4ad"),
    *("#9babff", "#14172b", "#2f3553", "#ff8f8a", "#f3cd80", "#3a3120", "#6b5714"),
)
_current = LIGHT


def colours() -> Colours:
    return _current


def tint(of: str | int) -> QColor:
    """Return a person's own colour, or a row's, which differs from those beside it."""
    hue = HUES[(of if isinstance(of, int) else zlib.crc32(of.encode())) % len(HUES)]
    return QColor.fromHsl(hue, 100, 165 if _current is DARK else 115)


def follow_system(app: QApplication) -> None:
    def changed(scheme: Qt.ColorScheme) -> None:
        apply(app, DARK if scheme == Qt.ColorScheme.Dark else LIGHT)

    app.setStyle("Fusion")  # The one style that takes a palette on every system.
    font = app.font()
    font.setPointSizeF(max(font.pointSizeF(), SMALLEST_PT))
    app.setFont(font)
    app.styleHints().colorSchemeChanged.connect(changed)
    changed(app.styleHints().colorScheme())


def apply(app: QApplication, chosen: Colours) -> None:
    global _current
    _current = chosen
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.card), QColor(chosen.page))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), chosen.text),
        ((role.Base, role.AlternateBase, role.ToolTipBase), chosen.card),
        ((role.Highlight, role.Accent, role.Link), chosen.accent),
        ((role.HighlightedText,), chosen.on_accent),
        ((role.PlaceholderText,), chosen.muted),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(chosen.muted))
    app.setPalette(palette)
    scales = {"small": 0.92, "large": 1.15, "huge": 1.55}
    sizes = {name: f"{app.font().pointSizeF() * by:.1f}pt" for name, by in scales.items()}
    sheet = Template((FOLDER / "style.qss").read_text(encoding="utf-8"))
    _styler().change(sheet.substitute(asdict(chosen) | sizes, art=(FOLDER / "art").as_posix()))


def styled(widget: Widget) -> Widget:
    """Give a part of the window, or a window, the style sheet now and after each change."""
    _styler().add(widget)
    return widget


class _Styler(QObject):
    """Restyles one visible part at a time, and each other as it is next shown.

    With one sheet for the whole app, Qt would restyle every hidden view in one long stall.
    """

    def __init__(self) -> None:
        super().__init__()
        self._sheet = ""
        self._parts = list[QWidget]()

    def add(self, part: QWidget) -> None:
        self._parts = [*filter(isValid, self._parts), part]
        part.installEventFilter(self)
        self._restyle(part)

    def change(self, sheet: str) -> None:
        self._sheet = sheet
        QTimer.singleShot(0, self, self._restyle_next)

    def eventFilter(self, part: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and isinstance(part, QWidget):
            self._restyle(part)
        return False

    def _restyle_next(self) -> None:
        visible = (part for part in self._parts if isValid(part) and part.isVisible())
        if any(map(self._restyle, visible)):
            QTimer.singleShot(1, self, self._restyle_next)

    def _restyle(self, part: QWidget) -> bool:
        if outdated := part.styleSheet() != self._sheet:
            part.setStyleSheet("")  # Straight from one sheet to another takes Qt far longer.
            part.setStyleSheet(self._sheet)
        return outdated


@cache
def _styler() -> _Styler:
    return _Styler()
