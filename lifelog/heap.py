"""Keeps a process that runs for weeks from holding on to memory that it has freed."""

import ctypes
import platform


def give_memory_back() -> None:
    """glibc would keep what a clip once needed, for each thread that has handled one."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
