"""pyannote's segmentation model: who speaks when, within ten seconds."""

import math

import numpy as np

from lifelog_models.adapters.runtime import Session
from lifelog_models.types import SAMPLE_RATE, TICK, Audio, Checked, Sample, Setup, Window

WINDOW = 10 * SAMPLE_RATE  # What the model was trained on.
HOP = WINDOW // 4
# The model judges 991 samples at a time, and moves on by 270.
FIELD, STRIDE = 991, 270
MIN_SAMPLES = 2 * SAMPLE_RATE
# Its seven classes: nobody, each of three speakers alone, and each pair of them.
SPEAKERS_OF_CLASS = np.array(
    [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, 0, 1), (0, 1, 1)], np.float32
)


class Turns:
    def __init__(self, setup: Setup) -> None:
        self._session = Session(setup.parts["model"], setup)
        self.running = self._session.running

    def check(self, sample: Sample) -> Checked:
        self.segment(sample.audio)
        return sample.seconds, "times real time"

    def segment(self, audio: Audio) -> list[Window]:
        """Return overlapping windows that cover the audio."""
        last = max(0, len(audio) // TICK - WINDOW // TICK)
        firsts = np.linspace(0, last, 1 + math.ceil(last * TICK / HOP), dtype=int).tolist()
        return [self._window(audio[first * TICK :][:WINDOW], first) for first in firsts]

    def _window(self, audio: Audio, first: int) -> Window:
        padded = np.pad(audio, (0, max(0, MIN_SAMPLES - len(audio))))
        classes = np.exp(self._session(padded[None, None])[0])
        middles = (np.arange(len(audio) // TICK) + 0.5) * TICK
        rows = np.round((middles - FIELD / 2) / STRIDE).astype(int).clip(0, len(classes) - 1)
        return Window(first, 1 - classes[rows, 0], classes[rows] @ SPEAKERS_OF_CLASS)
