"""Search as you type, through all days."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from typing import cast

from PySide6.QtCore import QSignalBlocker, QSize, QTimer
from PySide6.QtWidgets import QDateEdit

from lifelog.dates.periods import day_bounds
from lifelog.domain.people import Standing
from lifelog.domain.record import Filter, Kind, Record
from lifelog.text.terms import matching_spans
from lifelog.text.topics import topic_terms
from lifelog.vault.people.store import Person
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import qdate, tr, trn
from lifelog_ui.kit.painting import Form, Row
from lifelog_ui.kit.pane import Pane
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import choice, column, label, panel, row
from lifelog_ui.parts.naming import row_of, when_and_where

PAUSE_MS = 220
RESULTS = 100
RANGE = -1
LEAD_IN = 70  # Characters that are shown before the first match.
LOOK_AGAIN_MS = 500
Found = list[tuple[Record, Row]]


def _marked(shown: Row, marks: frozenset[str]) -> Row:
    """Mark a row's matches, and begin a long text shortly before the first of them."""
    first = min((start for start, _ in matching_spans(shown.text[:5000], marks)), default=0)
    cut = shown.text.rfind(" ", 0, max(0, first - LEAD_IN))
    return replace(shown, text=f"…{shown.text[cut + 1 :]}" if cut > 0 else shown.text, marks=marks)


