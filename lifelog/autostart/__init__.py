"""Starting the app at login. Each LIFELOG_HOME has an entry of its own."""

import hashlib
import os
import sys
from pathlib import Path

from lifelog.errors import LifelogError
from lifelog.home import Home, default_folder

if sys.platform == "win32":
    from lifelog.autostart import windows as system
elif sys.platform == "darwin":
    from lifelog.autostart import macos as system
else:
    from lifelog.autostart import linux as system

# A login sets none of the shell's variables, so the entry carries these. Never the passphrase.
CARRIED = ("LIFELOG_HOME", "LIFELOG_MODELS", "LIFELOG_PACK")


def is_on() -> bool:
    return system.is_on(_name())


def switch(on: bool) -> None:
    if on:
        system.add(_name(), _command())
    else:
        system.remove(_name())


def _name() -> str:
    folder = Home.from_environment().folder.resolve()
    if folder == default_folder().resolve():
        return "lifelog"
    return f"lifelog-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}"


def _command() -> list[str]:
    program = Path(sys.executable)  # Not resolved: a venv's Python is a link to one outside it.
    if sys.platform == "win32":
        # pythonw.exe and lifelogw.exe open no console.
        program = program.with_stem(program.stem.removesuffix("w") + "w")
    command = [str(program)] + ([] if hasattr(sys, "frozen") else ["-P", "-m", "lifelog_ui"])
    home = Home.from_environment()
    values = (home.folder, home.models, os.environ.get("LIFELOG_PACK"))
    for name, value in zip(CARRIED, values, strict=True):
        command += ["--env", f"{name}={value}"] if os.environ.get(name) else []
    for word in command:
        if any(letter < " " or "\ud800" <= letter <= "\udfff" for letter in word):
            raise LifelogError(f"A login entry cannot hold {word!a}. Rename that folder.")
    return command
