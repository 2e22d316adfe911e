"""One person in the middle, and around them whom and what the facts tie them to."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from lifelog.vault.facts.graph import Edge
from lifelog_ui.i18n import tr
from lifelog_ui.kit.theme import colours, tint

MOST_TIES = 8
ROW_PX, NODE_PX = 46, 28
CENTRE = Qt.AlignmentFlag.AlignCenter


class Graph(QWidget):
    """Ties stand in two columns, so that no word lies over another."""

    def __init__(self, name: str, edges: Sequence[Edge]) -> None:
        super().__init__()
        self._name = name
        # What leads to them is on the left where there is room, so that it reads as a sentence.
        self.edges = list({(e.subject, e.predicate, e.object): e for e in edges}.values())[
            :MOST_TIES
        ]
        self.edges.sort(key=lambda edge: edge.subject == name)
        self.setFixedHeight(ROW_PX * math.ceil(len(self.edges) / 2) + 24)
        self.setAccessibleName(tr("Relations and things"))
        sentences = (f"{edge.subject} {edge.predicate} {edge.object}" for edge in self.edges)
        self.setAccessibleDescription(". ".join(sentences))

    def paintEvent(self, _: QPaintEvent) -> None:
        shades = colours()
        centre = QRectF(self.rect()).center()
        left = len(self.edges) // 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for side, edges in ((-1, self.edges[:left]), (1, self.edges[left:])):
                for number, edge in enumerate(edges):
                    y = centre.y() + ROW_PX * (number - (len(edges) - 1) / 2) + 6
                    self._tie(painter, edge, centre + QPointF(0, 6), side, y)
            box = self._node(painter, self._name, self.width() * 0.2)
            box.moveCenter(centre + QPointF(0, 6))
            self._paint_node(painter, box, self._name, tint(self._name), shades.page)

    def _tie(self, painter: QPainter, edge: Edge, centre: QPointF, side: int, y: float) -> None:
        shades = colours()
        outward = edge.subject == self._name
        other = edge.object if outward else edge.subject
        knee, end = (QPointF(centre.x() + side * self.width() * at, y) for at in (0.1, 0.28))
        painter.setPen(QPen(QColor(shades.line), 1.5))
        painter.drawPolyline([centre, knee, end])
        box = self._node(painter, other, self.width() * 0.21)
        box.moveCenter(end + QPointF(side * box.width() / 2, 0))
        self._paint_node(painter, box, other, QColor(shades.soft), shades.text)
        painter.save()
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        painter.setFont(font)
        painter.setPen(QColor(shades.muted))
        above = QRectF(knee, end + QPointF(0, -18)).normalized()
        words = _cut(painter, edge.predicate, above.width() - 12)
        reads_on = outward == (side > 0)
        painter.drawText(above, CENTRE, f"{words} ›" if reads_on else f"‹ {words}")
        painter.restore()

    def _node(self, painter: QPainter, text: str, widest: float) -> QRectF:
        return QRectF(
            0, 0, min(widest, painter.fontMetrics().horizontalAdvance(text) + 24), NODE_PX
        )

    def _paint_node(
        self, painter: QPainter, box: QRectF, text: str, fill: QColor, ink: str
    ) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(fill)
        painter.drawRoundedRect(box, NODE_PX / 2, NODE_PX / 2)
        painter.setPen(QColor(ink))
        painter.drawText(box, CENTRE, _cut(painter, text, box.width() - 12))


def _cut(painter: QPainter, text: str, width: float) -> str:
    return painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(width))
