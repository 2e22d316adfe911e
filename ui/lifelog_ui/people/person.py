"""One person: what is known and held of them, and what the owner can do about it."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from lifelog.domain.people import Standing
from lifelog.domain.record import Kind, Record
from lifelog.domain.summaries import Summary
from lifelog.service.parts.people import Acquaintance, Profile
from lifelog.text.format import shortened
from lifelog.vault.forget.select import Selection
from lifelog.vault.people.store import Person
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import dotted, moment, tr, trn
from lifelog_ui.kit.dialogs import ask_text
from lifelog_ui.kit.painting import Form, Row
from lifelog_ui.kit.pane import Pane
from lifelog_ui.kit.pictures import Picture
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import (
    Action,
    Button,
    Item,
    Scroll,
    add,
    clear,
    column,
    label,
    menu,
    panel,
    row,
    tabs,
)
from lifelog_ui.parts.forgetting import ForgetDialog
from lifelog_ui.parts.working import export
from lifelog_ui.people.graph import Graph
from lifelog_ui.people.listing import Choosing, choose_person, standing_word
from lifelog_ui.people.samples import Samples
from lifelog_ui.tasks import Loader

FACTS_SHOWN = 12
TALKS_SHOWN = 4


def _identity(one: Acquaintance) -> object:
    return one.person.id, one.person.label, one.person.standing, one.hidden


def _talk_row(talk: Record, today: date) -> Row:
    summary = Summary.of(talk)
    text = summary.gist.text if summary.gist else " ".join(summary.lines)
    return Row(talk.id, summary.title, text, aside=moment(talk.start, today))


class PersonPage(QWidget):
    def __init__(self, context: AppContext, follow: Callable[[Person], object]) -> None:
        """`follow` gets whom a correction has made of them."""
        super().__init__()
        self._context = context
        self._service = context.service
        self._follow = follow
        self._shown: Acquaintance | None = None
        self._profile: Profile | None = None
        self._everyone: Sequence[Acquaintance] = ()
        self._head = row(gap=16)
        self._tool_box = row()
        self._about = Scroll()
        self.about = Pane(self._about)
        self.faces, self.voice = Samples(context, Kind.SIGHTING), Samples(context, Kind.SPEECH)
        self.tabs = tabs(tr("Person"), (tr("About"), tr("Faces"), tr("Voice")))
        stack = QStackedWidget()
        for page in (self.about, self.faces, self.voice):
            stack.addWidget(page)
        self.tabs.currentChanged.connect(stack.setCurrentIndex)
        top = column(
            row((self._head, 1), self._tool_box), self.tabs, gap=10, margins=(24, 18, 16, 0)
        )
        self.setLayout(column(top, panel(look="rule"), (stack, 1), gap=0))
        self._loader = Loader(context.tasks, self, lambda why: self.about.failed(why, self._load))

    def put(self, one: Acquaintance, everyone: Sequence[Acquaintance]) -> None:
        before = self._shown
        self._shown = one
        self._everyone = everyone
        if one != before:
            self._show_head(one)
        # Not whenever they are heard again, which would close an open menu.
        if not before or _identity(before) != _identity(one):
            self._profile = None
            clear(self._tool_box)
            add(self._tool_box, self._tools(one.person))
        if not before or before.person.id != one.person.id:
            self.about.blank()
            self.about.loading()
        self.faces.put(one.person)
        self.voice.put(one.person)
        self._load()

    def wipe(self) -> None:
        self._loader.cancel()
        self._shown = self._profile = None
        self._everyone = ()
        clear(self._head)
        clear(self._tool_box)
        self._about.put(column())

    def _load(self) -> None:
        if self._shown:
            person = self._shown.person
            self._loader.load(
                partial(self._service.people.profile, person.id), partial(self._show, person)
            )

    def _show_head(self, one: Acquaintance) -> None:
        context, person = self._context, one.person
        seen = (
            tr("Last met: {when}", when=moment(met, context.today)) if (met := one.last_met) else ""
        )
        days = trn("on {n} day", "on {n} days", person.days) if person.days > 1 else ""
        also = tr("Also called {names}", names=", ".join(person.aliases)) if person.aliases else ""
        words = column(
            1,
            label(shortened(person.label, 60), "title"),
            label(dotted(standing_word(person), seen, days), "muted"),
            label(also, "small") if also else None,
            1,
            gap=0,
        )
        portrait = Picture(
            context.pictures, QSize(72, 72), tr("Portrait"), one.portrait, person.label
        )
        clear(self._head)
        add(self._head, portrait, (words, 1))

    def _tools(self, person: Person) -> Item:
        context, service = self._context, self._service
        selection = Selection(person=person.id)
        name = shortened(person.label, 60)
        forget = partial(ForgetDialog, context, self, selection, tr("Forget {name}?", name=name))
        if person.standing is Standing.EXCLUDED:
            return row(Button(tr("Stop excluding…"), forget))
        title = tr("Erase {name}, and never record them again?", name=name)
        television = partial(service.people.mark_television, person.id)
        others: list[tuple[str, Action]] = [
            (
                tr("This is the television"),
                partial(context.correct, television, tr("Marked as the television.")),
            ),
            (tr("Exclude…"), partial(ForgetDialog, context, self, selection, title, True)),
        ]
        others = {Standing.OWNER: [], Standing.TELEVISION: others[1:]}.get(person.standing, others)
        hidden = bool(self._shown and self._shown.hidden)
        said = tr("They are listed again.") if hidden else tr("Hidden. They are still recorded.")
        hide = partial(context.correct, partial(service.people.hide, person.id, not hidden), said)
        mark = partial(service.people.mark_owner, person.id)
        me = tr("This is me"), partial(context.correct, mark, tr("Marked as you."), self._follow)
        more = Button(tr("More about them"), look="quiet", icon="more", bare=True)
        menu(
            more,
            *([] if person.standing in (Standing.OWNER, Standing.TELEVISION) else [me]),
            (tr("Merge with…"), partial(self._choose_same, person)),
            (tr("Add another name…"), partial(self._alias, person)),
            (tr("Export what is held…"), partial(export, context, self, person.id)),
            (tr("List them again") if hidden else tr("Hide from this list"), hide),
            None,
            *others,
            (tr("Forget…"), forget),
        )
        naming = (tr("Rename…"), "") if person.name else (tr("Name…"), "primary")
        return row(Button(naming[0], partial(self._name, person), naming[1]), more, gap=4)

    def _name(self, person: Person) -> None:
        def save(name: str) -> None:
            work = partial(self._service.people.rename, person.id, name)
            self._context.correct(
                work, tr("Saved. Earlier conversations now show this name."), self._follow
            )

        hint = tr("All that they have said gets this name, and so does what they say from now on.")
        erased = self._context.erased
        name = person.name or ""
        ask_text(self.window(), erased, tr("Their name"), hint, name, save, long=False)

    def _alias(self, person: Person) -> None:
        def save(alias: str) -> None:
            self._context.correct(
                partial(self._service.people.add_alias, person.id, alias), tr("Added.")
            )

        hint = tr("A nickname or a role, such as “Mum”. You can ask by it.")
        ask_text(
            self.window(), self._context.erased, tr("Another name"), hint, "", save, long=False
        )

    def _choose_same(self, person: Person) -> None:
        words = Choosing(
            title=tr("Who else is {name}?", name=shortened(person.label, 60)),
            name=tr("The same person"),
            hint=tr("The two become one person. You can undo it."),
            yes=tr("Merge"),
        )
        others = [one for one in self._everyone if one.person.id != person.id]
        choose_person(self._context, self, words, others, partial(self._merge, person))

    def _merge(self, person: Person, other: str) -> None:
        work = partial(self._service.people.merge, person.id, other)
        self._context.correct(work, tr("Merged into one person."), self._follow)

    def _show(self, person: Person, profile: Profile) -> None:
        if person.standing is Standing.EXCLUDED:
            hint = tr("Only their name and face and voice samples stay, to leave them out.")
            self.about.empty("check", tr("Never recorded"), hint)
        elif not (profile.facts or profile.edges or profile.conversations):
            hint = tr(
                "Your conversations with them will be listed here, and what is known of them."
            )
            self.about.empty("chat", tr("No conversations yet"), hint)
        else:
            if profile != self._profile:
                self._about.put(self._profile_page(person, profile), keep_place=bool(self._profile))
            self.about.ready()
        self._profile = profile

    def _history(self, profile: Profile) -> QWidget:
        context = self._context
        talks = {talk.id: talk for talk in profile.conversations}
        listed = Rows(tr("Conversations"), context.pictures, Form(1))
        listed.fill([_talk_row(talk, context.today) for talk in talks.values()])
        listed.opens_on_click = True
        listed.opened.connect(lambda key: context.record_wanted.emit(talks[key]))
        room = TALKS_SHOWN if profile.facts or profile.edges else 2 * TALKS_SHOWN
        listed.setFixedHeight(listed.sizeHintForRow(0) * min(len(talks), room) + 2)
        return panel(column(listed, margins=3), "card")

    def _profile_page(self, person: Person, profile: Profile) -> QLayout:
        parts: list[Item] = []
        if profile.conversations:
            parts += [label(tr("Your conversations"), "section"), self._history(profile)]
        if profile.edges:
            graph = panel(column(Graph(person.label, profile.edges), margins=6), "card")
            parts += [label(tr("Relations and things"), "section"), graph]
        if profile.facts:
            lines = (
                row(
                    (label(shortened(fact.text, 300)), 1),
                    Button(
                        tr("Show in Memory"),
                        partial(self._context.record_wanted.emit, fact),
                        "quiet",
                        "next",
                        bare=True,
                    ),
                )
                for fact in profile.facts[:FACTS_SHOWN]
            )
            card = panel(column(*lines, gap=6, margins=(12, 6, 6, 6)), "card")
            parts += [label(tr("What Lifelog knows"), "section"), card]
        return column(*parts, 1, gap=6, margins=(24, 8, 18, 18))
