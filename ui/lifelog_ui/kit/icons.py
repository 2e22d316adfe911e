"""Line icons, and one for each state. Those differ in shape, so that colour is not needed."""

from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

SIDE_PX = 96
RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0"
CAMERA = "M4 7h10a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2H4a2 2 0 0 1-2-2V9a2 2 0 0 1 2-2zM16 11l6-3v9l-6-3"
PATHS = {
    "add": "M12 5v14M5 12h14",
    "back": "M15 5l-7 7 7 7",
    "calendar": "M4 6h16v14H4zM4 10.5h16M8 3v4M16 3v4",
    "camera": CAMERA,
    "camera-off": f"{CAMERA}M3 3l17 19",
    "chat": "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
    "check": "M5 12.5l4.5 4.5L19 7",
    "close": "M6 6l12 12M18 6L6 18",
    "digest": "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
    "down": "M5 9l7 7 7-7",
    "edit": "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
    "forget": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
    "import": "M12 4v11M7 10l5 5 5-5M4 16v4h16v-4",
    "memory": "M6 3h12v18l-6-4.5L6 21z",
    "microphone": "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3",
    "minus": "M5 12h14",
    "more": "M4 12a1 1 0 1 0 0-.1M11 12a1 1 0 1 0 0-.1M18 12a1 1 0 1 0 0-.1",
    "next": "M9 5l7 7-7 7",
    "pause": "M9 5v14M15 5v14",
    "people": "M5 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M2 21a7 6 0 0 1 14 0M17 4.5a4 4 0 0 1 0 7"
    "M19 16a6 6 0 0 1 3 5",
    "photo": "M3 5h18v14H3zM3 17l6-6 5 5 3-2 4 3M16 9h.5",
    "pin": "M9 4h6v6l3 4H6l3-4zM12 14v7M8 4h8",
    "play": "M8 5l11 7-11 7z",
    "question": f"{RING}M9.5 9.5a2.5 2.5 0 1 1 2.5 2.5v1.5M12 17v.1",
    "search": "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L21 21",
    "send": "M12 19V5M6 11l6-6 6 6",
    "settings": "M3 7h9M18 7h3M3 17h3M12 17h9M12 7a3 3 0 1 0 6 0a3 3 0 1 0-6 0"
    "M6 17a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "setup": "M5 21V4h13l-3 4.5 3 4.5H5",
    "stop": "M7 7h10v10H7z",
    "things": "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
    "timeline": f"{RING}M12 7v5l3.5 2",
    "today": "M8 12a4 4 0 1 0 8 0a4 4 0 1 0-8 0M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4"
    "M17.6 17.6L19 19M5 19l1.4-1.4M17.6 6.4L19 5",
    "undo": "M9 4L4 9l5 5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
    "warning": "M12 3.5L22 20H2zM12 10v4M12 17v.1",
}
GREY = "#8b8d98"
STATES = {
    "recording": '<circle cx="12" cy="12" r="9" fill="#e5484d"/>',
    "paused": f'<path d="M5 4h5v16H5zM14 4h5v16h-5z" fill="{GREY}"/>',
    "degraded": '<path d="M12 1.5L23.5 22H.5z" fill="#f5a623"/>'
    '<path d="M11 9h2.2v7H11zM11 17.5h2.2v2.2H11z"/>',
    "locked": f'<rect x="4.5" y="10.5" width="15" height="11" rx="2" fill="{GREY}"/>'
    f'<path d="M8 11V7a4 4 0 0 1 8 0v4" fill="none" stroke="{GREY}" stroke-width="2.2"/>',
    "stopped": f'<circle cx="12" cy="12" r="8" fill="none" stroke="{GREY}" stroke-width="2.6"/>',
}


@cache
def icon(name: str, colour: str) -> QIcon:
    if not name:
        return QIcon()
    return _drawn(
        f'<path d="{PATHS[name]}" fill="none" stroke="{colour}" stroke-width="1.9" '
        'stroke-linecap="round" stroke-linejoin="round"/>'
    )


@cache
def state_icon(state: str) -> QIcon:
    return _drawn(STATES[state])


def _drawn(shapes: str) -> QIcon:
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">{shapes}</svg>'
    pixmap = QPixmap(SIDE_PX, SIDE_PX)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(svg.encode())).render(painter)
    return QIcon(pixmap)
