"""A grid of the things that were seen, and beside it the history of one."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLineEdit

from lifelog.recall.things.history import Change, Event
from lifelog.service.parts.things import Thing
from lifelog.vault.forget.select import Selection
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import dotted, moment, tr
from lifelog_ui.kit.dialogs import ask_text
from lifelog_ui.kit.painting import Form, Row
from lifelog_ui.kit.pane import Pane
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import Button, column, label, panel, row
from lifelog_ui.parts.cards import enlarge
from lifelog_ui.parts.forgetting import ForgetDialog
from lifelog_ui.parts.marked import marked

TILE, SMALL = QSize(176, 116), QSize(88, 58)
HISTORY_PX = 320


class ThingsView(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._things: dict[str, Thing] = {}
        self.search = QLineEdit(placeholderText=tr("Look for anything"), clearButtonEnabled=True)
        self.search.setAccessibleName(tr("Look for anything"))
        self.grid = Rows(tr("Things"), context.pictures, Form(1, picture=TILE, tiles=True))
        self.events = Rows(tr("History"), context.pictures, Form(0, note=True, picture=SMALL))
        self.pane = Pane(column(self.grid, margins=(10, 0, 0, 0)))
        self._title = label("", "heading")
        self.deny = Button(tr("That is not it"), self._deny, icon="close")
        self.forget = Button(tr("Forget…"), self._forget, "danger", "forget")
        naming = Button(tr("Name…"), self._name, icon="edit")
        tools = column(naming, row(self.deny, 1, self.forget))
        self._side = panel(column(self._title, self.events, tools, margins=14))
        self._side.setFixedWidth(HISTORY_PX)
        head = row(label(tr("Things"), "heading"), 1, (self.search, 1), margins=(20, 14, 14, 6))
        self.setLayout(row((panel(column(head, (self.pane, 1), gap=0)), 1), self._side, gap=0))
        self._loader = self.loader(lambda why: self.pane.failed(why, self.refresh))
        self._history = self.loader(context.tasks.failed.emit)
        self._sought = ""
        self.search.returnPressed.connect(self._seek)
        self.search.textChanged.connect(lambda text: None if text else self._seek())
        self.grid.marked.connect(self._open)
        self.grid.opened.connect(lambda key: enlarge(context, self, _picture(self._things[key])))
        self.events.opened.connect(partial(enlarge, context, self))
        self._side.hide()
        self.pane.loading()

    def refresh(self) -> None:
        things = self.service.things
        work = partial(things.find, self._sought) if self._sought else things.all
        self._loader.load(work, self._show)

    def wipe(self) -> None:
        self._things = {}
        self.grid.fill([])
        self._open()

    def _seek(self) -> None:
        self._sought = self.search.text().strip()
        self.pane.loading()
        self.refresh()

    def _show(self, found: list[Thing]) -> None:
        self._things = {f"{thing.name} {thing.frame.id}": thing for thing in found}
        self.grid.fill([self._tile(key, thing) for key, thing in self._things.items()])
        self._open()
        if found:
            self.pane.ready()
        elif self._sought:
            self.pane.empty("search", tr("Not seen"), tr("No picture that is kept shows that."))
        else:
            hint = tr("Things show here once the camera or an imported photo has them in view.")
            self.pane.empty("things", tr("No things yet"), hint)

    def _tile(self, key: str, thing: Thing) -> Row:
        name = thing.name.capitalize() if thing.sure else tr("Perhaps: {name}", name=thing.name)
        when = moment(thing.frame.start, self.context.today)
        return Row(key, name, thing.place, when, picture=_picture(thing))

    def _chosen(self) -> Thing | None:
        return self._things.get(self.grid.key or "")

    def _open(self) -> None:
        self._history.cancel()
        self.events.fill([])
        self._side.setVisible(bool(thing := self._chosen()))
        self._title.setText(thing.name.capitalize() if thing else "")
        if thing:
            self._history.load(partial(self.service.things.history, thing.name), self._show_history)

    def _show_history(self, events: list[Event]) -> None:
        words = {Change.APPEARED: tr("Seen"), Change.MOVED: tr("Moved"), Change.GONE: tr("Gone")}
        self.events.fill(
            [
                Row(
                    picture := marked(event.frame.id, event.frame.box),
                    dotted(words[event.change], "" if event.change is Change.GONE else event.place),
                    note=moment(event.frame.start, self.context.today),
                    picture=picture,
                )
                for event in events
            ]
        )

    def _name(self) -> None:
        def save(kind: str, name: str) -> None:
            work = partial(self.service.things.give_name, kind, name)
            self.context.correct(work, tr("You can now ask for it by that name."))

        if thing := self._chosen():
            hint = tr("Up to three words, such as “work bag”. What looks like it is found by them.")
            saving = partial(save, thing.name)
            ask_text(
                self.window(), self.context.erased, tr("Its name"), hint, "", saving, long=False
            )

    def _deny(self) -> None:
        if thing := self._chosen():
            work = partial(self.service.things.deny, thing.name, thing.frame.id)
            self.context.correct(work, tr("That will not be taken for it again."))

    def _forget(self) -> None:
        def offer(frames: list[str]) -> None:
            if frames:
                ForgetDialog(
                    self.context, self, Selection(ids=tuple(frames)), tr("Forget its pictures?")
                )

        if thing := self._chosen():
            self.context.tasks.run(self, partial(self.service.things.pictures, thing.name), offer)


def _picture(thing: Thing) -> str:
    return marked(thing.frame.id, thing.frame.box)
