"""What Linux's sound server says of its sources. PipeWire answers as PulseAudio does."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from lifelog.errors import DeviceError

ASK_EVERY_S = 2


@contextmanager
def _server() -> Iterator[Any]:
    """Connect to the sound server, or give None if there is none."""
    with ExitStack() as stack:
        try:
            import pulsectl
        except (ImportError, OSError):  # It is installed on Linux alone, and loads libpulse.
            server = None
        else:
            server = stack.enter_context(pulsectl.Pulse("Lifelog", connect=False))
            try:
                server.connect(timeout=ASK_EVERY_S)
            except pulsectl.PulseError:
                server = None
        yield server


def microphones() -> dict[str, str]:
    """Return the names that the desktop shows, by the server's ids."""
    with _server() as server:
        sources = server.source_list() if server else ()
        return {s.name: s.description for s in sources if not s.monitor_of_sink_name}


@contextmanager
def same_source() -> Iterator[Callable[[], None]]:
    """Yields a check to call often, which fails once this process's stream has been moved.

    When a microphone goes, the server moves its streams without a word: to another microphone or,
    if none is left, to what the loudspeaker plays.
    """
    first, due = None, 0.0

    def check() -> None:
        nonlocal first, due
        if server and time.monotonic() >= due:
            source = _own_source(server)
            due = time.monotonic() + ASK_EVERY_S
            first = first or source
            if source and source != first:
                raise DeviceError("The system has switched to another microphone.")

    with _server() as server:
        yield check


def _own_source(server: Any) -> str | None:
    import pulsectl

    with suppress(pulsectl.PulseError, pulsectl.PulseDisconnected):  # The stream then stops too.
        for stream in server.source_output_list():
            if stream.proplist.get("application.process.id") == str(os.getpid()):
                source = server.source_info(stream.source)
                sink = source.monitor_of_sink_name and server.sink_info(source.monitor_of_sink)
                # A virtual microphone is often the monitor of a sink that is no device.
                if sink and sink.proplist.get("device.class") == "sound":
                    raise DeviceError("The system has no microphone. Plug one in.")
                return str(source.name)
    return None
