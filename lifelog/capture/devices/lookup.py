"""Finds a device by the name that the owner gave."""

from collections.abc import Iterable
from typing import TypeVar

Device = TypeVar("Device")


def matching(wanted: str, named: Iterable[tuple[str, Device]]) -> list[Device]:
    """Return the devices of exactly that name or, if there are none, those that contain it."""
    wanted = wanted.casefold()
    folded = [(name.casefold(), device) for name, device in named]
    exact = [device for name, device in folded if name == wanted]
    return exact or [device for name, device in folded if wanted in name]
