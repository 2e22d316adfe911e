"""A microphone that the test speaks into, on the test's clock; and the machine that it is in."""

import queue
from dataclasses import dataclass

import numpy as np

from benchmarks.support.basics import eventually
from lifelog.errors import DeviceError
from lifelog_models.types import SAMPLE_RATE


class Microphone:
    def __init__(self, clock):
        self._clock, self._blocks = clock, queue.Queue()
        self.plugged_in, self.open, self.openings = True, False, 0

    def __call__(self):
        self.open = True
        self.openings += 1
        try:
            while self.plugged_in:
                try:
                    block = self._blocks.get(timeout=0.01)
                except queue.Empty:
                    yield np.zeros(0, np.float32)  # It works, and no time goes by.
                    continue
                self._clock.advance(seconds=len(block) / SAMPLE_RATE)
                yield block
                self._blocks.task_done()
            raise DeviceError("The microphone is unplugged.")
        finally:
            self.open = False

    def hear(self, audio):
        for start in range(0, len(audio), SAMPLE_RATE):
            self._blocks.put(audio[start : start + SAMPLE_RATE])
        eventually(lambda: not self._blocks.unfinished_tasks)


@dataclass
class Machine:
    screen_locked: bool = False
    free_gb: float = 100
    unplugged: bool = False
    gaming: bool = False

    def locked(self):
        return self.screen_locked

    def free_bytes(self, folder):
        return self.free_gb * 1e9

    def on_battery(self):
        return self.unplugged

    def gpu_busy(self):
        return self.gaming
