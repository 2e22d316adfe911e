"""The devices, and when and how they are recorded."""

from collections.abc import Iterable

from PySide6.QtCore import QLocale, QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox

from lifelog.capture.devices.feeds import Devices, list_devices
from lifelog_models.types import WHISPER_LANGUAGES
from lifelog_ui.context import AppContext, View
from lifelog_ui.controls import Controls
from lifelog_ui.i18n import tr
from lifelog_ui.kit.widgets import column, label, row, say
from lifelog_ui.parts.preview import Preview
from lifelog_ui.settings.fields import Fields, entry, group


class DevicePicker(View):
    def __init__(self, context: AppContext, eager: bool) -> None:
        super().__init__(context)
        fields = self._fields = Fields(context, self)
        usual = [(tr("The system's default"), "default"), (tr("None"), "none")]
        titles = {
            "camera": tr("Camera"),
            "microphone": tr("Microphone"),
            "computer_audio": tr("What the computer plays, such as a call"),
        }
        self._boxes = {name: fields.choice(name, usual) for name in titles}
        self._problem = label("", "small")
        self.preview = Preview(context, eager)
        self._problem.hide()
        choices = column(gap=4)
        for name, box in self._boxes.items():
            box.setAccessibleName(titles[name])
            box.setMinimumWidth(160)
            box.setMaximumWidth(900)
            choices.addWidget(label(titles[name], "muted"))
            choices.addWidget(box)
            choices.addSpacing(8)
        self.setLayout(row(self.preview, (column(choices, self._problem, 1), 1), gap=22))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.context.tasks.run(self, list_devices, self._list, lambda why: say(self._problem, why))

    def _list(self, found: Devices) -> None:
        named = (found.cameras, found.microphones, found.computer_audio)
        for box, names in zip(self._boxes.values(), named, strict=True):
            _extend(box, names)


def _extend(box: QComboBox, names: Iterable[str]) -> None:
    with QSignalBlocker(box):
        for name in names:
            if box.findData(name) < 0:
                box.addItem(name, name)


def _languages() -> list[tuple[str, object]]:
    def name(code: str) -> str:
        language = QLocale.codeToLanguage(code)
        known = language != QLocale.Language.AnyLanguage
        return QLocale.languageToString(language) if known else code

    named = sorted((name(code), code) for code in WHISPER_LANGUAGES.split())
    return [(tr("Detect it"), None), *named]


class RecordingPage(View):
    def __init__(self, context: AppContext, controls: Controls) -> None:
        super().__init__(context)
        fields = Fields(context, self)
        self.devices = DevicePicker(context, eager=False)
        hours = [(f"{hour}:00", f"{hour}:00") for hour in range(17, 24)]
        at_login = QCheckBox()
        at_login.setChecked(controls.at_login.isChecked())
        at_login.clicked.connect(controls.at_login.trigger)
        controls.at_login.toggled.connect(at_login.setChecked)
        when = group(
            tr("When"),
            entry(
                tr("Quiet hours"),
                tr("Never recorded. Put commas between several."),
                fields.words("quiet_hours", tr("such as 22:00-07:00")),
            ),
            entry(tr("Pause while the screen is locked"), "", fields.switch("pause_when_locked")),
            entry(tr("Start at login"), "", at_login),
            entry(
                tr("Evening digest"),
                tr("A notification that leads to the day's digest."),
                fields.choice("evening_digest", [(tr("Off"), None), *hours]),
            ),
        )
        speech = group(
            tr("Speech"),
            entry(tr("Spoken language"), "", fields.choice("language", _languages())),
            entry(
                tr("Names and jargon"),
                tr("Words to spell right, with commas between them."),
                fields.words("vocabulary", tr("such as Siobhán, kubectl")),
            ),
        )
        trouble = label("", "small")
        assistant = group(
            tr("Reminders and quick ask"),
            entry(
                tr("Show a reminder's words in its notification"),
                tr("The system may keep notifications. A locked screen never gets the words."),
                fields.switch("reminder_words"),
            ),
            entry(
                tr("Shortcut for quick ask"),
                tr("It works in any program."),
                fields.text("shortcut"),
            ),
        )
        self.setLayout(column(self.devices, when, speech, assistant, trouble, gap=12))
        self._trouble, self._controls = trouble, controls
        context.configured.connect(self.refresh)

    def refresh(self) -> None:
        say(self._trouble, self._controls.shortcut.problem)
