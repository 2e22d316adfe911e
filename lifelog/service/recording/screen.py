"""Whether the screen is locked, as each system tells it."""

import sys

if sys.platform == "win32":
    import ctypes

    CURRENT_SESSION = -1
    SESSION_INFO_EX = 25
    FLAGS_AT, LOCKED = 4, 0  # SessionFlags is the fifth 32-bit word of WTSINFOEXW.

    def is_locked() -> bool:
        sessions = ctypes.windll.wtsapi32
        info = ctypes.POINTER(ctypes.c_int32)()
        size = ctypes.c_uint32()
        if not sessions.WTSQuerySessionInformationW(
            None, CURRENT_SESSION, SESSION_INFO_EX, ctypes.byref(info), ctypes.byref(size)
        ):
            return False
        locked = bool(info[FLAGS_AT] == LOCKED)
        sessions.WTSFreeMemory(info)
        return locked

elif sys.platform == "darwin":

    def is_locked() -> bool:
        import Quartz

        return bool((Quartz.CGSessionCopyCurrentDictionary() or {}).get("CGSSessionScreenIsLocked"))

else:
    ANSWER_S = 1

    def is_locked(bus: str = "SYSTEM") -> bool:
        """True if the screen is locked, by logind's hint.

        Without logind or a session it is False.
        """
        from jeepney import DBusAddress, Properties
        from jeepney.io.blocking import open_dbus_connection

        session = DBusAddress(
            "/org/freedesktop/login1/session/auto",
            "org.freedesktop.login1",
            "org.freedesktop.login1.Session",
        )
        try:
            with open_dbus_connection(bus) as connection:
                question = Properties(session).get("LockedHint")
                reply = connection.send_and_get_reply(question, timeout=ANSWER_S)
        except TimeoutError:
            raise
        except (OSError, ValueError):  # There is no bus, or it turns this user away.
            return False
        return bool(reply.body == (("b", True),))
