"""A global shortcut on Windows."""

import ctypes
import sys
from collections.abc import Callable
from ctypes import wintypes
from typing import Any

from PySide6.QtCore import QAbstractNativeEventFilter, QCoreApplication

assert sys.platform == "win32"

MASKS = {"Alt": 0x1, "Ctrl": 0x2, "Shift": 0x4, "Meta": 0x8}
MOD_NOREPEAT, WM_HOTKEY = 0x4000, 0x0312
HOTKEY_ID = 1


class _Filter(QAbstractNativeEventFilter):
    def __init__(self, pressed: Callable[[], None]) -> None:
        super().__init__()
        self._pressed = pressed

    def nativeEventFilter(self, _: Any, message: Any) -> tuple[bool, int]:
        received = wintypes.MSG.from_address(int(message))
        if ours := received.message == WM_HOTKEY and received.wParam == HOTKEY_ID:
            self._pressed()
        return ours, 0


def grab(held: list[str], key: str, pressed: Callable[[], None]) -> Callable[[], None] | None:
    user32 = ctypes.windll.user32
    app = QCoreApplication.instance()
    code = ord(" " if key == "Space" else key)  # Virtual keys of these are their ASCII codes.
    mask = MOD_NOREPEAT + sum(MASKS[name] for name in held)
    if not app or not user32.RegisterHotKey(None, HOTKEY_ID, mask, code):
        return None
    app.installNativeEventFilter(watching := _Filter(pressed))

    def release() -> None:
        user32.UnregisterHotKey(None, HOTKEY_ID)
        app.removeNativeEventFilter(watching)

    return release
