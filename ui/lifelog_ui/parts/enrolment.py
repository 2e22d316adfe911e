"""Records a few seconds of the owner, by which they are known from then on."""

import threading
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from lifelog.errors import LifelogError
from lifelog.vault.people.store import Person
from lifelog_models.types import Role
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr
from lifelog_ui.kit.pane import busy_bar
from lifelog_ui.kit.widgets import Button, column, field, label, panel, row, say
from lifelog_ui.parts.preview import Preview

SECONDS = 8


class Enrolment(QWidget):
    done = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.seconds = float(SECONDS)
        self.person: Person | None = None
        self._cancel = threading.Event()
        self._name = field(tr("Your name"))
        self._bar = busy_bar()
        self.note, self.problem = label("", "strong"), label("", "error")
        self._record = Button(tr("Record {n} seconds", n=SECONDS), self._enrol, icon="microphone")
        self._record.setEnabled(False)
        self._name.textChanged.connect(lambda name: self._record.setEnabled(bool(name.strip())))
        self._name.returnPressed.connect(self._record.click)
        lines = tr(
            "“This is my voice, on an ordinary day. I am sitting at my computer, and I would "
            "like it to remember what matters to me.”"
        )
        script = column(
            label(tr("Face the camera and read aloud:"), "small"), label(lines), margins=12
        )
        steps = column(
            *(self._name, panel(script, "card"), row(self._record, 1)),
            *(self._bar, self.note, self.problem, 1),
            gap=10,
        )
        self.setLayout(row(Preview(context, eager=True), (steps, 1), gap=22))
        self.setFocusProxy(self._name)
        self.setMinimumHeight(290)  # With room for what it has to say later.
        for widget in (self._bar, self.note, self.problem):
            widget.hide()

    def hideEvent(self, event: QHideEvent) -> None:
        """Stop recording, which nobody expects to go on after skipping or closing this."""
        super().hideEvent(event)
        self._cancel.set()

    def _enrol(self) -> None:
        cancel = self._cancel = threading.Event()
        service = self._context.service
        name = self._name.text()

        def progress(text: str) -> None:
            self._context.tasks.post(self, partial(say, self.note, text))

        def work() -> Person:
            if {Role.FACES, Role.VOICES} <= set(service.models.missing()):
                raise LifelogError(tr("This needs the models. Try again once they are installed."))
            return service.intake.enrol_live(name, self.seconds, progress, cancel)

        self._set_busy(True)
        say(self.note, tr("Starting…"))
        self._context.tasks.run(self, work, self._enrolled, self._failed)

    def _set_busy(self, busy: bool) -> None:
        self._record.setEnabled(not busy)
        self._name.setEnabled(not busy)
        self._bar.setVisible(busy)
        self.problem.hide()

    def _enrolled(self, person: Person) -> None:
        self.person = person
        self._set_busy(False)
        known = tr("Lifelog now knows your face and your voice.")
        if not (person.faces and person.voices):
            face, voice = tr("Lifelog now knows your face."), tr("Lifelog now knows your voice.")
            known = face if person.faces else voice
        say(self.note, known)
        self._context.changed.emit()
        self.done.emit()

    def _failed(self, problem: str) -> None:
        self._set_busy(False)
        self.note.hide()
        say(self.problem, problem)
