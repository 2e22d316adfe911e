"""How a row of a list looks. It is painted as text, and so can never be taken for markup."""

from collections.abc import Collection
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QTextCharFormat, QTextLayout

from lifelog.text.terms import matching_spans
from lifelog_ui.kit.icons import icon
from lifelog_ui.kit.pictures import Pictures
from lifelog_ui.kit.theme import colours

PAD = 10
GAP = 12
BUTTON = 28
WRAP = Qt.TextFlag.TextWordWrap.value | Qt.AlignmentFlag.AlignTop.value
RIGHT = Qt.TextElideMode.ElideRight
LINE_FILL = 0.88  # Wrapping at words leaves the ends of lines empty.
AVATAR = QSize(34, 34)


@dataclass(frozen=True)
class Row:
    key: str
    title: str = ""
    text: str = ""
    note: str = ""  # Small, below.
    aside: str = ""  # Small, beside the title.
    flag: str = ""  # Before the note, and made to stand out.
    picture: str | None = None
    face: str = ""  # The name of whom the picture shows.
    symbol: str = ""  # In place of a picture.
    wide: str | None = None  # A picture that is the row's content.
    sound: bool = False
    marks: frozenset[str] = frozenset()  # The terms to highlight in its text.

    @property
    def spoken(self) -> str:
        return ", ".join(filter(None, (self.title, self.text, self.flag, self.note, self.aside)))


@dataclass(frozen=True)
class Form:
    """What all rows of a list share."""

    lines: int | None = None  # Of text. None shows all of it, and suits short lists only.
    title: bool = True
    note: bool = False
    picture: QSize | None = None
    tiles: bool = False


WIDE = QSize(224, 126)


