"""A launch agent, which launchd reads at the next login."""

import plistlib
from pathlib import Path


def is_on(name: str) -> bool:
    return _file(name).exists()


def add(name: str, command: list[str]) -> None:
    agent = {
        "Label": _file(name).stem,
        "ProgramArguments": command,
        "RunAtLoad": True,
        "LimitLoadToSessionType": "Aqua",
        "ProcessType": "Interactive",  # Or launchd throttles it, and the recording stutters.
    }
    _file(name).parent.mkdir(parents=True, exist_ok=True)
    _file(name).write_bytes(plistlib.dumps(agent))


def remove(name: str) -> None:
    _file(name).unlink(missing_ok=True)


def _file(name: str) -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"local.{name}.plist"
