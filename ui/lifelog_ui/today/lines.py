"""The lines of Today. Each opens its evidence."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from lifelog.agenda.calendars import Event
from lifelog.agenda.reminders import Reminder
from lifelog.agenda.today import Appointment, Recap, is_overdue
from lifelog.domain.presence import Presence
from lifelog.domain.record import Outcome, Record
from lifelog.text.format import shortened
from lifelog.vault.facts.owner_edits import Conflict
from lifelog.vault.people.suggestions import Suggestion
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import dotted, due_words, hour, length, moment, short_day, tr
from lifelog_ui.kit.dialogs import Dialog
from lifelog_ui.kit.pictures import Picture
from lifelog_ui.kit.widgets import Action, Button, Item, Symbol, column, label, menu, row
from lifelog_ui.parts.reminders import ReminderDialog, snoozes

LINE_CHARACTERS = 300
SIGN_PX = 24


def _line(sign: Item, text: str, note: Item, show: Action, *tools: Item) -> QLayout:
    words = column(label(shortened(text, LINE_CHARACTERS)), note, gap=0)
    go = Button(tr("Show the evidence"), show, "quiet", "next", bare=True)
    return row(sign, (words, 1), *tools, go, gap=6)


def _note(text: str, look: str = "small") -> Item:
    return label(text, look) if text else None


def _sign(name: str) -> QWidget:
    sign = Symbol(name, 18)
    holder = QWidget()
    holder.setLayout(row(sign, 1, gap=0))
    holder.setFixedWidth(SIGN_PX)
    return holder


def reminder_line(context: AppContext, view: QWidget, now: datetime, reminder: Reminder) -> QLayout:
    fact, service = reminder.fact, context.service
    box = QCheckBox()
    box.setFixedWidth(SIGN_PX)
    box.setAccessibleName(tr("Done: {promise}", promise=fact.text))
    done = partial(service.facts.close, fact.id, Outcome.DONE)
    box.clicked.connect(lambda checked: context.correct(done, tr("Done.")) if checked else None)
    snoozed = reminder.notifies_at and reminder.snoozed_until
    note = dotted(
        due_words(fact.due, context.today) if fact.due else "",
        tr("Snoozed until {when}", when=moment(snoozed, context.today)) if snoozed else "",
        "" if reminder.accepted else tr("Overheard"),
    )
    accept = partial(context.correct, partial(service.agenda.accept, fact.id), tr("Accepted."))
    dismiss = partial(service.facts.close, fact.id, Outcome.DISMISSED)
    more = Button(tr("More about {what}", what=fact.text), look="quiet", icon="more", bare=True)
    more.setToolTip(tr("Snooze, edit or dismiss"))  # A tooltip would take the words for markup.
    menu(
        more,
        *snoozes(context, fact),
        None,
        (tr("Edit, or give another date…"), partial(ReminderDialog, context, view, fact)),
        (tr("Dismiss"), partial(context.correct, dismiss, tr("Dismissed."))),
    )
    offer = None if reminder.accepted else Button(tr("Accept"), accept)
    look = "late" if is_overdue(reminder, now) else "small"
    return _line(box, fact.text, _note(note, look), _opening(context, fact), offer, more)


def appointment_lines(
    context: AppContext, view: QWidget, appointment: Appointment
) -> Iterator[QLayout]:
    event = appointment.event
    note = _note(dotted(_when(event, context), event.place))
    yield _line(_sign("calendar"), event.title, note, partial(_show_event, context, view, event))
    briefing = [
        *((one, tr("{who} last said this", who=one.who)) for one in appointment.last_said),
        *((fact, tr("An open promise")) for fact in appointment.promises),
    ]
    for record, what in briefing:
        note = _note(dotted(what, short_day(record.start.astimezone().date(), context.today)))
        line = _line(None, record.text, note, _opening(context, record))
        line.setContentsMargins(SIGN_PX + 22, 0, 0, 0)
        yield line


def presence_line(context: AppContext, portrait: str | None, presence: Presence) -> QLayout:
    first = presence.visits[0]
    last = presence.visits[-1]
    hours = "–".join(dict.fromkeys((hour(first.start), hour(last.end))))
    face = Picture(context.pictures, QSize(32, 32), tr("Portrait"), portrait, presence.name)
    note = _note(dotted(hours, length(presence.length)))
    return _line(face, presence.name, note, partial(context.reveal, first.record))


def recap_line(context: AppContext, recap: Recap) -> QLayout:
    return _line(None, recap.text, _note(hour(recap.record.start)), _opening(context, recap.record))


def conflict_line(context: AppContext, conflict: Conflict) -> QLayout:
    rival = _note(tr("Or: {fact}", fact=shortened(conflict.rival.text, LINE_CHARACTERS)))
    return _line(None, conflict.fact.text, rival, _opening(context, conflict.fact))


def suggestion_line(context: AppContext, suggestion: Suggestion) -> QLayout:
    return _line(
        None, suggestion.text, None, partial(context.view_wanted.emit, "people", "questions")
    )


def _opening(context: AppContext, record: Record) -> Action:
    return partial(context.record_wanted.emit, record)


def _when(event: Event, context: AppContext) -> str:
    day = short_day(max(event.start.date(), context.today), context.today)
    return day if event.all_day else f"{day}, {hour(event.start)}–{hour(event.end)}"


def _show_event(context: AppContext, view: QWidget, event: Event) -> None:
    guests = tr("With {guests}", guests=shortened(", ".join(event.guests))) if event.guests else ""
    source = tr("From the calendar {file}", file=event.calendar)
    lines = (label(text) for text in (_when(event, context), event.place, guests) if text)
    title = shortened(event.title, 80)
    Dialog(view.window(), title, *lines, label(source, "small"), yes=tr("Close"), no=None).open()
