"""A core dump would be plaintext, so every process of Lifelog forbids its own."""

import sys


def forbid_core_dumps() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
