"""What takes up the disk, and how long it is kept."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from lifelog.vault.records.browse import Usage
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import size, tr
from lifelog_ui.kit.dialogs import Dialog
from lifelog_ui.kit.theme import colours
from lifelog_ui.kit.widgets import Button, column, label, panel, row
from lifelog_ui.parts.repairing import check, offer
from lifelog_ui.parts.working import work_on
from lifelog_ui.settings.fields import Fields, entry, group

SHADES = ("#5b6fe0", "#2fa58d", "#e0a030")
BAR_PX, DOT_PX = 14, 9


class UsageBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[tuple[str, int]] = []
        self.setFixedHeight(BAR_PX + 12 + self.fontMetrics().height())
        self.setAccessibleName(tr("Disk use"))

    def put(self, usage: Usage) -> None:
        parts = {
            tr("Audio"): usage.audio,
            tr("Pictures"): usage.pictures,
            tr("Text and indexes"): usage.text,
        }
        self.parts = [(f"{name}  {size(count)}", count) for name, count in parts.items()]
        self.setAccessibleDescription(", ".join(text for text, _ in self.parts))
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        total = sum(count for _text, count in self.parts) or 1
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(0, 0, self.width(), BAR_PX), 5, 5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            metrics = painter.fontMetrics()
            left = 0.0
            legend = 0
            for (text, count), shade in zip(self.parts, SHADES, strict=False):
                part = QPainterPath()
                width = self.width() * count / total
                part.addRect(QRectF(left, 0, width, BAR_PX))
                painter.fillPath(part.intersected(outline), QColor(shade))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(shade))
                base = BAR_PX + 10 + metrics.ascent()
                painter.drawEllipse(legend, base - DOT_PX, DOT_PX, DOT_PX)
                painter.setPen(QColor(colours().text))
                painter.drawText(legend + DOT_PX + 6, base, text)
                left = left + width
                legend = legend + metrics.horizontalAdvance(text) + 40


class StoragePage(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        fields = self._fields = Fields(context, self)
        self.bar = UsageBar()
        self._total = label(" ", "heading")
        self._free = label("", "muted", wrap=False)
        usage = panel(column(row((self._total, 1), self._free), self.bar, margins=14), "card")

        def days(name: str) -> QWidget:
            return fields.number(f"retention.{name}", tr("days"), tr("For good"), save=self._retain)

        limit = fields.number("retention.disk_gb", tr("GB"), tr("No limit"), 1, self._retain)
        kept = group(
            tr("How long things are kept. What you pin stays."),
            entry(tr("Audio"), tr("The words stay when their sound goes."), days("audio_days")),
            entry(tr("Pictures"), "", days("frame_days")),
            entry(tr("Text"), tr("Facts go with it, except those you stated."), days("text_days")),
        )
        disk = group(
            tr("Disk"),
            entry(tr("Use at most"), tr("Past this, the oldest audio and pictures go."), limit),
            entry(
                tr("Keep free"),
                tr("With less room than this, recording pauses."),
                fields.number("min_free_gb", tr("GB"), tr("Nothing"), 1),
            ),
        )
        pending = entry(
            tr("Pending work"),
            tr("Erasure, summaries and learning, and another try at clips that failed."),
            Button(tr("Do it now"), self._catch_up),
        )
        damage = entry(
            tr("Damage"),
            tr("A check reads the whole memory. A repair saves all that can be read."),
            Button(tr("Check…"), partial(check, context, self)),
            Button(tr("Repair…"), partial(offer, context, self)),
        )
        self.setLayout(column(usage, kept, disk, group(tr("Upkeep"), pending, damage), gap=12))

    def refresh(self) -> None:
        service = self.service
        self.context.tasks.run(
            self, lambda: (service.storage.usage(), service.storage.free_bytes()), self._show
        )

    def _show(self, found: tuple[Usage, int]) -> None:
        usage, free = found
        self.bar.put(usage)
        self._total.setText(
            tr("{size} in use", size=size(usage.audio + usage.pictures + usage.text))
        )
        self._free.setText(tr("{size} free on this disk", size=size(free)))

    def _catch_up(self) -> None:
        def done(_: object) -> None:
            self.context.changed.emit()
            self.context.told.emit(tr("The pending work is done."))

        work_on(self.context, self, tr("Catching up"), partial(self.service.upkeep.run, True), done)

    def _retain(self, name: str, value: float) -> None:
        """Save a retention rule. A stricter one erases at once, so the owner is asked first."""
        if not 0 < value < (self._fields.value(name) or float("inf")):
            self._fields.save(name, value)
        elif not any(dialog.isVisible() for dialog in self.window().findChildren(Dialog)):
            text = label(tr("All that lies beyond the new limit is erased now, and for good."))
            title, yes = tr("Keep less?"), tr("Keep less")
            dialog = Dialog(self.window(), title, text, yes=yes, grave=True, look="danger")
            dialog.rejected.connect(lambda: self._fields.show())
            dialog.ask(lambda: self._fields.save(name, value))
