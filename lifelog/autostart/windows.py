"""A value under the user's Run key."""

import subprocess
import sys
from contextlib import suppress
from typing import Any

from lifelog.errors import LifelogError

assert sys.platform == "win32"
import winreg  # noqa: E402

RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
# Task Manager's switch for each entry. An odd first byte means off.
APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
LONGEST_LINE = 260


def is_on(name: str) -> bool:
    return bool(_read(RUN, name)) and (_read(APPROVED, name) or b"\2")[0] % 2 == 0


def add(name: str, command: list[str]) -> None:
    if len(line := subprocess.list2cmdline(command)) > LONGEST_LINE:
        raise LifelogError(
            f"Windows starts no command of more than {LONGEST_LINE} characters at login. "
            "Move Lifelog or its folders to shorter paths."
        )
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, RUN) as key:
        winreg.SetValueEx(key, name, 0, winreg.REG_SZ, line)
    _delete(APPROVED, name)


def remove(name: str) -> None:
    _delete(RUN, name)
    _delete(APPROVED, name)


def _read(path: str, name: str) -> Any:
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
        return winreg.QueryValueEx(key, name)[0]


def _delete(path: str, name: str) -> None:
    with (
        suppress(FileNotFoundError),
        winreg.OpenKey(winreg.HKEY_CURRENT_USER, path, access=winreg.KEY_SET_VALUE) as key,
    ):
        winreg.DeleteValue(key, name)
