"""A person's faces or turns of speech, from which those of someone else can be taken."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.record import Kind, Record
from lifelog.vault.people.store import Person
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import tr
from lifelog_ui.kit.painting import Form, Row
from lifelog_ui.kit.pane import Pane
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import Button, column, label, panel, row
from lifelog_ui.parts.naming import row_of, when_and_where

PAGE = 60


class Samples(View):
    def __init__(self, context: AppContext, kind: Kind) -> None:
        super().__init__(context)
        self._kind = kind
        self._count = PAGE
        self._faces = kind is Kind.SIGHTING
        self._person: Person | None = None
        self._records: dict[str, Record] = {}
        form = (
            Form(0, picture=QSize(104, 104), tiles=True)
            if self._faces
            else Form(1, title=False, note=True)
        )
        name = tr("Faces") if self._faces else tr("Voice")
        self.rows = Rows(name, context.pictures, form, several=True)
        self._deny = Button(tr("Not them"), partial(self._take_away, False))
        self._deny.setToolTip(tr("Each goes to whoever it fits best."))
        self._split = Button(tr("Split off"), partial(self._take_away, True))
        self._split.setToolTip(tr("They become one new person."))
        hint = label(tr("Select any that are someone else."), "small")
        self._portrait = Button(tr("Use as portrait"), self._choose_portrait)
        portrait = self._portrait if self._faces else None
        foot = row((hint, 1), portrait, self._deny, self._split, margins=(24, 8, 16, 8))
        listed = column(self.rows, margins=(14, 8, 4, 0))
        self.pane = Pane(column(listed, panel(look="rule"), foot, gap=0))
        self.setLayout(column(self.pane))
        self._loader = self.loader(lambda why: self.pane.failed(why, self.refresh))
        context.player.serve(self.rows)
        self.rows.marked.connect(self._offer)
        self.rows.ran_out.connect(self._more)
        self.rows.opened.connect(self._open)
        self._offer()

    def put(self, person: Person) -> None:
        if not self._person or self._person.id != person.id:
            self._loader.cancel()
            self.wipe()
            self._count = PAGE
            self.pane.loading()
        self._person = person
        self.outdate()

    def refresh(self) -> None:
        if person := self._person:
            self._loader.load(partial(self._find, person.id, self._count), self._show)

    def wipe(self) -> None:
        self._records = {}
        self.rows.fill([])

    def _find(self, person: EntityId, count: int) -> list[tuple[Record, Row]]:
        today = self.context.today
        found = self.service.people.samples(person, self._kind, count)
        return [
            (r, replace(row_of(r, ""), title="", face="", note=when_and_where(r, today)))
            for r in found
        ]

    def _show(self, found: list[tuple[Record, Row]]) -> None:
        self._records = {record.id: record for record, _ in found}
        self.rows.fill([shown for _, shown in found])
        hint = tr("If they are listed a second time, merge the two.")
        if found:
            self.pane.ready()
        elif self._faces:
            self.pane.empty("camera", tr("Not seen yet"), hint)
        else:
            self.pane.empty("microphone", tr("Not heard yet"), hint)

    def _more(self) -> None:
        if len(self._records) == self._count:
            self._count += PAGE
            self.refresh()

    def _open(self, key: str) -> None:
        self.context.record_wanted.emit(self._records[key])

    def _offer(self) -> None:
        for button in (self._deny, self._split):
            button.setEnabled(bool(self.rows.keys))
        self._portrait.setEnabled(len(self.rows.keys) == 1)

    def _choose_portrait(self) -> None:
        if self._person and self.rows.key:
            work = partial(self.service.people.choose_portrait, self._person.id, self.rows.key)
            self.context.correct(work, tr("That is now their portrait."))

    def _take_away(self, together: bool) -> None:
        if person := self._person:
            way = self.service.people.split if together else self.service.people.deny
            said = tr("Split off as a new person.") if together else tr("Taken away from them.")
            self.context.correct(partial(way, person.id, [*map(RecordId, self.rows.keys)]), said)
