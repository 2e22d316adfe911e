"""Lifelog: a private, local memory of what a webcam sees and a microphone hears.

`__all__` is the Python API, and is loaded at its first use. All other modules are internal.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lifelog.api import Answer, Kind, LifelogError, Memory, Person, Record, connect

__all__ = ["Answer", "Kind", "LifelogError", "Memory", "Person", "Record", "__version__", "connect"]

__version__ = "0.1.0"

if not TYPE_CHECKING:  # Or a type checker would accept any name.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'lifelog' has no attribute {name!r}")
        import lifelog.api

        return getattr(lifelog.api, name)
