"""The cards under an answer: who, when, the words or the picture, and the sound."""

import threading
from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QVBoxLayout

from lifelog.capture.portaudio import play
from lifelog.memory.record import Format, Kind, Record
from lifelog.memory.showing import shortened
from lifelog.recall.evidence import Evidence
from lifelog.service.service import Service
from lifelog.times import spoken
from lifelog_ui.labels import plain
from lifelog_ui.tasks import Tasks

PICTURE = QSize(144, 96)
HEADINGS = {Kind.SIGHTING: "{who} in view", Kind.SPEECH: "{who}", Kind.MESSAGE: "You said"}


@dataclass
class Player:
    """Plays one record at a time."""

    service: Service
    tasks: Tasks
    _stop: threading.Event | None = None

    def toggle(self, record: Record, button: QPushButton) -> None:
        if self._stop:
            self._stop.set()
        if not button.isChecked():
            return
        stop = self._stop = threading.Event()
        button.setText("Stop")

        def ended(problem: str | None) -> None:
            button.setChecked(False)
            button.setText("Play")
            if problem:
                self.tasks.failed.emit(problem)

        self.tasks.run(button, lambda: play(self.service.media(record.id), stop), ended, ended)


class Card(QFrame):
    played = Signal()

    def __init__(self, evidence: Evidence, player: Player) -> None:
        super().__init__()
        self.record = record = evidence.record
        self.setFrameShape(QFrame.Shape.StyledPanel)
        row, column = QHBoxLayout(), QVBoxLayout()
        row.setSpacing(12)
        column.setSpacing(3)
        if evidence.picture:
            row.addWidget(_picture(evidence.picture), 0, Qt.AlignmentFlag.AlignTop)
        heading = HEADINGS.get(record.kind, record.kind.capitalize()).format(who=record.who)
        column.addWidget(plain(heading, bold=True))
        if record.text:
            column.addWidget(plain(shortened(record.text)))
        column.addWidget(plain(f"{spoken(record.start)} · {record.source}", muted=True))
        if record.expired:
            column.addWidget(plain("Its audio or picture has expired.", muted=True))
        column.addStretch()
        row.addLayout(column, 1)
        if record.media is Format.OPUS:
            button = QPushButton("Play")
            button.setCheckable(True)
            button.setAccessibleName(f"Play what {record.who} said")
            button.clicked.connect(lambda: player.toggle(record, button))
            button.toggled.connect(lambda down: self.played.emit() if down else None)
            row.addWidget(button, 0, Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.addLayout(row)
        for ground in evidence.grounds:
            layout.addWidget(Card(ground, player))


def _picture(jpeg: bytes) -> QLabel:
    label, pixmap = QLabel(), QPixmap()
    pixmap.loadFromData(jpeg)
    ratio, smooth = label.devicePixelRatio(), Qt.TransformationMode.SmoothTransformation
    pixmap = pixmap.scaled(PICTURE * ratio, Qt.AspectRatioMode.KeepAspectRatio, smooth)
    pixmap.setDevicePixelRatio(ratio)
    label.setPixmap(pixmap)
    label.setAccessibleName("What the camera saw")
    return label
