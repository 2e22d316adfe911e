"""Registers the global shortcut with the system, which reports that one key and no other."""

import os
import sys
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr

Release = Callable[[], None]
# Takes the modifiers, the key and what to call. Returns None if another program has the key.
Grab = Callable[[list[str], str, Callable[[], None]], Release | None]


def system_grab() -> Grab | None:
    """Return None where no program may take a key, as under Wayland."""
    platform = QGuiApplication.platformName()
    if sys.platform == "win32" and platform == "windows":
        from lifelog_ui.quick.windows import grab
    elif platform == "cocoa":
        from lifelog_ui.quick.macos import grab
    elif platform == "xcb" and sys.platform == "linux" and not os.environ.get("WAYLAND_DISPLAY"):
        from lifelog_ui.quick.x11 import grab
    else:
        return None
    return grab


class GlobalShortcut(QObject):
    """Follows the setting `shortcut`."""

    pressed = Signal()

    def __init__(self, context: AppContext, grab: Grab | None) -> None:
        super().__init__(context)
        self._context, self._grab = context, grab
        self._keys, self.problem = "none", ""
        self._release: Release | None = None
        context.configured.connect(self._follow)
        self._follow()

    def close(self) -> None:
        if self._release:
            self._release()
        self._keys = "none"
        self._release = None
        self.problem = ""

    def _follow(self) -> None:
        if (keys := self._context.service.settings.shortcut) == self._keys:
            return
        self.close()
        self._keys = keys
        if not self._grab:
            self.problem = tr("Here, bind a key to `lifelog popup` in the system's settings.")
        elif keys != "none":
            *held, key = keys.split("+")
            self._release = self._grab(held, key, self.pressed.emit)
            self.problem = "" if self._release else tr("Another program has this shortcut.")
