"""What can be done with a reminder, wherever it is shown."""

from datetime import datetime, timedelta
from functools import partial

from PySide6.QtWidgets import QWidget

from lifelog.agenda.reminders import has_hour
from lifelog.dates.times import parse_time
from lifelog.domain.record import Record
from lifelog.errors import LifelogError
from lifelog.service.parts.agenda import Notice
from lifelog.text.format import shortened
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import due_words, tr, trn
from lifelog_ui.kit.dialogs import Dialog
from lifelog_ui.kit.widgets import Action, field, label
from lifelog_ui.tasks import Loader


def reminder_text(notice: Notice) -> str:
    if notice.with_words:
        return shortened(" · ".join(fact.text for fact in notice.facts), 200)
    return trn("A reminder is due.", "{n} reminders are due.", len(notice.facts))


def snoozes(context: AppContext, fact: Record) -> list[tuple[str, Action]]:
    def snooze(span: timedelta) -> None:
        context.correct(partial(context.service.agenda.snooze, fact.id, span), tr("Snoozed."))

    return [
        (tr("Remind me in 10 minutes"), partial(snooze, timedelta(minutes=10))),
        (tr("Remind me in an hour"), partial(snooze, timedelta(hours=1))),
        (tr("Remind me in a day"), partial(snooze, timedelta(days=1))),
    ]


def _typed(due: datetime | None) -> str:
    if due and not has_hour(due):
        return str(due.date() - timedelta(1))
    return f"{due.astimezone():%Y-%m-%d %H:%M}" if due else ""


class ReminderDialog(Dialog):
    """Adds a reminder or, given its fact, edits one."""

    def __init__(self, context: AppContext, parent: QWidget, fact: Record | None = None) -> None:
        what = field(tr("What to do"))
        when = field(tr("When"))
        reading = label("", "small")
        title = tr("Edit the reminder") if fact else tr("Add a reminder")
        super().__init__(parent.window(), title, what, when, reading, yes=tr("Save"))
        self._context, self._fact = context, fact
        self._what = what
        self._when = when
        self._reading = reading
        self._due: datetime | None = None
        when.setPlaceholderText(tr("When, such as “Friday 3pm” or “in 2 hours”"))
        what.setText(fact.text if fact else "")
        when.setText(_typed(fact.due) if fact else "")
        for entry in (what, when):
            entry.textChanged.connect(self._check)
        self._loader = Loader(context.tasks, self, self._refuse)
        self._check()
        (when if fact else what).setFocus()
        context.erased.connect(self.reject)
        self.ask(self._save)

    def _check(self) -> None:
        """Parse the typed date, off the UI thread, since that can load a library."""
        typed = self._when.text().strip()
        now = self._context.service.now()
        fact = self._fact
        self.yes.setEnabled(False)
        self._loader.cancel()
        if fact and typed == _typed(fact.due):
            self._take(fact.due)
        elif typed:
            self._loader.load(partial(_due_or_problem, typed, now), self._take)
        else:
            self._take(None)

    def _take(self, due: datetime | str | None) -> None:
        if isinstance(due, str):
            return self._refuse(due)
        self._due = due
        self._reading.setText(due_words(due, self._context.today) if due else tr("No date"))
        return self.yes.setEnabled(bool(self._what.text().strip()))

    def _refuse(self, problem: str) -> None:
        self._reading.setText(problem)
        self.fit()

    def _save(self) -> None:
        agenda = self._context.service.agenda
        text = self._what.text()
        if self._fact:
            self._context.correct(
                partial(agenda.change, self._fact.id, text, self._due), tr("Saved.")
            )
        else:
            self._context.correct(
                partial(agenda.add, text, self._due), tr("The reminder is added.")
            )


def _due_or_problem(typed: str, now: datetime) -> datetime | str:
    try:
        return parse_time(typed, now, ahead=True)
    except LifelogError as error:  # Half a date is no failure to log.
        return str(error)
