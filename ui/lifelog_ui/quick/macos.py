"""A global shortcut on macOS. Carbon's hot keys need no permission to watch the keyboard."""

import ctypes
from collections.abc import Callable
from ctypes import CFUNCTYPE, Structure, byref, c_int32, c_uint32, c_ulong, c_void_p

CARBON = "/System/Library/Frameworks/Carbon.framework/Carbon"
MASKS = {"Meta": 0x100, "Shift": 0x200, "Alt": 0x800, "Ctrl": 0x1000}
# A key's code is its place here. Codes stand for places on an American keyboard.
KEYS = "ASDFHGZXCV§BQWERYT123465=97-80]OU[IP\rLJ'K;\\,/NM.\t "
HOT_KEY_PRESSED = 5
Handler = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)


class _Pair(Structure):
    """Both EventTypeSpec and EventHotKeyID."""

    _fields_ = (("first", c_uint32), ("second", c_uint32))


def grab(held: list[str], key: str, pressed: Callable[[], None]) -> Callable[[], None] | None:
    carbon = ctypes.CDLL(CARBON)
    carbon.GetApplicationEventTarget.restype = c_void_p
    target = c_void_p(carbon.GetApplicationEventTarget())
    hot_key = c_void_p()
    installed = c_void_p()
    code = c_uint32(KEYS.index(" " if key == "Space" else key))
    mask = c_uint32(sum(MASKS[one] for one in held))
    name = _Pair(int.from_bytes(b"Lflg"), 1)
    if carbon.RegisterEventHotKey(code, mask, name, target, c_uint32(0), byref(hot_key)):
        return None

    def handle(*_: object) -> int:
        pressed()
        return 0

    kept = [Handler(handle)]
    events = _Pair(int.from_bytes(b"keyb"), HOT_KEY_PRESSED)
    carbon.InstallEventHandler(target, kept[0], c_ulong(1), byref(events), None, byref(installed))

    def release() -> None:
        carbon.UnregisterEventHotKey(hot_key)
        carbon.RemoveEventHandler(installed)
        kept.clear()  # Until now, Carbon could call it.

    return release
