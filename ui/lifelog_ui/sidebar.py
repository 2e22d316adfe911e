"""The way to each view, and below it the recording state."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QButtonGroup, QFrame, QLabel, QWidget

from lifelog_ui.controls import Controls, can_pause, headline
from lifelog_ui.i18n import tr, trn
from lifelog_ui.kit.icons import state_icon
from lifelog_ui.kit.widgets import Button, column, label, menu, panel, row, say

WIDTH_PX = 204


class StateBox(QFrame):
    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self._controls = controls
        self.setProperty("look", "card")
        self._icon = QLabel()
        self.headline = label("", "strong")
        self.details = label("", "small")
        self._start = Button("", controls.start.trigger)
        self._pause = Button(tr("Pause"), icon="pause")
        menu(self._pause).addActions(controls.pauses)
        self._camera = Button("", controls.camera.trigger, bare=True)
        more = Button(tr("More"), look="quiet", icon="more", bare=True)
        controls.add_forgetting(others := menu(more))
        others.addAction(tr("Explore a sample day"), controls.sample_wanted.emit)
        others.addSeparator()
        others.addActions([controls.lock, controls.quit])
        top = row(self._icon, (self.headline, 1), more, gap=7)
        buttons = row((self._start, 1), (self._pause, 1), self._camera, gap=6)
        self.setLayout(column(top, self.details, buttons, gap=6, margins=(10, 6, 8, 10)))
        controls.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        controls = self._controls
        status = self._controls.status
        self._icon.setPixmap(state_icon(status.state).pixmap(14))
        self.headline.setText(headline(status))
        names = {
            "microphone": tr("microphone"),
            "camera": tr("camera"),
            "computer audio": tr("computer audio"),
        }
        lines = [", ".join(names[device] for device in status.devices).capitalize()]
        if status.camera_off:
            lines.append(tr("The camera is off"))
        if status.backlog:
            waiting = trn("{n} clip is waiting", "{n} clips are waiting", status.backlog)
            lines.append(f"{waiting}: {status.deferred}" if status.deferred else waiting)
        if status.erasure_pending:
            lines.append(tr("Erasing what was forgotten"))
        if status.replaced:
            lines.append(tr("A replaced memory is kept until you next forget"))
        if status.server:
            lines.append(tr("Sends memory to {host}", host=status.server))
        say(self.details, "\n".join(filter(None, lines)))
        self._start.show_as(controls.start.text())
        self._start.setVisible(not can_pause(status))
        self._pause.setVisible(can_pause(status))
        self._camera.show_as(
            controls.camera.text(), "camera-off" if status.camera_off else "camera"
        )
        self._camera.setVisible(controls.camera.isVisible() and status.state != "stopped")


class Sidebar(QFrame):
    chosen = Signal(str)

    def __init__(self, views: list[str], foot: QWidget | None) -> None:
        super().__init__()
        self.setProperty("look", "side")
        self.setFixedWidth(WIDTH_PX)
        titles = {
            "setup": tr("Set up"),
            "today": tr("Today"),
            "chat": tr("Chat"),
            "timeline": tr("Timeline"),
            "people": tr("People"),
            "memory": tr("Memory"),
            "things": tr("Things"),
            "settings": tr("Settings"),
        }
        self.entries = {
            name: Button(titles[name], partial(self.chosen.emit, name), "nav", name)
            for name in views
        }
        group = QButtonGroup(self)
        for entry in self.entries.values():
            entry.setCheckable(True)
            group.addButton(entry)
        for number, name in enumerate((name for name in views if name != "setup"), 1):
            keys = QKeySequence(f"Ctrl+{number}")
            self.entries[name].setShortcut(keys)
            self.entries[name].setToolTip(keys.toString(QKeySequence.SequenceFormat.NativeText))
        brand = label("Lifelog", "heading")
        brand.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        head = panel(row(brand, margins=(11, 10, 0, 12)))
        self.setLayout(column(head, *self.entries.values(), 1, foot, gap=2, margins=10))
