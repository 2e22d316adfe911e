"""A global shortcut under X11."""

from collections.abc import Callable

from PySide6.QtCore import QSocketNotifier
from Xlib import XK, X, display, error

MASKS = {"Ctrl": X.ControlMask, "Alt": X.Mod1Mask, "Shift": X.ShiftMask, "Meta": X.Mod4Mask}
LOCKS = (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask)  # Caps Lock and Num Lock.


def grab(held: list[str], key: str, pressed: Callable[[], None]) -> Callable[[], None] | None:
    try:
        screen = display.Display()
    except error.DisplayError:
        return None
    code = screen.keysym_to_keycode(XK.string_to_keysym(key.lower()))
    refused = error.CatchError()
    mask = sum(MASKS[name] for name in held)
    for locks in LOCKS if code else ():  # The code 0 would take every key.
        modes = X.GrabModeAsync, X.GrabModeAsync
        screen.screen().root.grab_key(code, mask | locks, False, *modes, onerror=refused)
    screen.sync()
    if not code or refused.get_error():
        screen.close()
        return None

    def read() -> None:
        while screen.pending_events():
            if screen.next_event().type == X.KeyPress:
                pressed()

    def release() -> None:
        notifier.setEnabled(False)
        screen.close()  # Which ends its grabs.

    notifier = QSocketNotifier(screen.fileno(), QSocketNotifier.Type.Read)
    notifier.activated.connect(read)
    return release
