"""A microphone that the test speaks into, on the test's clock."""

import queue

import numpy as np

from lifelog.errors import DeviceError
from lifelog_models.values import SAMPLE_RATE
from tests.support.making import eventually


class Microphone:
    def __init__(self, clock):
        self._clock, self._blocks = clock, queue.Queue()
        self.plugged_in, self.open = True, False

    def __call__(self):
        self.open = True
        try:
            while self.plugged_in:
                try:
                    block = self._blocks.get(timeout=0.01)
                except queue.Empty:
                    yield np.zeros(0, np.float32)  # Lets the recorder see that it is to stop.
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
