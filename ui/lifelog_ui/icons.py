"""An icon for each state. They differ in shape, so that colour is not needed to tell them apart."""

from typing import Literal

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap

from lifelog.service.service import State

RED, AMBER, GREY = QColor("#e5484d"), QColor("#f5a623"), QColor("#8b8d98")


def state_icon(state: State | Literal["locked"]) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        match state:
            case "recording":
                painter.setBrush(RED)
                painter.drawEllipse(8, 8, 48, 48)
            case "paused":
                painter.setBrush(GREY)
                for left in (13, 37):
                    painter.drawRoundedRect(left, 10, 14, 44, 3, 3)
            case "degraded":
                painter.setBrush(AMBER)
                painter.drawPolygon([QPoint(32, 4), QPoint(62, 58), QPoint(2, 58)])
                painter.setBrush(Qt.GlobalColor.black)
                painter.drawRect(29, 23, 6, 19)
                painter.drawRect(29, 46, 6, 6)
            case "locked":
                painter.setBrush(GREY)
                painter.drawRoundedRect(12, 28, 40, 30, 4, 4)
                painter.setPen(QPen(GREY, 6))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(20, 8, 24, 36, 12, 12)
            case "stopped":
                painter.setPen(QPen(GREY, 7))
                painter.drawEllipse(11, 11, 42, 42)
    return QIcon(pixmap)
