"""A month, with a dot on each day that holds something."""

from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import QDate, QLocale, QRect, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QFrame, QWidget

from lifelog_ui.context import AppContext
from lifelog_ui.i18n import qdate, tr
from lifelog_ui.kit.theme import colours
from lifelog_ui.kit.widgets import Button, column, label, row
from lifelog_ui.tasks import Loader


def _day(day: QDate) -> date:
    return date(day.year(), day.month(), day.day())


class _Month(QCalendarWidget):
    def __init__(self, today: date) -> None:
        super().__init__(navigationBarVisible=False)
        self.busy: set[date] = set()
        self._today = today
        self.setAccessibleName(tr("Calendar"))
        self.setVerticalHeaderFormat(self.VerticalHeaderFormat.NoVerticalHeader)
        self.setHorizontalHeaderFormat(self.HorizontalHeaderFormat.SingleLetterDayNames)
        self.setFixedSize(322, 252)
        muted = QTextCharFormat()
        muted.setForeground(QColor(colours().muted))
        for weekday in Qt.DayOfWeek:
            self.setWeekdayTextFormat(weekday, muted)

    def paintCell(self, painter: QPainter, rect: QRect, day: QDate) -> None:
        shades = colours()
        chosen = day == self.selectedDate()
        busy = _day(day) in self.busy
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(rect, QColor(shades.card))
        painter.setPen(QColor(shades.accent) if _day(day) == self._today else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(shades.accent if chosen else shades.card))
        painter.drawRoundedRect(rect.adjusted(3, 1, -3, -1), 7, 7)
        if busy:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(shades.on_accent if chosen else shades.accent))
            painter.drawEllipse(rect.center().x() - 1, rect.bottom() - 7, 4, 4)
        painter.setOpacity(1 if day.month() == self.monthShown() else 0.45)
        painter.setPen(
            QColor(shades.on_accent if chosen else shades.text if busy else shades.muted)
        )
        painter.drawText(rect.adjusted(0, 0, 0, -3), Qt.AlignmentFlag.AlignCenter, str(day.day()))
        painter.restore()


class Calendar(QFrame):
    chosen = Signal(object)

    def __init__(self, context: AppContext, under: QWidget, day: date) -> None:
        super().__init__(under, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("look", "popup")
        self._context, self._loader = (
            context,
            Loader(context.tasks, self, context.tasks.failed.emit),
        )
        self.month = _Month(context.today)
        self._title = label("", "strong", wrap=False)
        back = Button(tr("Earlier month"), self.month.showPreviousMonth, "quiet", "back", bare=True)
        onward = Button(tr("Later month"), self.month.showNextMonth, "quiet", "next", bare=True)
        self.setLayout(column(row(back, 1, self._title, 1, onward), self.month, gap=4, margins=10))
        self.month.setSelectedDate(qdate(day))
        self.month.currentPageChanged.connect(self._turned)
        self.month.clicked.connect(self._choose)
        self.month.activated.connect(self._choose)
        self._turned(day.year, day.month)
        self.move(under.mapToGlobal(under.rect().bottomLeft()))
        self.show()
        self.month.setFocus()

    def _turned(self, year: int, month: int) -> None:
        first = date(year, month, 1)
        self._title.setText(QLocale().toString(qdate(first), tr("MMMM yyyy")))
        shown = first - timedelta(7), first + timedelta(42)
        self._loader.load(partial(self._context.service.timeline.busy_days, *shown), self._mark)

    def _mark(self, days: list[date]) -> None:
        self.month.busy = set(days)
        self.month.updateCells()

    def _choose(self, day: QDate) -> None:
        self.chosen.emit(_day(day))
        self.close()
