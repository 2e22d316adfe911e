"""A desktop entry in the XDG autostart folder."""

import re
from pathlib import Path

import platformdirs

# How desktops note that the owner switched an entry off in their own settings.
SWITCHED_OFF = re.compile(rb"^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)", re.MULTILINE)


def is_on(name: str) -> bool:
    return _file(name).exists() and not SWITCHED_OFF.search(_file(name).read_bytes())


def add(name: str, command: list[str]) -> None:
    _file(name).parent.mkdir(parents=True, exist_ok=True)
    _file(name).write_text(
        "[Desktop Entry]\n"
        "Type=Application\n"
        "Name=Lifelog\n"
        "Icon=lifelog\n"
        f"Exec={' '.join(map(_quoted, command))}\n",
        encoding="utf-8",
    )


def remove(name: str) -> None:
    _file(name).unlink(missing_ok=True)


def _file(name: str) -> Path:
    return platformdirs.user_config_path() / "autostart" / f"{name}.desktop"


def _quoted(word: str) -> str:
    """Escaped as an argument, and then once more as a desktop entry's string."""
    argument = re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%")
    return '"' + argument.replace("\\", "\\\\") + '"'
