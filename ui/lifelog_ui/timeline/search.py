"""Search as you type, through all days."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, QTimer

from lifelog.dates.periods import day_bounds
from lifelog.domain.people import Standing
from lifelog.domain.record import Filter, Kind, Record
from lifelog.vault.people.store import Person
from lifelog_ui.context import Desk, View
from lifelog_ui.i18n import tr
from lifelog_ui.kit.painting import Form, Row
from lifelog_ui.kit.pane import Pane
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import choice, column, label, panel, row
from lifelog_ui.parts.naming import row_of, when_and_where

PAUSE_MS = 220
RESULTS = 40
LOOK_AGAIN_MS = 500
Found = list[tuple[Record, Row]]


class SearchView(View):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._text, self._found = "", dict[str, Record]()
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
        )
        self._kind, self._days = choice(tr("Kind"), kinds), choice(tr("Time"), days)
        self._person = choice(tr("Person"), [(tr("Anyone"), "")])
        self.results = Rows(tr("Results"), desk.pictures, Form(2, picture=QSize(64, 44)))
        self.results.opens_on_click = True
        self.pane = Pane(column(self.results, margins=(14, 8, 10, 4)))
        self._hint = hint = label(tr("The best match is first."), "small")
        filters = row(self._kind, self._person, self._days, (hint, 1), margins=(24, 2, 16, 10))
        self.setLayout(column(filters, panel(look="rule"), (self.pane, 1), gap=0))
        self._loader = self.loader(lambda why: self.pane.failed(why, self._search))
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._search)
        self._partial = False  # The results leave out days that were still being read.
        self._again = QTimer(self, singleShot=True, interval=LOOK_AGAIN_MS)
        self._again.timeout.connect(self._ask_if_read)
        self._rereader = self.loader(desk.tasks.failed.emit)
        for box in (self._kind, self._person, self._days):
            box.currentIndexChanged.connect(self._search)
        desk.player.serve(self.results)
        self.results.opened.connect(self._open)

    def look_for(self, text: str) -> None:
        if not self._text:
            self.pane.blank()
        self._text = text.strip()
        self._pause.start()

    def refresh(self) -> None:
        self.desk.tasks.run(self, self.service.people.all, self._list_people)
        if self._found:  # Results keep their order while being read, but follow corrections.
            self._rereader.load(partial(self._reread, list(self._found)), self._fill)
        elif not self._pause.isActive():
            self._search()

    def wipe(self) -> None:
        self._rereader.cancel()
        self._partial = False
        self._found = {}
        self.results.fill([])

    def _list_people(self, people: list[Person]) -> None:
        box, chosen = self._person, self._person.currentData()
        listed = (p for p in people if p.standing not in (Standing.PROVISIONAL, Standing.EXCLUDED))
        with QSignalBlocker(box):
            while box.count() > 1:
                box.removeItem(1)
            for person in sorted(listed, key=lambda person: person.label.casefold()):
                box.addItem(person.label, person.id)
            box.setCurrentIndex(max(0, box.findData(chosen)))

    def _search(self) -> None:
        if not self._text:
            self._loader.cancel()
            return self.wipe()
        kind, days, today = self._kind.currentData(), self._days.currentData(), self.desk.today
        since = day_bounds(today - timedelta(days - 1))[0] if days else None
        where = Filter(
            (Kind(kind),) if kind else (), since, person=self._person.currentData() or None
        )
        if not self._found:
            self.pane.loading(tr("Searching…"))
        self._partial = False
        return self._loader.load(partial(self._find, self._text, where), self._show)

    def _find(self, text: str, where: Filter) -> tuple[Found, bool]:
        """With whether earlier days were left out, so as not to wait for them."""
        ready = self.service.search.indexed_since()
        narrowed = bool(ready and (not where.since or where.since < ready))
        where = replace(where, since=ready) if narrowed else where
        return self._with_rows(self.service.search.records(text, RESULTS, where)), narrowed

    def _reread(self, ids: list[str]) -> Found:
        return self._with_rows(self.service.records.get(ids))

    def _with_rows(self, records: list[Record]) -> Found:
        portraits, today = self.service.people.portraits(), self.desk.today
        return [(r, row_of(r, when_and_where(r, today), portraits)) for r in records]

    def _fill(self, found: Found) -> None:
        self._found = {record.id: record for record, _ in found}
        self.results.fill([shown for _, shown in found])

    def _show(self, result: tuple[Found, bool]) -> None:
        found, self._partial = result
        self._rereader.cancel()
        self._fill(found)
        self.results.scrollToTop()
        reading = tr("Earlier days are still being read. They will be searched in a moment.")
        self._hint.setText(reading if self._partial else tr("The best match is first."))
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
                self._again.start() if ready else self._search()

        self.desk.tasks.run(self, self.service.search.indexed_since, told)

    def _open(self, key: str) -> None:
        self.desk.record_wanted.emit(self._found[key])
