"""Puts the tab order in reading order. Qt's default, creation order, breaks as views load late."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget


def _within(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _within(item.widget() or item.layout())
    elif part is not None and part.isVisible():
        yield part
        yield from _within(part.widget() if isinstance(part, QScrollArea) else part.layout())


def tab(window: QWidget, onward: bool, *floating: QWidget) -> bool:
    """`floating` are in no layout, and come last."""
    order = [widget for part in (window, *floating) for widget in _within(part)]
    order = order if onward else order[::-1]
    focused = window.focusWidget()
    after = order.index(focused) + 1 if focused in order else 0
    for widget in (*order[after:], *order[:after]):
        if widget.isEnabled() and widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value:
            reasons = Qt.FocusReason
            widget.setFocus(reasons.TabFocusReason if onward else reasons.BacktabFocusReason)
            return True
    return False
