"""Pictures, which are fetched and decoded off the UI thread and are kept in memory alone."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPaintEvent, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from lifelog_ui.kit.icons import icon
from lifelog_ui.kit.theme import colours, tint
from lifelog_ui.tasks import Tasks

KEPT_PIXELS = 16_000_000
WAITING = 80
Wish = tuple[str, int, int]


def decoded(jpeg: bytes, size: QSize) -> QImage:
    """Decode a picture, scaled to fill the size and cropped to it."""
    if (image := QImage.fromData(jpeg)).isNull():
        return image
    fill = Qt.AspectRatioMode.KeepAspectRatioByExpanding
    image = image.scaled(size, fill, Qt.TransformationMode.SmoothTransformation)
    left, top = (image.width() - size.width()) // 2, (image.height() - size.height()) // 2
    return image.copy(left, top, size.width(), size.height())


def paint_rounded(painter: QPainter, rect: QRect, pixmap: QPixmap, radius: float) -> None:
    brush = QBrush(pixmap)
    scale = rect.width() / pixmap.width()
    brush.setTransform(QTransform.fromTranslate(rect.x(), rect.y()).scale(scale, scale))
    painter.setBrush(brush)
    painter.drawRoundedRect(QRectF(rect), radius, radius)


class Pictures(QObject):
    arrived = Signal()

    def __init__(self, read: Callable[[str], bytes], tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._read, self._tasks = read, tasks
        self._kept: OrderedDict[Wish, QPixmap] = OrderedDict()
        self._wishes: list[Wish] = []
        self._fetching: Wish | None = None
        self._pixels = self._era = 0

    def clear(self) -> None:
        self._kept.clear()
        self._wishes = []
        self._pixels = 0
        self._era = self._era + 1
        self.arrived.emit()

    def paint(
        self, painter: QPainter, rect: QRect, record: str | None, name: str = "", symbol: str = ""
    ) -> None:
        """Paint a picture. With a `name` it is round, and shows an initial until it has loaded."""
        painter.save()
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.setPen(Qt.PenStyle.NoPen)
        radius = rect.width() / 2 if name else 7
        size = rect.size()
        size *= painter.device().devicePixelRatioF()
        if record and (pixmap := self._get((record, size.width(), size.height()))):
            paint_rounded(painter, rect, pixmap, radius)
        else:
            painter.setBrush(tint(name) if name else QColor(colours().hover))
            painter.drawRoundedRect(QRectF(rect), radius, radius)
            if name:
                font = painter.font()
                font.setPixelSize(round(rect.height() * 0.42))
                font.setBold(True)
                painter.setFont(font)
                painter.setPen(QColor(colours().page))
                number = name.rpartition(" ")[2]
                initial = number[-3:] if number.isdecimal() else name[:1].upper()
                painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, initial)
            else:
                place = QRect(0, 0, 20, 20)
                place.moveCenter(rect.center())
                icon(symbol or "photo", colours().muted).paint(painter, place)
        painter.restore()

    def _get(self, wish: Wish) -> QPixmap | None:
        if wish in self._kept:
            self._kept.move_to_end(wish)
            return None if self._kept[wish].isNull() else self._kept[wish]
        if wish != self._fetching and wish not in self._wishes:
            self._wishes = [*self._wishes[-WAITING:], wish]
            self._fetch()
        return None

    def _fetch(self) -> None:
        """Fetch the picture that was asked for last, since earlier ones may have scrolled away."""
        if self._wishes and not self._fetching:
            record, width, height = self._fetching = self._wishes.pop()
            keep = partial(self._keep, self._fetching, self._era)
            self._tasks.run(
                self,
                lambda: decoded(self._read(record), QSize(width, height)),
                keep,
                lambda _: keep(QImage()),
            )

    def _keep(self, wish: Wish, era: int, image: QImage) -> None:
        self._fetching = None
        if era == self._era:
            self._kept[wish] = QPixmap.fromImage(image)
            self._pixels += wish[1] * wish[2]
        while self._pixels > KEPT_PIXELS:
            (_, width, height), _pixmap = self._kept.popitem(last=False)
            self._pixels -= width * height
        self.arrived.emit()
        self._fetch()


class Picture(QWidget):
    def __init__(
        self, pictures: Pictures, size: QSize, about: str, record: str | None, name: str = ""
    ) -> None:
        super().__init__()
        self._pictures = pictures
        self.record = record
        self._name = name
        self.setFixedSize(size)
        self.setAccessibleName(about)
        pictures.arrived.connect(self.update)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._pictures.paint(painter, self.rect(), self.record, self._name)
