"""Sound on its way from a device's own thread, watched for the ways in which a device dies."""

import queue
import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifelog.errors import DeviceError
from lifelog.media.audio import Mixer
from lifelog_models.types import Audio

BLOCK_S = 0.25
QUEUED_BLOCKS = 40
POLL_S = 0.3
# Nothing is raised when a device goes: its blocks just stop, or bring only zeros.
NO_BLOCK_S = 3
ONLY_ZEROS_S = 6

# Held while Lifelog plays evidence, which must not be remembered as said again.
playing = threading.Lock()


class AudioQueue:
    def __init__(self, what: str, timer: Callable[[], float] = time.monotonic) -> None:
        """`what` is the device, as messages call it."""
        self._what, self._timer = what, timer
        self._queue: queue.Queue[NDArray[Any]] = queue.Queue(QUEUED_BLOCKS)

    def put(self, block: NDArray[Any]) -> None:
        """Queue a block, which has a column for each channel. One that nobody reads is dropped."""
        with suppress(queue.Full):
            self._queue.put_nowait(block.T.copy())

    def mixed(self, mixer: Mixer, may_be_silent: bool) -> Generator[Audio | None, None, None]:
        last_block = last_sound = self._timer()
        alive = may_be_silent
        while True:
            try:
                block = self._queue.get(timeout=POLL_S)
            except queue.Empty:
                if self._timer() - last_block > NO_BLOCK_S:
                    raise DeviceError(
                        f"The {self._what} has stopped. Check that it is plugged in."
                    ) from None
                yield None
                continue
            last_block = self._timer()
            if may_be_silent or block.any():
                last_sound = last_block
                alive = True
            elif last_block - last_sound > ONLY_ZEROS_S:
                raise DeviceError(
                    f"The {self._what} gives pure silence. Check that it is not muted."
                )
            audio = mixer.mix(block)
            yield None if not alive else np.zeros_like(audio) if playing.locked() else audio
