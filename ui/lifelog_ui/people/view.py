"""A grid of faces, which opens on one person or on the open questions."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QStackedWidget

from lifelog.domain.people import Standing
from lifelog.service.parts.people import Acquaintance
from lifelog.vault.people.store import Person
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import tr
from lifelog_ui.kit.dialogs import Dialog
from lifelog_ui.kit.painting import Form
from lifelog_ui.kit.pane import Pane
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import Button, Scroll, column, field, label, panel, row
from lifelog_ui.parts.enrolment import Enrolment
from lifelog_ui.people.listing import rows_of
from lifelog_ui.people.person import PersonPage
from lifelog_ui.people.suggestions import Asked, suggestions_page, with_evidence

QUESTIONS = "questions"
TILES = Form(1, note=True, picture=QSize(124, 124), tiles=True)


class PeopleView(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._people: list[Acquaintance] = []
        self._asked: Asked = []
        self._questions, self._wanted = 0, ""
        self._opened = ""
        self._find = field(tr("Find a person"))
        self.rows = Rows(tr("People"), context.pictures, TILES)
        self._find.setMaximumWidth(280)
        self._introduce = Button(tr("Introduce yourself…"), self._enrol)
        self._ask = Button("", partial(self._open, QUESTIONS), icon="question")
        self._hidden = Button(tr("Show the hidden"), self._list, "quiet")
        self._hidden.setCheckable(True)
        self.person = PersonPage(context, self._follow)
        self.questions = Scroll()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.person)
        self._stack.addWidget(self.questions)
        back = Button(tr("All people"), partial(self._open, ""), "quiet", "back")
        self._detail = panel(column(row(back, 1, margins=(16, 10, 0, 0)), self._stack, gap=0))
        tools = self._hidden, self._ask, self._introduce, (self._find, 3)
        head = row(label(tr("People"), "title", wrap=False), 1, *tools, margins=(24, 16, 16, 4))
        self._faces = Pane(column(self.rows, margins=(14, 4, 4, 0)))
        self._grid = panel(column(head, (self._faces, 1), gap=0))
        self.pane = Pane(column(self._grid, self._detail, gap=0))
        self._detail.hide()
        self.setLayout(column(self.pane))
        self._loader = self.loader(lambda why: self.pane.failed(why, self.refresh))
        self._find.textChanged.connect(self._list)
        self.rows.opens_on_click = True
        self.rows.opened.connect(self._open)
        self.pane.loading()

    def go(self, place: str) -> None:
        if place:
            self._find.clear()
            self._wanted = place
            self.outdate()
        else:
            self._open("")

    def refresh(self) -> None:
        service = self.service

        def work() -> tuple[list[Acquaintance], Asked, int]:
            suggestions = service.people.suggestions()
            return (
                service.people.acquaintances(),
                with_evidence(service, suggestions),
                len(suggestions),
            )

        self._loader.load(work, lambda found: self._show(*found))

    def wipe(self) -> None:
        self._people, self._asked = [], []
        self.rows.fill([])
        self.person.wipe()
        self.questions.put(column())

    def _follow(self, person: Person) -> None:
        self._find.clear()
        self._wanted = person.id

    def _show(self, people: list[Acquaintance], asked: Asked, questions: int) -> None:
        if (asked, questions) != (self._asked, self._questions):
            self.questions.put(suggestions_page(self.context, asked, questions))
        self._people = people
        self._asked = asked
        self._questions = questions
        enrolled = any(one.person.standing is Standing.OWNER for one in people)
        self._introduce.setHidden(enrolled or self.context.sample)
        self._list()
        if people:
            self.pane.ready()
        else:
            hint = tr("Everyone whom Lifelog sees or hears is listed here, for you to name.")
            offers = [] if self.context.sample else [(tr("Introduce yourself…"), self._enrol)]
            self.pane.empty("people", tr("Nobody yet"), hint, *offers)

    def _list(self) -> None:
        typed = self._find.text()
        today = self.context.today
        listed = [
            one for one in self._people if typed or self._hidden.isChecked() or not one.hidden
        ]
        self.rows.fill(rows_of(listed, typed, today))
        self._hidden.setVisible(any(one.hidden for one in self._people))
        self._ask.show_as(tr("To confirm ({n})", n=self._questions), "question")
        self._ask.setVisible(bool(self._questions))
        if self.rows.rows or not typed:
            self._faces.ready()
        else:
            self._faces.empty("search", tr("Nobody of that name"), tr("Try fewer letters."))
        self._open(self._wanted or self._opened)

    def _open(self, key: str) -> None:
        """Show a person or the questions or, if there is no such thing, the grid."""
        self._wanted = ""  # A list that is still loading must not undo the owner's later choice.
        asks = key == QUESTIONS and self._questions
        self._opened = key if asks or any(one.person.id == key for one in self._people) else ""
        self._grid.setHidden(bool(self._opened))
        self._detail.setVisible(bool(self._opened))
        self._stack.setCurrentWidget(self.questions if key == QUESTIONS else self.person)
        for one in self._people:
            if one.person.id == key:
                self.person.put(one, self._people)

    def _enrol(self) -> None:
        title, close = tr("Introduce yourself"), tr("Close")
        enrolment = Enrolment(self.context)
        dialog = Dialog(self.window(), title, enrolment, yes=close, no=None, look="")
        dialog.yes.setDefault(False)
        dialog.setFixedWidth(680)
        enrolment.setFocus()
        dialog.open()
