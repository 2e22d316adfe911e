"""People as rows, and the choice of one of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from PySide6.QtWidgets import QWidget

from lifelog.domain.names import name_contains
from lifelog.domain.people import Standing
from lifelog.service.parts.people import Acquaintance
from lifelog.vault.people.store import Person
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import dotted, short_day, tr
from lifelog_ui.kit.dialogs import Dialog
from lifelog_ui.kit.painting import AVATAR, Form, Row
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import column, field, label, panel

FORM = Form(0, note=True, picture=AVATAR)
ORDER = (
    Standing.OWNER,
    Standing.KNOWN,
    Standing.PROVISIONAL,
    Standing.TELEVISION,
    Standing.EXCLUDED,
)


def standing_word(person: Person) -> str:
    return {
        Standing.OWNER: tr("You"),
        Standing.PROVISIONAL: tr("Stranger"),
        Standing.TELEVISION: tr("Television"),
        Standing.EXCLUDED: tr("Excluded"),
    }.get(person.standing, "")


def rows_of(people: Sequence[Acquaintance], typed: str, today: date) -> list[Row]:
    return [
        Row(
            one.person.id,
            one.person.label,
            note=dotted(
                tr("Hidden") if one.hidden else standing_word(one.person),
                short_day(one.last_met.date(), today) if one.last_met else "",
            ),
            picture=one.portrait,
            face=one.person.label,
        )
        for one in sorted(people, key=lambda one: ORDER.index(one.person.standing))
        if any(name_contains(name, typed) for name in (one.person.label, *one.person.aliases))
    ]


@dataclass(frozen=True)
class Choosing:
    """The words of a dialog in which a person is chosen."""

    title: str
    name: str  # Of its list.
    hint: str
    yes: str


def choose_person(
    context: AppContext,
    parent: QWidget,
    words: Choosing,
    among: Sequence[Acquaintance],
    chosen: Callable[[str], object],
) -> None:
    others = [one for one in among if one.person.standing is not Standing.EXCLUDED]
    find = field(tr("Find a person"))
    rows = Rows(words.name, context.pictures, FORM)
    box = panel(column(rows, margins=4), "card")
    box.setFixedHeight(250)
    hint = label(words.hint, "muted")
    dialog = Dialog(parent.window(), words.title, find, box, hint, yes=words.yes)
    dialog.yes.setEnabled(False)
    rows.marked.connect(lambda: dialog.yes.setEnabled(bool(rows.key)))
    rows.opened.connect(dialog.accept)
    find.textChanged.connect(lambda typed: rows.fill(rows_of(others, typed, context.today)))
    rows.fill(rows_of(others, "", context.today))
    context.erased.connect(dialog.reject)
    dialog.ask(lambda: chosen(str(rows.key)))
