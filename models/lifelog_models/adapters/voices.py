"""Voice prints from CAM++, or from Resemblyzer's encoder."""

from typing import Any

import kaldi_native_fbank
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.typing import NDArray

from lifelog_models.adapters.runtime import Session
from lifelog_models.types import (
    SAMPLE_RATE,
    Audio,
    Checked,
    Sample,
    Setup,
    Thresholds,
    Vectors,
    unit,
)

CAMPPLUS_BANDS, RESEMBLYZER_BANDS = 80, 40
# docs/benchmarks.md says how these were chosen. `nearby` is on the scale of `corrected_cosine`.
THRESHOLDS = {
    CAMPPLUS_BANDS: Thresholds(
        same=0.56, settled=0.65, doubt=0.1, margin=0.04, nearby=0.5, noise_s=1
    ),
    RESEMBLYZER_BANDS: Thresholds(
        same=0.8, settled=0.86, doubt=0.04, margin=0.015, nearby=0.65, unrelated=0.6, noise_s=1
    ),
}
WINDOW, HOP = 400, 160  # Samples: 25 and 10 ms.
PARTIAL_FRAMES = 160  # Resemblyzer was trained on 1.6 s at -30 dBFS.
TRAINED_RMS = 10 ** (-30 / 20)


class Voices:
    def __init__(self, setup: Setup) -> None:
        self._session = Session(setup.parts["model"], setup)
        self.running = self._session.running
        # The input's width tells the two families apart, in a file of the owner's too.
        (shape,) = self._session.inputs.values()
        self._bands = shape[-1]
        self._thresholds = THRESHOLDS[self._bands]

    def check(self, sample: Sample) -> Checked:
        self.embed([sample.audio])
        return sample.seconds, "times real time"

    def thresholds(self) -> Thresholds:
        return self._thresholds

    def embed(self, utterances: list[Audio]) -> Vectors:
        features = _log_bands if self._bands == CAMPPLUS_BANDS else _mel_partials
        prints = [unit(self._session(features(audio))).mean(axis=0) for audio in utterances]
        return unit(np.array(prints))


def _log_bands(audio: Audio) -> NDArray[Any]:
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = CAMPPLUS_BANDS
    bank = kaldi_native_fbank.OnlineFbank(options)
    bank.accept_waveform(SAMPLE_RATE, audio.tolist())
    bank.input_finished()
    frames = np.array([bank.get_frame(n) for n in range(bank.num_frames_ready)], np.float32)
    return np.asarray(frames - frames.mean(axis=0))[None]


def _mel_partials(audio: Audio) -> NDArray[Any]:
    """Overlapping stretches of a mel power spectrogram; Resemblyzer takes no logarithm."""
    level = max(float(np.sqrt(np.mean(audio**2))), 1e-6)
    padded = np.pad(audio * TRAINED_RMS / level, WINDOW // 2)
    frames = np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[::HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(WINDOW + 1)[:-1])) ** 2
    mels = power @ FeatureExtractor.get_mel_filters(SAMPLE_RATE, WINDOW, RESEMBLYZER_BANDS).T
    last = max(0, len(mels) - PARTIAL_FRAMES)
    starts = np.linspace(0, last, 1 + -(-2 * last // PARTIAL_FRAMES), dtype=int)
    return np.array([mels[start : start + PARTIAL_FRAMES] for start in starts], np.float32)