class SearchView(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._text = ""
        self._found = dict[str, Record]()
        kinds = (
            (tr("Everything"), ""),
            (tr("Speech"), Kind.SPEECH),
            (tr("Pictures"), Kind.FRAME),
            (tr("Writing"), Kind.WRITING),
            (tr("Facts"), Kind.FACT),
            (tr("Summaries"), Kind.SUMMARY),
            (tr("Chat"), Kind.MESSAGE),
        )
        days = (
            (tr("Any time"), 0),
            (tr("Today"), 1),
            (tr("Last 7 days"), 7),
            (tr("Last 30 days"), 30),
            (tr("Between…"), RANGE),
        )
        self._kind, self._days = choice(tr("Kind"), kinds), choice(tr("Time"), days)
        self._person = choice(tr("Person"), [(tr("Anyone"), "")])
        self.results = Rows(tr("Results"), context.pictures, Form(2, picture=QSize(64, 44)))
        self.results.opens_on_click = True
        self.pane = Pane(column(self.results, margins=(14, 8, 10, 4)))
        orders = (tr("Best match first"), 0), (tr("Newest first"), -1), (tr("Oldest first"), 1)
        self._order = choice(tr("Order"), orders)
        self._hint = label("", "small")
        self._first = self._day_field(tr("From"), context.today - timedelta(30))
        self._last = self._day_field(tr("Until"), context.today)
        boxes = self._kind, self._person, self._days, self._order
        for box in boxes:
            box.setMinimumContentsLength(9)
        self._range = panel(row(self._first, label(tr("to"), "muted", wrap=False), self._last, 1))
        self._range.hide()
        filters = column(row(*boxes, (self._hint, 1)), self._range, margins=(24, 2, 16, 10))
        self.setLayout(column(filters, panel(look="rule"), (self.pane, 1), gap=0))
        self._loader = self.loader(lambda why: self.pane.failed(why, self._search))
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._search)
        self._partial = False  # The results leave out days that were still being read.
        self._again = QTimer(self, singleShot=True, interval=LOOK_AGAIN_MS)
        self._again.timeout.connect(self._ask_if_read)
        self._rereader = self.loader(context.tasks.failed.emit)
        for box in boxes:
            box.currentIndexChanged.connect(self._search)
        context.player.serve(self.results)
        self.results.opened.connect(self._open)

    def look_for(self, text: str) -> None:
        if not self._text:
            self.pane.blank()
        self._text = text.strip()
        self._pause.start()

    def refresh(self) -> None:
        self.context.tasks.run(self, self.service.people.all, self._list_people)
        if self._found:  # Results keep their order while being read, but follow corrections.
            self._rereader.load(partial(self._reread, list(self._found)), self._fill)
        elif not self._pause.isActive():
            self._search()

    def wipe(self) -> None:
        self._rereader.cancel()
        self._partial = False
        self._found = {}
        self.results.fill([])

    def _day_field(self, name: str, day: date) -> QDateEdit:
        made = QDateEdit(qdate(day))
        made.setDisplayFormat(tr("d MMM yyyy"))
        made.setAccessibleName(name)
        made.dateChanged.connect(self._search)
        return made

    def _period(self) -> tuple[datetime | None, datetime | None]:
        if (days := self._days.currentData()) == RANGE:
            first, last = sorted(cast(date, f.date().toPython()) for f in (self._first, self._last))
            return day_bounds(first)[0], day_bounds(last)[1]
        return day_bounds(self.context.today - timedelta(days - 1))[0] if days else None, None

    def _list_people(self, people: list[Person]) -> None:
        box = self._person
        chosen = self._person.currentData()
        listed = (p for p in people if p.standing not in (Standing.PROVISIONAL, Standing.EXCLUDED))
        with QSignalBlocker(box):
            while box.count() > 1:
                box.removeItem(1)
            for person in sorted(listed, key=lambda person: person.label.casefold()):
                box.addItem(person.label, person.id)
            box.setCurrentIndex(max(0, box.findData(chosen)))

    def _search(self) -> None:
        self._range.setVisible(self._days.currentData() == RANGE)
        if not self._text:
            self._loader.cancel()
            return self.wipe()
        kind, person = self._kind.currentData(), self._person.currentData()
        where = Filter((Kind(kind),) if kind else (), *self._period(), person=person or None)
        if not self._found:
            self.pane.loading(tr("Searching…"))
        self._partial = False
        return self._loader.load(
            partial(self._find, self._text, where, self._order.currentData()), self._show
        )

    def _find(self, text: str, where: Filter, order: int) -> tuple[Found, bool]:
        """Return the results, and whether earlier days were left out so as not to wait for them."""
        ready = self.service.search.indexed_since()
        narrowed = bool(ready and (not where.since or where.since < ready))
        where = replace(where, since=ready) if narrowed else where
        found = self.service.search.matches(text, RESULTS, where)
        found.sort(key=lambda record: order * record.start.timestamp())
        return self._with_rows(found), narrowed

    def _reread(self, ids: list[str]) -> Found:
        return self._with_rows(self.service.records.get(ids))

    def _with_rows(self, records: list[Record]) -> Found:
        portraits = self.service.people.portraits()
        today = self.context.today
        marks = frozenset(topic_terms(self._text, or_all=True))
        return [
            (r, _marked(row_of(r, when_and_where(r, today), portraits), marks)) for r in records
        ]

    def _fill(self, found: Found) -> None:
        self._found = {record.id: record for record, _ in found}
        self.results.fill([shown for _, shown in found])

    def _show(self, result: tuple[Found, bool]) -> None:
        found, self._partial = result
        self._rereader.cancel()
        self._fill(found)
        self.results.scrollToTop()
        count = trn("{n} result", "{n} results", len(found)) if found else ""
        count = tr("The best {n}", n=RESULTS) if len(found) == RESULTS else count
        reading = tr("Earlier days are still being read. They will be searched in a moment.")
        self._hint.setText(reading if self._partial else count)
        if self._partial:
            self._again.start()
        if found:
            self.pane.ready()
        elif self._partial:
            self.pane.empty("search", tr("Nothing in the latest days"), "")
        else:
            self.pane.empty("search", tr("Nothing found"), tr("Try other words, or wider filters."))

    def _ask_if_read(self) -> None:
        def told(ready: datetime | None) -> None:
            if self._partial:
                if ready:
                    self._again.start()
                else:
                    self._search()

        self.context.tasks.run(self, self.service.search.indexed_since, told)

    def _open(self, key: str) -> None:
        self.context.record_wanted.emit(self._found[key])
