"""Voice detection. It is small enough to run in the host process, ahead of every other model."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifelog_models.types import SAMPLE_RATE, Audio, Span

MAX_GAIN = 50  # 34 dB: enough for a distant microphone, short of making hiss loud.
# The chance that starts a stretch of speech. It is low, since the larger models look again.
MIN_CHANCE = 0.35
STEP = 512  # The samples that the detector judges at a time.


def amplified(audio: Audio) -> Audio:
    """Quiet audio raised to a level at which the models hear it."""
    peak = float(np.abs(audio).max(initial=0))
    return audio * np.float32(np.clip(0.5 / max(peak, 1e-9), 1, MAX_GAIN))


def find_speech(audio: Audio) -> list[Span]:
    vad = _detector()
    options = vad.VadOptions(
        threshold=MIN_CHANCE,
        min_speech_duration_ms=200,
        min_silence_duration_ms=200,
        speech_pad_ms=50,
    )
    spans = vad.get_speech_timestamps(amplified(audio), options)
    return [(span["start"] / SAMPLE_RATE, span["end"] / SAMPLE_RATE) for span in spans]


def voice_chances(audio: Audio) -> NDArray[Any]:
    """Return, for each step, the chance that it holds a voice."""
    return np.ravel(_detector().get_vad_model()(np.pad(audio, (0, STEP - len(audio) % STEP))))


def _detector() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It counts only before ONNX Runtime is imported.
    from faster_whisper import vad

    return vad