class RowPainter:
    def __init__(self, pictures: Pictures, form: Form, font: QFont) -> None:
        self._pictures, self._form = pictures, form
        self._plain = QFont(font)
        self._bold = QFont(font)
        self._small = QFont(font)
        self._bold.setWeight(QFont.Weight.DemiBold)
        self._small.setPointSizeF(font.pointSizeF() * 0.92)
        self._metrics = QFontMetrics(font)
        self._line = self._metrics.lineSpacing()
        self._heights: dict[tuple[str, int], int] = {}

    def reset(self) -> None:
        self._heights = {}

    def size(self, row: Row, width: int) -> QSize:
        form = self._form
        picture = self._form.picture or QSize(0, 0)
        if form.tiles:
            return picture + QSize(2 * PAD, 2 * PAD + self._line * (3 if form.lines else 1))
        if form.lines is None:
            height = self._content_height(row, width)
        else:
            height = self._line * (form.lines + form.title + form.note)
        return QSize(1, max(height, picture.height()) + 2 * PAD)

    def button(self, rect: QRect) -> QRect:
        return QRect(rect.right() - PAD - BUTTON, rect.center().y() - BUTTON // 2, BUTTON, BUTTON)

    def paint(
        self,
        painter: QPainter,
        rect: QRect,
        row: Row,
        selected: bool,
        hovered: bool,
        focused: bool,
        playing: bool,
    ) -> None:
        shades = colours()
        form = self._form
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if selected or hovered or focused:
            painter.setPen(QPen(QColor(shades.accent)) if focused else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(shades.soft if selected else shades.hover))
            painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 1.5, -0.5, -1.5), 8, 8)
        inner = rect.adjusted(PAD, PAD, -PAD, -PAD)
        if form.picture:
            place = QRect(inner.topLeft(), form.picture)
            if form.lines is not None and not form.tiles:
                place.moveTop(inner.center().y() - place.height() // 2 + 1)
            if row.face and place.width() > place.height():
                place.adjust((by := place.width() - place.height()) // 2, 0, by // 2 - by, 0)
            self._pictures.paint(painter, place, row.picture, row.face, row.symbol)
        if form.tiles and form.picture and row.face and form.lines:
            inner.setTop(inner.top() + form.picture.height() + 8)
            self._centred(painter, inner, row.title, self._bold, shades.text)
            self._centred(
                painter, inner.translated(0, self._line), row.note, self._small, shades.muted
            )
        elif form.tiles and form.picture and form.lines:
            inner.setTop(inner.top() + form.picture.height() + 4)
            self._words(painter, inner, row)
        elif form.tiles:
            inner.setTop(inner.bottom() - self._line + 5)
            self._one_line(painter, inner, row.note, self._small, shades.muted)
        else:
            inner.setLeft(inner.left() + self._indent())
            inner.setWidth(self._text_width(row, rect.width()))
            self._words(painter, inner, row)
        if row.sound:
            painter.setPen(QColor(shades.accent if playing else shades.line))
            painter.setBrush(QColor(shades.card))
            painter.drawEllipse(place := self.button(rect))
            symbol = icon("stop" if playing else "play", shades.accent)
            symbol.paint(painter, place.adjusted(7, 7, -7, -7))
        painter.restore()

    def _indent(self) -> int:
        return self._form.picture.width() + GAP if self._form.picture else 0

    def _text_width(self, row: Row, width: int) -> int:
        return max(40, width - 2 * PAD - self._indent() - (BUTTON + GAP if row.sound else 0))

    def _content_height(self, row: Row, width: int) -> int:
        if (row.key, width) not in self._heights:
            height = self._text_height(row.text, self._text_width(row, width))
            height += self._line * (bool(row.title) + bool(row.note or row.flag))
            self._heights[row.key, width] = height + (WIDE.height() + 4 if row.wide else 0)
        return self._heights[row.key, width]

    def _text_height(self, text: str, width: int) -> int:
        return self._metrics.boundingRect(0, 0, width, 10**6, WRAP, text).height() if text else 0

    def _words(self, painter: QPainter, rect: QRect, row: Row) -> None:
        shades = colours()
        lines = self._form.lines
        text = row.text
        if lines is not None:
            room = rect.width() * lines * (LINE_FILL if lines > 1 else 1)
            text = self._metrics.elidedText(" ".join(text[:1000].split()), RIGHT, int(room))
        height = self._text_height(text, rect.width())
        if lines is not None:
            height = min(height, lines * self._line)
            used = height + self._line * (bool(row.title) + bool(row.note or row.flag))
            rect.setTop(rect.top() + (rect.height() - used) // 2)
        if row.title:
            aside = QFontMetrics(self._small).horizontalAdvance(row.aside) + 9 if row.aside else 0
            room_left = rect.adjusted(0, 0, -aside, 0)
            taken = self._one_line(painter, room_left, row.title, self._bold, shades.text)
            after = rect.adjusted(taken + 8, 0, 0, 0)
            self._one_line(painter, after, row.aside, self._small, shades.muted)
            rect.setTop(rect.top() + self._line)
        painter.setFont(self._plain)
        painter.setPen(QColor(shades.text))
        if row.marks:
            self._marked(painter, QRect(rect.x(), rect.y(), rect.width(), height), text, row.marks)
        else:
            painter.drawText(QRect(rect.x(), rect.y(), rect.width(), height), WRAP, text)
        rect.setTop(rect.top() + height)
        if row.wide:
            self._pictures.paint(painter, QRect(rect.topLeft(), WIDE).translated(0, 4), row.wide)
            rect.setTop(rect.top() + WIDE.height() + 4)
        if row.flag:
            taken = self._one_line(painter, rect, row.flag, self._small, shades.accent)
            rect.setLeft(rect.left() + taken + 8)
        self._one_line(painter, rect, row.note, self._small, shades.muted)

    def _centred(self, painter: QPainter, rect: QRect, text: str, font: QFont, colour: str) -> None:
        spare = max(0, rect.width() - QFontMetrics(font).horizontalAdvance(text[:300]) - 2)
        self._one_line(painter, rect.adjusted(spare // 2, 0, 0, 0), text, font, colour)

    def _marked(self, painter: QPainter, rect: QRect, text: str, marks: Collection[str]) -> None:
        """Draw wrapped text with the words that a search has matched highlighted."""
        layout = QTextLayout(text, self._plain)
        style = QTextCharFormat()
        ranges = []
        style.setBackground(QColor(colours().mark))
        for start, end in matching_spans(text, marks):
            ranges.append(one := QTextLayout.FormatRange())
            # Qt counts in UTF-16.
            one.start, stop = (
                len(text[:n].encode("utf-16-le", "replace")) // 2 for n in (start, end)
            )
            one.length = stop - one.start
            one.format = style
        layout.beginLayout()
        for top in range(0, rect.height() - self._line // 2, self._line):
            if (line := layout.createLine()).isValid():
                line.setLineWidth(rect.width())
                line.setPosition(QPointF(0, top))
        layout.endLayout()
        layout.draw(painter, QPointF(rect.topLeft()), ranges)

    def _one_line(self, painter: QPainter, rect: QRect, text: str, font: QFont, colour: str) -> int:
        """Draw one line of text, and return its width."""
        if not text:
            return 0
        painter.setFont(font)
        painter.setPen(QColor(colour))
        metrics = painter.fontMetrics()
        text = metrics.elidedText(" ".join(text[:300].split()), RIGHT, rect.width())
        painter.drawText(rect.x(), rect.y() + self._metrics.ascent(), text)
        return metrics.horizontalAdvance(text)
