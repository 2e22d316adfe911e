"""Sound that PortAudio cannot reach: what the computer plays, and a sound server's own sources.

The SoundCard library reads it, in a process of its own: it connects once, as it is imported, and
hangs when the server restarts.
"""

import subprocess
import sys
import threading
from collections.abc import Generator
from typing import IO

import numpy as np

from lifelog.capture.devices import macos
from lifelog.capture.devices.audio_queue import BLOCK_S, AudioQueue
from lifelog.capture.recorder import MICROPHONE
from lifelog.domain.problems import Remedy
from lifelog.errors import DeviceError
from lifelog.media.audio import Mixer
from lifelog_models.hardware import NO_CONSOLE
from lifelog_models.process import child_environment
from lifelog_models.types import Audio

COMMAND = (sys.executable, "-P", "-m", "lifelog.capture.devices.loopback_process")
RATE = 48_000  # The system converts from the device's own.
LIST_S = 10


def listen(name: str, what: str, may_be_silent: bool) -> Generator[Audio | None, None, None]:
    """Yield what a source plays, until it fails or its name comes to mean another source."""
    yield from macos.consent(MICROPHONE)  # A virtual device counts as one.
    blocks = AudioQueue(what)
    channels = []

    def read(pipe: IO[bytes]) -> None:
        channels.append(count := int(pipe.readline() or 0))
        size = 4 * count * int(RATE * BLOCK_S)
        while count and len(data := pipe.read(size)) == size:
            blocks.put(np.frombuffer(data, np.float32).reshape(-1, count))

    with _start(name, str(RATE), str(int(RATE * BLOCK_S))) as process:
        reader = threading.Thread(target=read, args=(process.stdout,), daemon=True)
        reader.start()
        try:
            while not channels:
                yield None
                reader.join(BLOCK_S)
            if not channels[0]:
                raise DeviceError(
                    f"The {what} “{name}” is missing or ambiguous.", Remedy.CHOOSE_DEVICE
                )
            yield from blocks.mixed(Mixer(RATE, channels[0]), may_be_silent)
        finally:
            process.kill()
            reader.join()


def loudspeakers() -> list[str]:
    """Return the outputs whose sound the system offers for recording."""
    with _start() as process:
        try:
            return process.communicate(timeout=LIST_S)[0].decode().splitlines()
        except subprocess.TimeoutExpired:
            process.kill()
            return []


def _start(*arguments: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [*COMMAND, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=child_environment(),
        creationflags=NO_CONSOLE,
    )
