"""Renders icons/lifelog.svg as the PNG from which PyInstaller makes the .ico and the .icns."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

SOURCE = Path(__file__).with_name("icons") / "lifelog.svg"
SIDE_PX = 512

image = QImage(SIDE_PX, SIDE_PX, QImage.Format.Format_ARGB32)
image.fill(Qt.GlobalColor.transparent)
with QPainter(image) as painter:
    QSvgRenderer(str(SOURCE)).render(painter)
image.save(str(SOURCE.with_suffix(".png")))
