"""The timeline's head: the way to a day, the search, and importing."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QStackedWidget

from lifelog.dates.times import minutes_and_seconds
from lifelog.domain.record import Record
from lifelog.ingest.importer import Outcome
from lifelog.service.progress import Progress
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import long_day, tr, trn
from lifelog_ui.kit.dialogs import Dialog, choose_files
from lifelog_ui.kit.dropping import dropped_files
from lifelog_ui.kit.widgets import Button, column, field, label, menu, panel, row
from lifelog_ui.parts.working import work_on
from lifelog_ui.timeline.calendar import Calendar
from lifelog_ui.timeline.day import DayView
from lifelog_ui.timeline.search import SearchView
from lifelog_ui.timeline.week import WeekView

SKIPS_LISTED = 8


def _notes(outcomes: list[Outcome]) -> Iterator[str]:
    for outcome in outcomes:
        name = Path(outcome.file).name
        if cut := outcome.cut_off:
            words = "{name} is cut off after {at}. Import it again when it is whole."
            yield tr(words, name=name, at=minutes_and_seconds(cut.at_s))
            if cut.missing_s:
                yield tr(
                    "About {length} of it is missing.", length=minutes_and_seconds(cut.missing_s)
                )
        if outcome.continued:
            yield tr("{name} continues an earlier import. Only what is new was taken.", name=name)
        if start := outcome.guessed_start:
            words = (
                "{name} has no date, and is filed under {day}, when it was last changed or copied."
            )
            yield tr(words, name=name, day=long_day(start.date()))


class TimelineView(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.days = DayView(context, None if context.sample else self._choose_files)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.days)
        self._date = Button("", self._show_calendar, "date", "calendar")
        self._date.setAccessibleDescription(tr("Opens the calendar"))
        back = Button(tr("The day before"), partial(self._step, -1), "quiet", "back", bare=True)
        onward = Button(tr("The day after"), partial(self._step, 1), "quiet", "next", bare=True)
        self._today = Button(tr("Today"), lambda: self._move_to(context.today), "quiet")
        self._weekly = Button(tr("Week"), lambda: self._show_search(False), "quiet")
        self._weekly.setCheckable(True)
        self._dates = panel(row(self._date, back, onward, self._weekly, self._today, gap=2))
        self._title = label(tr("Search"), "title", wrap=False)
        self._title.setContentsMargins(10, 0, 0, 0)
        self.entry = field(tr("Search all days"))
        self.entry.setClearButtonEnabled(True)
        self.entry.setMaximumWidth(280)
        self.entry.setMinimumWidth(90)
        self.entry.textChanged.connect(self._typed)
        self.entry.returnPressed.connect(lambda: self.search.results.setFocus())
        more = Button(tr("More"), look="quiet", icon="more", bare=True)
        importing = [] if context.sample else [(tr("Import files…"), self._choose_files)]
        menu(more, *importing, (tr("Forget a stretch…"), self._begin_sweep))
        head = panel(
            row(self._dates, self._title, 1, (self.entry, 3), more, margins=(14, 12, 14, 8))
        )
        self.setLayout(column(head, (self._stack, 1), gap=0))
        self._title.hide()
        self.setAcceptDrops(not context.sample)
        self.days.day_wanted.connect(self.turn_to)
        within = Qt.ShortcutContext.WidgetWithChildrenShortcut
        for keys, act in (
            ("Alt+Left", back.click),
            ("Alt+Right", onward.click),
            ("Esc", self._leave),
        ):
            QShortcut(QKeySequence(keys), self, act, context=within)
        self._date.show_as(long_day(context.today), "calendar")
        self.days.pane.loading()
        latest = partial(self.service.timeline.last_busy_day, context.today + timedelta(1))
        context.tasks.run(self, latest, self._begin, lambda _: self._begin(None))

    @cached_property
    def search(self) -> SearchView:
        self._stack.addWidget(view := SearchView(self.context))
        return view

    @cached_property
    def week(self) -> WeekView:
        self._stack.addWidget(view := WeekView(self.context))
        view.day_wanted.connect(self.turn_to)
        return view

    def go(self, place: str) -> None:
        if place == "search":
            self.entry.setFocus()
            self.entry.selectAll()
        elif place:
            self.turn_to(date.fromisoformat(place))
            self.days.stretches.choose(None)  # Which opens the digest.

    def turn_to(self, day: date, record: Record | None = None) -> None:
        self._weekly.setChecked(False)
        self._move_to(day, record)

    def _move_to(self, day: date, record: Record | None = None) -> None:
        """Show that day or, if a week is shown, its week."""
        self._today.setVisible(day != self.context.today)
        self.days.turn_to(day, record)
        self._show_search(False)

    def reveal(self, record: Record) -> None:
        self.turn_to(record.start.astimezone().date(), record)

    def refresh(self) -> None:
        self._today.setVisible(
            self.days.day not in (None, self.context.today)
        )  # Also past midnight.

    def wipe(self) -> None:
        self.entry.setText("")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_files(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self._import(dropped_files(event))

    def _begin(self, latest: date | None) -> None:
        if not self.days.day:
            searching = self._stack.currentWidget() is not self.days and bool(self.entry.text())
            self._move_to(latest or self.context.today)
            self._show_search(searching)

    def _step(self, days: int) -> None:
        days *= 7 if self._weekly.isChecked() else 1
        self._move_to((self.days.day or self.context.today) + timedelta(days))

    def _show_calendar(self) -> None:
        Calendar(self.context, self._date, self.days.day or self.context.today).chosen.connect(
            self.turn_to
        )

    def _typed(self, text: str) -> None:
        self.search.look_for(text)
        self._show_search(bool(text.strip()))

    def _show_search(self, on: bool) -> None:
        day = self.days.day or self.context.today
        weekly = self._weekly.isChecked()
        monday = tr("Week of {day}", day=long_day(day - timedelta(day.weekday())))
        self._date.show_as(monday if weekly else long_day(day), "calendar")
        if weekly:
            self.week.turn_to(day)
        self._stack.setCurrentWidget(self.search if on else self.week if weekly else self.days)
        self._dates.setHidden(on)
        self._title.setVisible(on)

    def _leave(self) -> None:
        self.days.sweep.cancel()
        self.entry.setText("")

    def _begin_sweep(self) -> None:
        self._weekly.setChecked(False)
        self._show_search(False)
        self.days.begin_sweep()

    def _choose_files(self) -> None:
        choose_files(self, tr("Import files"), self._import, QFileDialog.FileMode.ExistingFiles)

    def _import(self, paths: list[Path], again: bool = False) -> None:
        service = self.service

        def work(progress: Progress) -> tuple[list[Outcome], date | None]:
            # The language model's part is left to the background.
            outcomes = service.intake.import_files(paths, None, False, progress, again)
            return outcomes, service.timeline.day_of_import(
                [o.import_id for o in outcomes if o.import_id]
            )

        work_on(self.context, self, tr("Importing"), work, lambda result: self._imported(*result))

    def _imported(self, outcomes: list[Outcome], day: date | None) -> None:
        skipped = [f"{Path(o.file).name}: {o.skipped}." for o in outcomes if o.skipped]
        count = len(outcomes) - len(skipped)
        summary = trn("{n} file was imported.", "{n} files were imported.", count)
        if day:
            self.turn_to(day)
        self.context.changed.emit()
        notes = [*skipped, *_notes(outcomes)]
        if not notes:
            self.context.told.emit(summary)
            return
        title = trn("{n} file was skipped", "{n} files were skipped", len(skipped))
        title = title if skipped else tr("Imported")
        lines = label("\n".join(notes[:SKIPS_LISTED])), label(summary, "muted")
        if forgotten := [Path(outcome.file) for outcome in outcomes if outcome.forgotten]:
            yes, no = tr("Bring back what was forgotten"), tr("Close")
            dialog = Dialog(self.window(), title, *lines, yes=yes, no=no, grave=True)
            dialog.ask(partial(self._import, forgotten, again=True))
        else:
            Dialog(self.window(), title, *lines, yes=tr("Close"), no=None).open()
