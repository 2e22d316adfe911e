"""The steps of the first run."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from lifelog.upkeep.retention import rules_in_words
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr
from lifelog_ui.kit.widgets import (
    Button,
    Item,
    Symbol,
    add,
    clear,
    column,
    label,
    panel,
    row,
)
from lifelog_ui.parts.consent import consent_text
from lifelog_ui.parts.enrolment import Enrolment
from lifelog_ui.parts.recovery import key_purpose, key_sheet, renew_key
from lifelog_ui.parts.restoring import restore
from lifelog_ui.settings.backups import BackupSchedule
from lifelog_ui.settings.fields import group
from lifelog_ui.settings.models import Installer
from lifelog_ui.settings.recording import DevicePicker


class Page(QWidget):
    changed = Signal()

    def __init__(self, context: AppContext, title: str, lead: str) -> None:
        super().__init__()
        self.context = context
        self.body = column(gap=14)
        self.tick: QCheckBox | None = None  # What has to be ticked before the next step.
        head = label(title, "title"), label(lead, "muted") if lead else None
        self.setLayout(column(*head, self.body, 1, gap=12))

    def put(self, *items: Item) -> None:
        add(self.body, *items)

    def require(self, statement: str) -> QCheckBox:
        self.tick = QCheckBox(statement)
        self.tick.toggled.connect(self.changed)
        return self.tick

    def onward(self) -> str:
        return tr("Continue")


def _point(symbol: str, title: str, text: str) -> QWidget:
    words = column(label(title, "strong"), label(text, "muted"), gap=1)
    return panel(row(Symbol(symbol, 24), (words, 1), gap=14, margins=(14, 10, 14, 10)), "card")


class Welcome(Page):
    def __init__(self, context: AppContext) -> None:
        lead = tr("A private memory of what you see and hear. Nothing is being recorded yet.")
        super().__init__(context, tr("Welcome to Lifelog"), lead)
        kept = rules_in_words(context.service.settings.retention)
        points = column(
            _point(
                "microphone",
                tr("What is recorded"),
                tr("What is said, with its sound; a picture now and then; and who was there."),
            ),
            _point(
                "memory",
                tr("Where it stays"),
                tr("Encrypted, on this machine alone. {rules}", rules=kept),
            ),
            _point(
                "chat",
                tr("What you get"),
                tr(
                    "Answers that show their evidence. What you tell it to forget is gone for good."
                ),
            ),
        )
        sample = Button(tr("Explore a sample day"), context.sample_wanted.emit, icon="timeline")
        backup = Button(tr("Restore a backup…"), partial(restore, context, self), "quiet")
        self.put(points, row(sample, backup, 1))


class Consent(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("Your consent"), "")
        later = tr("Recording begins at the last step. You can pause it at any time.")
        agree = self.require(tr("I agree, and I will tell the people around me"))
        self.put(label(consent_text()), agree, label(later, "muted"))


class Devices(Page):
    def __init__(self, context: AppContext) -> None:
        lead = tr(
            "You should see yourself, and the bar should move as you talk. None of it is kept."
        )
        super().__init__(context, tr("Camera and microphone"), lead)
        self.put(DevicePicker(context, eager=True))


class Models(Page):
    def __init__(self, context: AppContext) -> None:
        lead = tr("They understand speech, faces and questions, and run on this machine.")
        super().__init__(context, tr("Models"), lead)
        later = tr(
            "You can go on while it downloads. Speech from before then is written down later."
        )
        self.installer = Installer(context)
        self.installer.changed.connect(self.changed)
        self._later = label(later, "muted")
        self.installer.changed.connect(self._show)
        self.put(self.installer, self._later)

    def _show(self) -> None:
        self._later.setVisible(bool(self.installer.stock and self.installer.stock.missing))

    def onward(self) -> str:
        return tr("Skip for now") if self.installer.is_wanting() else tr("Continue")


class Key(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("Your recovery key"), key_purpose())
        self._sheet, self._kept = column(), self.require(tr("I have kept my recovery key"))
        self.put(self._sheet, self._kept)

    def showEvent(self, event: QShowEvent) -> None:
        """Check the key again, which may have been replaced in the settings since."""
        super().showEvent(event)
        clear(self._sheet)
        if self.context.recovery_key:
            add(self._sheet, key_sheet(self.context.recovery_key))
        else:
            text = tr("The key cannot be shown again. If you do not have it, make a new one now.")
            renew = partial(renew_key, self.context, self, partial(self._kept.setChecked, True))
            make = Button(tr("Make a new key"), renew)
            add(self._sheet, panel(row((label(text), 1), make, margins=14), "card"))


class Backups(Page):
    def __init__(self, context: AppContext) -> None:
        lead = tr("Disks fail. Choose a folder on another one, and Lifelog keeps a backup there.")
        super().__init__(context, tr("Backups"), lead)
        schedule = BackupSchedule(context)
        schedule.changed.connect(self.changed)
        self.put(group("", schedule))

    def onward(self) -> str:
        return tr("Continue") if self.context.service.settings.backup.folder else tr("Skip for now")


class Enrol(Page):
    def __init__(self, context: AppContext) -> None:
        lead = tr("So that Lifelog knows which face and voice are yours. Be on your own for this.")
        super().__init__(context, tr("Introduce yourself"), lead)
        self.enrolment = Enrolment(context)
        self.enrolment.done.connect(self.changed)
        self.put(self.enrolment)

    def onward(self) -> str:
        return tr("Continue") if self.enrolment.person else tr("Skip for now")


class Ready(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context, tr("Ready"), tr("Three things to know."))
        self.put(
            column(
                _point(
                    "pause",
                    tr("The icon tells the truth"),
                    tr("A red dot is recording, two bars are paused, and a triangle needs you."),
                ),
                _point(
                    "chat",
                    tr("Try it"),
                    tr("Say where you keep your passport. A minute later, ask in Chat."),
                ),
                _point(
                    "forget",
                    tr("Said too much?"),
                    tr("The icon's menu, and ··· on the left, can forget the last minutes."),
                ),
            )
        )

    def onward(self) -> str:
        return tr("Start recording")
