"""Today: what is overdue, due and coming, who was here, yesterday, and what needs confirming."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QBoxLayout, QLayout, QVBoxLayout

from lifelog.agenda.today import Today
from lifelog.domain.ids import EntityId, RecordId
from lifelog.vault.people.suggestions import Suggestion
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import long_day, tr, trn
from lifelog_ui.kit.dialogs import choose_files
from lifelog_ui.kit.pane import Pane
from lifelog_ui.kit.widgets import (
    Button,
    Scroll,
    add,
    clear,
    column,
    field,
    label,
    menu,
    panel,
    readable,
    row,
)
from lifelog_ui.parts.reminders import ReminderDialog
from lifelog_ui.today import lines
from lifelog_ui.today.just_heard import JustHeard

REFRESH_MS = 60_000  # Things fall due, and calendars change, while nothing is recorded.
TWO_COLUMNS_PX = 820
AT_FIRST = 6  # Entries of a section.
LEFT = ("overdue", "due", "appointments", "coming", "promised", "undated")
RIGHT = ("confirm", "present", "yesterday")
Drawn = Callable[[Any], Iterable[QLayout]]


class TodayView(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._today: Today | None = None
        self._portraits: dict[EntityId, RecordId] = {}
        self._shown: dict[str, object] = {}
        self._counts = dict.fromkeys((*LEFT, *RIGHT), AT_FIRST)
        self._building: Iterator[None] = iter(())
        self._boxes = {part: column(gap=6) for part in self._counts}
        self._date = label("", "muted")
        self.entry = field(tr("Ask about anything I saw or heard"))
        self.entry.returnPressed.connect(self._ask)
        self._nothing = label(tr("Nothing is due. What you promise or plan shows here."), "muted")
        self._nothing.setContentsMargins(0, 10, 0, 0)
        adding = Button(tr("Add a reminder…"), partial(ReminderDialog, context, self), icon="add")
        self.heard = JustHeard(context)
        listen = Button(tr("Just heard"), icon="microphone")
        listen.setCheckable(True)
        listen.toggled.connect(self.heard.setVisible)
        more = Button(tr("More"), look="quiet", icon="more", bare=True)
        folders = (
            tr("Calendars and folders…"),
            partial(context.view_wanted.emit, "settings", "folders"),
        )
        menu(
            more,
            (tr("Export promises as .ics…"), self._export),
            *([] if context.sample else [folders]),
        )
        title = column(label(tr("Today"), "title"), self._date, gap=0)
        top = row((title, 1), adding, None if context.sample else listen, more, gap=6)
        left = panel(column(self._nothing, *(self._boxes[part] for part in LEFT), 1, gap=2))
        self._right = panel(column(*(self._boxes[part] for part in RIGHT), 1, gap=2))
        body = row((left, 3), (self._right, 2), gap=18, margins=(24, 0, 18, 18))
        self.pane = Pane(Scroll(readable(body, width=1200)))
        self._body = body
        self.pane.installEventFilter(self)
        head = column(top, self.entry, gap=12, margins=(24, 16, 18, 8))
        self.setLayout(row((column(head, (self.pane, 1), gap=0), 1), self.heard, gap=0))
        self.heard.hide()
        self._loader = self.loader(lambda why: self.pane.failed(why, self.refresh))
        timer = QTimer(self, interval=REFRESH_MS)
        timer.timeout.connect(self.outdate)
        timer.start()
        context.configured.connect(self.outdate)
        self.pane.loading()

    def go(self, place: str) -> None:
        self.entry.setFocus()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            way = QBoxLayout.Direction
            wide = self.pane.width() >= TWO_COLUMNS_PX
            self._body.setDirection(way.LeftToRight if wide else way.TopToBottom)
            self._body.setSpacing(18 if wide else 0)
            self._body.setStretch(0, 3 if wide else 0)
        return False

    def refresh(self) -> None:
        service = self.service
        self._date.setText(long_day(self.context.today))
        self._loader.load(lambda: (service.agenda.today(), service.people.portraits()), self._show)

    def wipe(self) -> None:
        self._today = None
        self._shown = {}
        self._building = iter(())
        for box in self._boxes.values():
            clear(box)

    def _show(self, found: tuple[Today, dict[EntityId, RecordId]]) -> None:
        today, self._portraits = found
        self._today = today
        self._nothing.setHidden(any(self._entries(today, part) for part in LEFT))
        self._right.setVisible(any(self._entries(today, part) for part in RIGHT))
        self.pane.ready()
        self._building = self._sections(today)
        self._build(self._building)

    def _build(self, steps: Iterator[None]) -> None:
        """Build one entry in each turn of the event loop, so that input never waits."""
        if steps is self._building and next(steps, True) is None:
            self.context.tasks.later(self, partial(self._build, steps))

    def _entries(self, today: Today, part: str) -> Sequence[Any]:
        if part == "confirm":
            return (*today.conflicts, *today.suggestions)
        entries: Sequence[Any] = getattr(today, part)
        return entries

    def _sections(self, today: Today) -> Iterator[None]:
        """Build anew only what has changed, so that an open menu elsewhere stays open."""
        for part, box in self._boxes.items():
            entries = self._entries(today, part)
            state = today.day, entries, self._counts[part]
            if state != self._shown.get(part):
                self._shown.pop(part, None)
                clear(box)
                yield from self._section(part, entries, box) if entries else ()
                self._shown[part] = state

    def _section(self, part: str, entries: Sequence[Any], box: QVBoxLayout) -> Iterator[None]:
        title, draw = self._sort(part)
        inside = column(gap=8, margins=(12, 9, 6, 9))
        add(box, label(title, "section"), panel(inside, "card"))
        for line in chain.from_iterable(map(draw, islice(entries, self._counts[part]))):
            add(inside, line)
            yield
        if (more := len(entries) - self._counts[part]) > 0:
            text = trn("Show {n} more", "Show {n} more", more)
            add(inside, row(Button(text, partial(self._unfold, part), "quiet"), 1))

    def _sort(self, part: str) -> tuple[str, Drawn]:
        context = self.context

        def reminder(one: Any) -> list[QLayout]:
            return [lines.reminder_line(context, self, self.service.now(), one)]

        def question(one: Any) -> list[QLayout]:
            asks = isinstance(one, Suggestion)
            return [
                lines.suggestion_line(context, one) if asks else lines.conflict_line(context, one)
            ]

        def present(one: Any) -> list[QLayout]:
            return [lines.presence_line(context, self._portraits.get(one.person), one)]

        sorts: dict[str, tuple[str, Drawn]] = {
            "overdue": (tr("Overdue"), reminder),
            "due": (tr("Due today"), reminder),
            "appointments": (tr("Calendar"), partial(lines.appointment_lines, context, self)),
            "coming": (tr("Coming"), reminder),
            "undated": (tr("Without a date"), reminder),
            "confirm": (tr("To confirm"), question),
            "promised": (tr("Promised by others"), reminder),
            "present": (tr("Who was here"), present),
            "yesterday": (tr("Yesterday"), lambda one: [lines.recap_line(context, one)]),
        }
        return sorts[part]

    def _unfold(self, part: str) -> None:
        if self._today:
            self._counts[part] = len(self._entries(self._today, part))
            self._show((self._today, self._portraits))

    def _ask(self) -> None:
        if text := self.entry.text().strip():
            self.entry.setText("")
            self.context.asked.emit(text)

    def _export(self) -> None:
        def told(count: int) -> None:
            self.context.told.emit(
                trn("{n} promise is exported.", "{n} promises are exported.", count)
            )

        def write(files: list[Path]) -> None:
            # The dialog has asked already whether to replace a file.
            self.context.tasks.run(self, partial(self.service.agenda.export, files[0], True), told)

        choose_files(self, tr("Export promises, not encrypted"), write, save_as="promises.ics")
