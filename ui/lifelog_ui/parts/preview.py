"""What the camera sees and how loud the microphone is, for as long as this is in sight."""

import threading
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import takewhile

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QHideEvent, QImage, QPainter, QPaintEvent, QPixmap, QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from lifelog.capture.recorder import CAMERA, MICROPHONE, REOPEN_S
from lifelog.errors import DeviceError
from lifelog.service.recording.devices import level_of
from lifelog.service.recording.holds import Hold
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr
from lifelog_ui.kit.icons import icon
from lifelog_ui.kit.pictures import decoded, paint_rounded
from lifelog_ui.kit.theme import colours
from lifelog_ui.kit.widgets import Button, Symbol, column, label, row, say
from lifelog_ui.remedies import for_the_window

SCREEN = QSize(272, 153)


def level_bar() -> QProgressBar:
    bar = QProgressBar(textVisible=False, value=0)
    bar.setAccessibleName(tr("Microphone level"))
    return bar


class _Screen(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pixmap = QPixmap()
        self.setFixedSize(SCREEN)
        self.setAccessibleName(tr("Camera preview"))

    def put(self, image: QImage) -> None:
        self.pixmap = QPixmap.fromImage(image)
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            if self.pixmap.isNull():
                painter.setBrush(QColor(colours().hover))
                painter.drawRoundedRect(self.rect(), 10, 10)
                icon("camera", colours().muted).paint(painter, self.rect().adjusted(0, 60, 0, -60))
            else:
                paint_rounded(painter, self.rect(), self.pixmap, 10)


class Preview(QWidget):
    """The camera's picture and the microphone's level. With `eager`, they open unasked."""

    def __init__(self, context: AppContext, eager: bool) -> None:
        super().__init__()
        self._context, self._eager = context, eager
        self._stop: threading.Event | None = None
        self._devices: object = None
        self.picture, self.level = _Screen(), level_bar()
        self._problems = {device: label("", "small") for device in (CAMERA, MICROPHONE)}
        self._switch = Button(tr("Test the devices"), self._toggle)
        meter = row(Symbol("microphone", 16), (self.level, 1))
        self.setLayout(column(self.picture, meter, *self._problems.values(), self._switch, 1))
        self.setFixedWidth(SCREEN.width())
        self._end()
        context.configured.connect(self._follow_settings)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._eager:
            self._begin()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._end()

    def _toggle(self) -> None:
        if self._stop:
            self._end()
        else:
            self._begin()

    def _chosen(self) -> object:
        settings = self._context.service.settings
        return settings.camera, settings.microphone

    def _follow_settings(self) -> None:
        if self._stop and self._devices != self._chosen():
            self._begin()

    def _begin(self) -> None:
        self._end()
        stop = self._stop = threading.Event()
        self._devices = self._chosen()
        self._switch.show_as(tr("Stop the test"))
        for device, note in self._problems.items():
            work = partial(self._follow, device, stop, SCREEN * self.devicePixelRatio())
            self._context.tasks.run(self, work, failed=partial(say, note))

    def _end(self) -> None:
        if self._stop:
            self._stop.set()
        self._stop = None
        self._switch.show_as(tr("Test the devices"))
        self.picture.put(QImage())
        self.level.setValue(0)
        for note in self._problems.values():
            note.hide()

    def _show_lost(self, device: str, why: str) -> None:
        """Replace the last picture, which would look as if the camera were still on."""
        if device == CAMERA:
            self.picture.put(QImage())
        else:
            self.level.setValue(0)
        say(self._problems[device], why)

    def _follow(self, device: str, stop: threading.Event, size: QSize) -> None:
        def post(show: Callable[[], None]) -> None:
            self._context.tasks.post(self, lambda: None if stop.is_set() else show())

        note = self._problems[device]
        recording = self._context.service.recording
        while not stop.is_set():
            earlier = set(recording.holds)
            try:
                with closing(self._context.service.devices.preview(device)) as items:
                    for item in takewhile(lambda _: not stop.is_set(), items):
                        if isinstance(item, bytes):
                            post(partial(self.picture.put, decoded(item, size)))
                        elif item is not None and len(item):
                            post(partial(self.level.setValue, round(100 * level_of(item))))
                        if item is not None:
                            post(note.hide)
            except DeviceError as error:
                post(partial(self._show_lost, device, for_the_window(error.problem)))
                if set(recording.holds) - earlier - {Hold.CAMERA}:
                    return  # Opening it again would undo the pause.
                stop.wait(REOPEN_S)  # It may yet be plugged in.
