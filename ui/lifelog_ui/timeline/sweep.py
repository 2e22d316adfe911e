"""A stretch of a day that is to be forgotten, chosen on the strip or typed."""

from datetime import date, datetime, time
from functools import partial

from PySide6.QtCore import QSignalBlocker, QTime
from PySide6.QtWidgets import QFrame, QTimeEdit

from lifelog.dates.periods import day_bounds
from lifelog.vault.forget.select import Selection
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import hour, tr
from lifelog_ui.kit.widgets import Button, label, row
from lifelog_ui.parts.forgetting import ForgetDialog
from lifelog_ui.timeline.strip import Strip


class SweepBar(QFrame):
    def __init__(self, context: AppContext, strip: Strip) -> None:
        super().__init__()
        self._context, self._strip = context, strip
        self.day: date = context.today
        self._span = list(day_bounds(self.day))
        self.setProperty("look", "card")
        self.edits = [QTimeEdit(), QTimeEdit()]
        for end, (edit, name) in enumerate(zip(self.edits, (tr("From"), tr("Until")), strict=True)):
            edit.setAccessibleName(name)
            edit.setDisplayFormat("HH:mm")
            edit.setMinimumWidth(84)
            edit.timeChanged.connect(partial(self._typed, end))
        self._forget = Button(tr("Forget this stretch…"), self._confirm, "danger", "forget")
        self.setLayout(
            row(
                *(label(tr("From"), wrap=False), self.edits[0]),
                *(label(tr("until"), wrap=False), self.edits[1]),
                *(1, Button(tr("Cancel"), self.cancel, "quiet"), self._forget),
                margins=(14, 7, 8, 7),
            )
        )
        strip.swept.connect(self.select)
        self.hide()

    def select(self, since: datetime, until: datetime) -> None:
        self._span = [since, until]
        for edit, when in zip(self.edits, self._span, strict=True):
            with QSignalBlocker(edit):
                edit.setTime(QTime(when.hour, when.minute))
        self._show()
        self.show()

    def cancel(self) -> None:
        self._strip.select(None)
        self.hide()

    def _typed(self, end: int, typed: QTime) -> None:
        when = datetime.combine(self.day, time(typed.hour(), typed.minute())).astimezone()
        first, last = day_bounds(self.day)
        self._span[end] = last if end and when == first else when
        self._show()

    def _show(self) -> None:
        since, until = self._span
        self._forget.setEnabled(since < until)
        self._strip.select((since, until) if since < until else None)

    def _confirm(self) -> None:
        since, until = self._span
        title = tr("Forget {since} to {until}?", since=hour(since), until=hour(until))
        dialog = ForgetDialog(self._context, self, Selection(since=since, until=until), title)
        dialog.accepted.connect(self.cancel)
