"""The facts on the left, and one of them on the right."""

from functools import partial

from lifelog.domain.record import FactList
from lifelog_ui.context import AppContext, View
from lifelog_ui.facts.fact import FactDetails, details_of, fact_page, weight_of
from lifelog_ui.i18n import dotted, due_words, short_day, tr
from lifelog_ui.kit.painting import Form, Row
from lifelog_ui.kit.pane import Pane
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import Button, Scroll, column, field, label, panel, row, tabs
from lifelog_ui.parts.naming import flags, sort_of

PAGE = 100
LISTS = list(FactList)


class FactsView(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._count = PAGE
        self._total = 0
        self._wanted = ""
        self.shown: FactDetails | None = None
        titles = tr("Current"), tr("Promises"), tr("In doubt"), tr("Pinned"), tr("Past")
        self.tabs = tabs(tr("Lists"), titles)
        self._find = field(tr("Find a fact"))
        self._find.setClearButtonEnabled(True)
        self._find.setMaximumWidth(280)
        self.rows = Rows(tr("Facts"), context.pictures, Form(2, title=False, note=True))
        self.page = Scroll()
        self._list, self._detail = Pane(column(self.rows, margins=(14, 8, 4, 4))), Pane(self.page)
        self._detail.setMinimumWidth(400)
        self._list.setProperty("look", "column")
        undo = Button(tr("Undo the last change"), context.undo, "quiet", "undo", bare=True)
        top = row(label(tr("Memory"), "title", wrap=False), 1, (self._find, 3), undo)
        head = column(top, self.tabs, margins=(24, 16, 14, 0))
        body = row((self._list, 5), (self._detail, 6), gap=0)
        self.setLayout(column(head, panel(look="rule"), (body, 1), gap=0))
        self._facts = self.loader(lambda why: self._list.failed(why, self.refresh))
        self._fact = self.loader(lambda why: self._detail.failed(why, self.refresh))
        self.tabs.currentChanged.connect(self._narrow)
        self._find.textChanged.connect(self._narrow)
        self.rows.chosen.connect(self._choose)
        self.rows.ran_out.connect(self._more)
        self._list.loading()

    def go(self, place: str) -> None:
        """Open a list by its name, or a fact by its id."""
        if place in LISTS:
            self.tabs.setCurrentIndex(LISTS.index(FactList(place)))
        elif place:
            self._wanted = place
            self.rows.choose(place)
            self._detail.show()
            self._open(place)

    def refresh(self) -> None:
        service = self.service
        today = self.context.today
        find = partial(
            service.facts.page, LISTS[self.tabs.currentIndex()], self._find.text(), self._count
        )

        def work() -> tuple[list[Row], int, int]:
            page = find()
            rows = [
                Row(
                    fact.id,
                    text=fact.text,
                    flag=flags(fact),
                    note=dotted(
                        sort_of(fact),
                        due_words(fact.due, today)
                        if fact.due
                        else short_day(fact.start.astimezone().date(), today),
                        weight_of(fact) if fact.weight > 1 else "",
                    ),
                )
                for fact in page.records
            ]
            return rows, page.total, service.facts.count_doubted()

        self._facts.load(work, lambda found: self._show(*found))

    def wipe(self) -> None:
        self.shown, self._wanted = None, ""
        self.rows.fill([])
        self.page.put(column())

    def _narrow(self) -> None:
        self._count = PAGE
        self._wanted = ""
        self.rows.choose(None)
        self.rows.scrollToTop()
        self.refresh()

    def _more(self) -> None:
        if len(self.rows.rows) == self._count < self._total:
            self._count += PAGE
            self.refresh()

    def _show(self, rows: list[Row], total: int, doubted: int) -> None:
        self._total = total
        title = tr("In doubt ({n})", n=doubted) if doubted else tr("In doubt")
        self.tabs.setTabText(LISTS.index(FactList.DOUBTED), title)
        self.rows.fill(rows)
        if rows:
            self._list.ready()
        else:
            self._show_nothing()
        key = self._wanted or self.rows.key or (rows[0].key if rows else None)
        if key != self.rows.key:
            self.rows.choose(key)
        self._detail.setVisible(bool(key))
        if key:
            self._open(key)
        else:
            self._fact.cancel()
            self._show_fact(None)

    def _show_nothing(self) -> None:
        title, hint = (
            (tr("No facts yet"), tr("Lifelog notes what it hears. You can also tell it in Chat.")),
            (tr("No open promises"), tr("What you and others promise is listed here until done.")),
            (tr("Nothing to settle"), tr("Facts that may conflict wait here for you to decide.")),
            (tr("Nothing is pinned"), tr("Pin a fact or a line of speech to keep it for good.")),
            (tr("Nothing has changed yet"), tr("Facts that no longer hold are kept here.")),
        )[self.tabs.currentIndex()]
        if self._find.text().strip():
            self._list.empty("search", tr("No such fact"), tr("Try other words, or another list."))
        else:
            chat = tr("Go to Chat"), partial(self.context.view_wanted.emit, "chat", "")
            offers = [chat] if self.tabs.currentIndex() == 0 else []
            self._list.empty("memory", title, hint, *offers)

    def _choose(self, key: str) -> None:
        self._wanted = ""
        self._open(key)

    def _open(self, key: str) -> None:
        self._detail.loading()
        self._fact.load(partial(details_of, self.service, key), self._show_fact)

    def _show_fact(self, found: FactDetails | None) -> None:
        if found != self.shown:
            same = found and self.shown and found.history.record.id == self.shown.history.record.id
            self.page.put(fact_page(self.context, self, found) if found else column(), bool(same))
        self.shown = found
        self._detail.ready()
