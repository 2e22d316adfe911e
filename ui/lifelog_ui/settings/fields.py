"""Widgets that each stand for one setting, and save it as soon as it is changed."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QLineEdit, QWidget

from lifelog.settings.file import values_of
from lifelog_ui.context import AppContext
from lifelog_ui.kit.widgets import choice, column, field, label, panel, row

CONTROL_PX = 230


def entry(title: str, hint: str, *controls: QWidget) -> QWidget:
    """Return a line of a group, with its words on the left and its controls on the right."""
    for control in controls:
        if not control.accessibleName():
            control.setAccessibleName(title)
        control.setAccessibleDescription(hint)
    words = column(label(title), label(hint, "small") if hint else None, gap=1)
    return panel(row((words, 1), *controls, gap=10, margins=(14, 10, 14, 10)))


def group(title: str, *entries: QWidget) -> QWidget:
    lines = [part for one in entries for part in (panel(look="rule"), one)][1:]
    card = panel(column(*lines, gap=0), "card")
    return panel(column(label(title, "section") if title else None, card, gap=6))


class _Number(QDoubleSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the page must not change it.


class Fields:
    def __init__(self, context: AppContext, page: QWidget) -> None:
        self._context = context
        self._showing: list[tuple[QWidget, str, Callable[[Any], object]]] = []
        # A timer of the page's, so that the connection goes when the page does.
        later = QTimer(page, singleShot=True, interval=0)
        later.timeout.connect(lambda: self.show())
        context.configured.connect(later.start)

    def value(self, name: str) -> Any:
        return values_of(self._context.service.settings).get(name)

    def save(self, name: str, value: object) -> None:
        if value != self.value(name):
            self._context.configure({name: value})

    def show(self) -> None:
        values = values_of(self._context.service.settings)
        for widget, name, show in self._showing:
            with QSignalBlocker(widget):
                show(values.get(name))

    def switch(self, name: str) -> QCheckBox:
        box = QCheckBox()
        self._bind(box, name, lambda value: box.setChecked(bool(value)))
        box.toggled.connect(lambda on: self.save(name, on))
        return box

    def choice(self, name: str, options: Iterable[tuple[str, object]]) -> QComboBox:
        box = choice("", options)
        box.setFixedWidth(CONTROL_PX)

        def show(value: object) -> None:
            values = [box.itemData(n) for n in range(box.count())]
            if value not in values:  # As the owner wrote it into the file.
                box.addItem(str(value), value)
            box.setCurrentIndex([*values, value].index(value))

        self._bind(box, name, show)
        box.currentIndexChanged.connect(lambda: self.save(name, box.currentData()))
        return box

    def words(self, name: str, example: str) -> QLineEdit:
        """Return a field for a list, with commas between its items."""
        box = field("")
        box.setPlaceholderText(example)
        box.setFixedWidth(CONTROL_PX)

        def save() -> None:
            if box.isModified():
                box.setModified(False)
                self.save(name, [item.strip() for item in box.text().split(",") if item.strip()])

        self._bind(
            box, name, lambda items: None if box.isModified() else box.setText(", ".join(items))
        )
        box.editingFinished.connect(save)
        return box

    def text(self, name: str) -> QLineEdit:
        box = field("")
        box.setFixedWidth(CONTROL_PX)
        self._bind(box, name, box.setText)
        box.editingFinished.connect(lambda: self.save(name, box.text().strip()))
        return box

    def number(
        self,
        name: str,
        unit: str,
        zero: str = "",
        decimals: int = 0,
        save: Callable[[str, float], object] | None = None,
    ) -> QDoubleSpinBox:
        """Return a field for a number. Without a word for `zero`, it is at least 1."""
        box = _Number(decimals=decimals, minimum=0 if zero else 1, maximum=36_500)
        box.setSuffix(f" {unit}")
        box.setSpecialValueText(zero)
        box.setFixedWidth(130)
        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

        def finished() -> None:
            value = box.value() if decimals else round(box.value())
            if value != round(self.value(name), decimals):
                (save or self.save)(name, value)

        self._bind(box, name, box.setValue)
        box.editingFinished.connect(finished)
        return box

    def _bind(self, widget: QWidget, name: str, show: Callable[[Any], object]) -> None:
        self._showing.append((widget, name, show))
        widget.setObjectName(name)
        show(self.value(name))
