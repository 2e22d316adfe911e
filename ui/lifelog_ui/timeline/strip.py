"""A day from left to right: when there was speech, who was there, and what was not recorded."""

import math
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from lifelog.dates.periods import day_bounds
from lifelog.recall.views.day import Day
from lifelog_ui.i18n import hour, tr, trn
from lifelog_ui.kit.theme import colours, tint

Span = tuple[datetime, datetime]
LABEL_PX = 96
LANE_PX = 18
AXIS_PX = 20
EDGE_PX = 18
DRAG_PX = 4
NAMED_LANES, FEWEST_HOURS = 3, 6
HOUR_S = 3600
SHORTEST_S = 600
ZOOM_STEP, NOTCH = 1.5, 120  # For one notch of the wheel, which Qt reports as this angle.
TICK_PX = 64
TICK_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180)


class Strip(QWidget):
    pointed = Signal(object)
    swept = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.lanes: list[tuple[str, Sequence[Span]]] = []
        self.gaps: Sequence[Span] = ()
        self._selection: Span | None = None
        self._open: Span | None = None
        self._from = self._to = 0.0  # Seconds, since a day can have 23 or 25 hours.
        self._whole = 0.0, 0.0  # What they are without zoom.
        self._day: date | None = None
        self._pressed: float | None = None
        self._dragging = False
        self.setAccessibleName(tr("The day at a glance"))
        self.setToolTip(
            tr("Click to open that time, scroll to zoom, or drag to select a time to forget.")
        )
        self.setCursor(Qt.CursorShape.IBeamCursor)
        self.setFixedHeight(AXIS_PX + LANE_PX)

    def put(self, day: Day | None) -> None:
        self.lanes = []
        self.gaps = ()
        if day:
            self._lay_out(day)
        self.update()

    def select(self, span: Span | None) -> None:
        self._selection = span
        self.update()

    def mark(self, span: Span | None) -> None:
        self._open = span
        self.update()

    @property
    def zoomed(self) -> bool:
        return (self._from, self._to) != self._whole

    def zoom(self, factor: float, at_x: float | None = None) -> None:
        """Zoom around a point or, without one, around the open stretch."""
        span = self._to - self._from
        middle = sum(t.timestamp() for t in self._open) / 2 if self._open else self._from + span / 2
        around = middle if at_x is None else self.time_at(at_x).timestamp()
        share = 0.5 if at_x is None else (around - self._from) / span
        span = max(SHORTEST_S, span / factor)
        self._look_at(around - share * span, span)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turned = event.angleDelta()
        span = self._to - self._from
        if self.lanes and abs(turned.x()) > abs(turned.y()):
            self._look_at(self._from - turned.x() / NOTCH * span / 10, span)
        elif self.lanes:
            self.zoom(ZOOM_STEP ** (turned.y() / NOTCH), event.position().x())

    def _look_at(self, start: float, span: float) -> None:
        first, last = self._whole
        if span >= last - first - 1:
            self._from, self._to = self._whole
        else:
            self._from = min(max(first, start), last - span)
            self._to = self._from + span
        self.update()

    def x_of(self, when: datetime) -> float:
        share = (when.timestamp() - self._from) / (self._to - self._from)
        return LABEL_PX + min(1, max(0, share)) * (self.width() - LABEL_PX - EDGE_PX)

    def time_at(self, x: float) -> datetime:
        share = min(1, max(0, (x - LABEL_PX) / (self.width() - LABEL_PX - EDGE_PX)))
        minutes = round((self._from + share * (self._to - self._from)) / 60)
        return datetime.fromtimestamp(minutes * 60, UTC).astimezone()

    def _lay_out(self, day: Day) -> None:
        self.lanes = [(tr("Speech"), [(s.start, s.end) for s in day.stretches if s.turns])]
        if silent := [(s.start, s.end) for s in day.stretches if not s.turns]:
            self.lanes.append((tr("Pictures"), silent))
        present = sorted(day.presence, key=lambda presence: -presence.length)
        named = present if len(present) <= NAMED_LANES + 1 else present[:NAMED_LANES]
        self.lanes += [(p.name, [(v.start, v.end) for v in p.visits]) for p in named]
        if others := present[len(named) :]:
            visits = [(v.start, v.end) for p in others for v in p.visits]
            self.lanes.append((trn("{n} other", "{n} others", len(others)), visits))
        self.gaps = [(gap.start, gap.end) for gap in day.gaps]
        if self.gaps:
            self.lanes.append((tr("Not recording"), ()))
        first, last = (bound.timestamp() for bound in day_bounds(day.day))
        times = [t.timestamp() for s in day.stretches for t in (s.start, s.end)]
        times += [t.timestamp() for p in present for t in (p.visits[0].start, p.visits[-1].end)]
        begin = math.floor((min(times, default=first) - first) / HOUR_S - 0.25)
        end = math.ceil((max(times, default=last) - first) / HOUR_S + 0.25)
        stop = min(last, first + max(end, max(0, begin) + FEWEST_HOURS) * HOUR_S)
        start = max(first, min(first + begin * HOUR_S, stop - FEWEST_HOURS * HOUR_S))
        if not self.zoomed or day.day != self._day:  # A new clip does not undo the zoom.
            self._from, self._to = start, stop
        self._whole = (start, stop)
        self._day = day.day
        self.setFixedHeight(AXIS_PX + LANE_PX * len(self.lanes) + 4)

    def paintEvent(self, _: QPaintEvent) -> None:
        if not self.lanes:
            return
        shades = colours()
        with QPainter(self) as painter:
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * 0.88)
            painter.setFont(font)
            self._paint_axis(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._open and self._is_in_view(self._open):
                painter.fillRect(self._band(self._open).adjusted(-3, 0, 3, 0), QColor(shades.soft))
            for number, (title, spans) in enumerate(self.lanes):
                top = AXIS_PX + number * LANE_PX
                painter.setPen(QColor(shades.muted))
                title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, 88)
                painter.drawText(
                    QRectF(0, top, LABEL_PX, LANE_PX), Qt.AlignmentFlag.AlignVCenter, title
                )
                colour = tint(number) if number else QColor(shades.accent)
                self._paint_bars(painter, top, spans, QBrush(colour))
            hatched = QBrush(QColor(shades.muted), Qt.BrushStyle.BDiagPattern)
            last_lane = AXIS_PX + (len(self.lanes) - 1) * LANE_PX
            for brush in (QBrush(QColor(shades.line)), hatched):
                self._paint_bars(painter, last_lane, self.gaps, brush)
            if self._selection:
                wash = QColor(shades.danger)
                painter.setPen(wash)
                wash.setAlpha(45)
                painter.setBrush(wash)
                painter.drawRect(self._band(self._selection))

    def _is_in_view(self, span: Span) -> bool:
        return span[0].timestamp() < self._to and span[1].timestamp() >= self._from

    def _band(self, span: Span) -> QRectF:
        left, right = map(self.x_of, span)
        return QRectF(left, AXIS_PX - 2, max(3, right - left), self.height() - AXIS_PX + 1)

    def _paint_axis(self, painter: QPainter) -> None:
        needed = (self._to - self._from) * TICK_PX / max(1, self.width() - LABEL_PX)
        step = next((60 * n for n in TICK_MINUTES if 60 * n >= needed), 6 * HOUR_S)
        first = self._whole[0] + math.ceil((self._from - self._whole[0]) / step) * step
        for at in range(round(first), round(self._to) + 1, step):
            when = datetime.fromtimestamp(at, UTC)
            x = round(self.x_of(when))
            painter.setPen(QColor(colours().line))
            painter.drawLine(x, AXIS_PX - 2, x, self.height())
            painter.setPen(QColor(colours().muted))
            painter.drawText(
                QRectF(x - 25, 0, 50, AXIS_PX - 4), Qt.AlignmentFlag.AlignCenter, hour(when)
            )

    def _paint_bars(
        self, painter: QPainter, top: int, spans: Sequence[Span], brush: QBrush
    ) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(brush)
        for span in spans:
            band = self._band(span)
            if self._is_in_view(span):
                painter.drawRoundedRect(QRectF(band.x(), top + 4, band.width(), 10), 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.lanes and event.button() == Qt.MouseButton.LeftButton:
            self._pressed = event.position().x()
            self._dragging = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            x = event.position().x()
            self._dragging |= abs(x - self._pressed) > DRAG_PX
            if self._dragging:
                since, until = map(self.time_at, sorted((self._pressed, x)))
                self.swept.emit(since, max(until, since + timedelta(minutes=1)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and not self._dragging:
            self.pointed.emit(self.time_at(self._pressed))
        self._pressed = None
