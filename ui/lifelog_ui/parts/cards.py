"""A piece of evidence: who and when, the words, the picture, and the sound."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPixmap
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from lifelog.domain.record import Format, Kind, Record
from lifelog.recall.views.evidence import Evidence
from lifelog.text.format import shortened
from lifelog.text.terms import plain
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import dotted, tr, trn
from lifelog_ui.kit.dialogs import Dialog
from lifelog_ui.kit.pictures import Picture
from lifelog_ui.kit.widgets import Button, column, label, panel, row
from lifelog_ui.parts.marked import marked, picture_of
from lifelog_ui.parts.naming import flags, heading, when_and_where, words_of

FRAME = QSize(104, 62)
FACE = QSize(62, 62)
MARKED = QSize(176, 104)
ENLARGED = QSize(720, 400)
MOST_GROUNDS = 3
CUE_CHARACTERS = 26


def enlarge(context: AppContext, parent: QWidget, record: str) -> None:
    ratio = parent.devicePixelRatio()

    def work() -> QImage:
        image = QImage.fromData(picture_of(context.service, record, close=False))
        smooth = Qt.TransformationMode.SmoothTransformation
        return image.scaled(ENLARGED * ratio, Qt.AspectRatioMode.KeepAspectRatio, smooth)

    def show(image: QImage) -> None:
        image.setDevicePixelRatio(ratio)
        view = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        view.setPixmap(QPixmap.fromImage(image))
        dialog = Dialog(parent.window(), tr("Picture"), view, yes=tr("Close"), no=None, look="")
        dialog.setFixedWidth(ENLARGED.width() + 44)
        context.erased.connect(dialog.reject)
        dialog.open()

    context.tasks.run(parent, work, show)


class _Enlarging(Picture):
    def __init__(self, context: AppContext, size: QSize, record: str) -> None:
        super().__init__(context.pictures, size, tr("What the camera saw"), record)
        self._context, self._record = context, record
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, _: QMouseEvent) -> None:
        enlarge(self._context, self, self._record)


class Line(QWidget):
    """One record of a card."""

    used = Signal()

    def __init__(self, context: AppContext, evidence: Evidence, text: str, more: str = "") -> None:
        super().__init__()
        self.record = record = evidence.record
        self._context = context
        size = FACE if record.kind is Kind.SIGHTING else MARKED if evidence.box else FRAME
        shown = evidence.picture and marked(evidence.picture, evidence.box)
        picture = _Enlarging(context, size, shown) if shown else None
        about = label(dotted(when_and_where(record, context.today), flags(record), more), "small")
        who = label(shortened(heading(record), 24), "strong", wrap=False)
        who.setMinimumWidth(1)
        about.setMinimumWidth(60)
        top = row(who, (about, 1))
        words = column(1, top, label(shortened(text)) if text else None, 1, gap=2)
        self._play = None
        if record.media is Format.OPUS:
            self._play = Button("", self._toggle, bare=True)
            self._show_playing(context.player.playing)
            context.player.changed.connect(self._show_playing)
        fact = record.kind is Kind.FACT
        where = tr("Show in Memory") if fact else tr("Show in the timeline")
        go = Button(where, self._open, "quiet", "memory" if fact else "timeline", bare=True)
        opens = None if record.kind is Kind.MESSAGE else go
        self.setLayout(row(picture, (words, 1), row(self._play, opens, gap=4), gap=12))

    def _show_playing(self, playing: str) -> None:
        if self._play and playing == self.record.id:
            self._play.show_as(tr("Stop playing"), "stop")
        elif self._play:
            self._play.show_as(tr("Play"), "play")

    def _toggle(self) -> None:
        self._context.player.toggle(self.record.id)
        if self._context.player.playing:
            self.used.emit()

    def _open(self) -> None:
        self.used.emit()
        self._context.record_wanted.emit(self.record)


class Card(QFrame):
    used = Signal()

    def __init__(
        self, context: AppContext, evidence: Evidence, answer: str = "", cue: bool = False
    ) -> None:
        """Words that the `answer` has in full are not repeated. A `cue` tells such cards apart."""
        super().__init__()
        self.record = record = evidence.record
        self.setProperty("look", "card")
        grounds = [g for g in evidence.grounds if not _repeats(g.record, record)][:MOST_GROUNDS]
        told = any(_repeats(g.record, record) for g in evidence.grounds)
        words = words_of(record)
        more = tr("You told me") if told else ""
        if words and " ".join(words.split()) in answer:
            words, more = "", dotted(more, f"“{shortened(words, CUE_CHARACTERS)}”" if cue else "")
        lines = [Line(context, evidence, words, more)]
        lines += [Line(context, ground, words_of(ground.record)) for ground in grounds]
        box = column(lines[0], gap=9, margins=(12, 10, 10, 10))
        for line in lines:
            line.used.connect(self.used)
        for line in lines[1:]:
            box.addWidget(panel(look="rule"))
            box.addWidget(line)
        if evidence.grounds and (rest := len(record.evidence) - len(grounds) - told) > 0:
            box.addWidget(label(trn("and {n} more record", "and {n} more records", rest), "small"))
        self.setLayout(box)


def _repeats(ground: Record, record: Record) -> bool:
    """True for the message in which a fact was stated in the same words."""
    return ground.kind is Kind.MESSAGE and plain(record.text) in plain(ground.text)
