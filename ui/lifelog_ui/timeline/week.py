"""A week as seven columns, with each conversation as a block at its hours."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from lifelog.recall.views.day import Day, Stretch
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import short_day, tr
from lifelog_ui.kit.theme import colours, tint
from lifelog_ui.kit.widgets import Button, add, clear, column, row
from lifelog_ui.timeline.transcript import title_of

AXIS_PX = 48
BLOCK_PX = 20
TOP_PX = 8
USUAL_HOURS = (8, 20)


def _hours(when: datetime) -> float:
    local = when.astimezone()
    return local.hour + local.minute / 60


class Grid(QWidget):
    chosen = Signal(str)  # The first record of a stretch.

    def __init__(self) -> None:
        super().__init__()
        self.days: Sequence[Day] = ()
        self._range = USUAL_HOURS
        self.setAccessibleName(tr("The week at a glance"))

    def put(self, days: Sequence[Day]) -> None:
        self.days = days
        talks = (one for day in days for one in day.stretches if one.turns)
        hours = [int(_hours(when)) for one in talks for when in (one.start, one.end)]
        self._range = min([USUAL_HOURS[0], *hours]), max([USUAL_HOURS[1], *(h + 1 for h in hours)])
        self.update()

    def blocks(self) -> Iterator[tuple[QRectF, Stretch]]:
        """Yield each conversation's rectangle. One that would cover another goes below it."""
        width = (self.width() - AXIS_PX) / 7
        for number, day in enumerate(self.days):
            free = 0.0
            for stretch in (one for one in day.stretches if one.turns):
                top = max(free, self._y(_hours(stretch.start)))
                lasts = (stretch.end - stretch.start).total_seconds() / 3600
                bottom = self._y(min(24, _hours(stretch.start) + lasts))
                block = QRectF(AXIS_PX + number * width + 3, top, width - 6, bottom - top)
                block.setHeight(max(BLOCK_PX if top < bottom + BLOCK_PX else 4, block.height()))
                free = block.bottom() + 1
                yield block, stretch

    def paintEvent(self, _: QPaintEvent) -> None:
        shades, (first, last) = colours(), self._range
        with QPainter(self) as painter:
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * 0.88)
            painter.setFont(font)
            for hour in range(first, last + 1, 1 if last - first <= 14 else 2):
                y = round(self._y(hour))
                painter.setPen(QColor(shades.line))
                painter.drawLine(AXIS_PX, y, self.width(), y)
                painter.setPen(QColor(shades.muted))
                painter.drawText(0, y + 4, f"{hour:02}:00")
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for block, stretch in self.blocks():
                self._paint_block(painter, block, stretch)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for block, stretch in self.blocks():
            if block.contains(event.position()):
                self.chosen.emit(stretch.records[0])

    def _paint_block(self, painter: QPainter, block: QRectF, stretch: Stretch) -> None:
        wash = tint(", ".join(sorted(stretch.names)))
        wash.setAlpha(80)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(wash)
        painter.drawRoundedRect(block, 4, 4)
        if block.height() >= BLOCK_PX:
            gist = stretch.summary.gist
            words = stretch.event or (gist.title if gist else title_of(stretch))
            line = QRectF(block.x() + 5, block.y(), block.width() - 8, BLOCK_PX)
            right = Qt.TextElideMode.ElideRight
            words = painter.fontMetrics().elidedText(words[:200], right, int(line.width()))
            painter.setPen(QColor(colours().text))
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, words)

    def _y(self, hours: float) -> float:
        first, last = self._range
        return TOP_PX + (hours - first) / (last - first) * (self.height() - TOP_PX - BLOCK_PX)


class WeekView(View):
    day_wanted = Signal(object)

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._day = context.today
        self._heads = row(gap=0, margins=(AXIS_PX, 0, 0, 0))
        self.grid = Grid()
        self.setLayout(column(self._heads, (self.grid, 1), margins=(24, 2, 16, 8)))
        self._loader = self.loader(context.tasks.failed.emit)
        self.grid.chosen.connect(context.reveal)

    def turn_to(self, day: date) -> None:
        self._day = day
        self.outdate()

    def refresh(self) -> None:
        day = self._day
        self._loader.load(lambda: self.service.timeline.week(day), self._show)

    def wipe(self) -> None:
        self.grid.put(())

    def _show(self, days: list[Day]) -> None:
        if [one.day for one in days] != [one.day for one in self.grid.days]:
            clear(self._heads)
            for day in (one.day for one in days):
                opens = partial(self.day_wanted.emit, day)
                add(self._heads, (Button(short_day(day, self.context.today), opens, "quiet"), 1))
        self.grid.put(days)
