"""Silences the microphone wherever it hears nothing but the computer's loudspeaker.

It compares loudness in bands and not waveforms, which two devices' drifting clocks, and a small
loudspeaker's distortion, would keep from ever matching.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lifelog_models.types import SAMPLE_RATE, Audio

Bands = NDArray[np.float64]  # Power, with a row for each step and a column for each band.

STEP = 256  # Samples: 16 ms.
BAND_EDGES_HZ = np.geomspace(150, 6000, 21)
MAX_DELAY_STEPS = 160  # 2.5 s either way: buffers, Bluetooth and the drift of both clocks.
# These were chosen on read speech in simulated rooms, with `benchmarks/capture.py echo`.
MIN_PEAK = 5.5  # In deviations of all delays' fits. An echo gave 7 or more, headphones 4 or less.
DECAY = 0.7  # What is left of a sound's power after each step, in a room that rings for 0.6 s.
HEADROOM = 6  # Times the expected power, which the echo itself seldom exceeds.
OWN_SHARE = 0.3  # Of the power around a step: if this much is not echo, someone in the room speaks.
AROUND_STEPS = 15
MARGIN_STEPS = 12  # Kept on both sides, for the soft beginnings and ends of words.


def without_echo(audio: Audio, computer: Audio) -> Audio:
    """Silence the echo of what was played. Both sounds cover the same time, or are empty."""
    if min(len(audio), len(computer)) < SAMPLE_RATE:
        return audio
    heard, played = _bands(audio), _bands(computer)
    delay = _delay(heard, played)
    if delay is None:
        return audio
    padded = np.pad(played, ((MAX_DELAY_STEPS, MAX_DELAY_STEPS), (0, 0)))
    echo = _expected(heard, padded[MAX_DELAY_STEPS - delay :][: len(heard)])
    noise = np.percentile(heard, 10, axis=0)
    beyond = np.maximum(heard - HEADROOM * (echo + noise), 0).sum(axis=1)
    own = _around(beyond, AROUND_STEPS) > OWN_SHARE * _around(heard.sum(axis=1), AROUND_STEPS)
    kept = _around(own, 2 * MARGIN_STEPS + 1) > 0
    fading = np.repeat(_around(kept, 3) / 3, STEP)
    return (audio * fading[: len(audio)]).astype(np.float32)


def _bands(audio: Audio) -> Bands:
    windows = sliding_window_view(np.pad(audio, (STEP // 2, 2 * STEP)), 2 * STEP)[::STEP]
    power = np.abs(np.fft.rfft(windows * np.hanning(2 * STEP))) ** 2
    edges = np.unique(np.round(BAND_EDGES_HZ * 2 * STEP / SAMPLE_RATE).astype(int))
    return np.asarray(np.add.reduceat(power, edges, axis=1)[:, :-1] + 1e-12)


def _delay(heard: Bands, played: Bands) -> int | None:
    """Return the echo's delay in steps, or None if the onsets never line up, as with headphones."""
    size = len(heard) + 2 * MAX_DELAY_STEPS
    a, b = (np.fft.rfft(_onsets(bands), size, axis=0) for bands in (heard, played))
    fits = np.roll(np.fft.irfft((a * b.conj()).sum(axis=1), size), MAX_DELAY_STEPS)
    fits = fits[: 2 * MAX_DELAY_STEPS + 1]
    stands_out = fits.max() - fits.mean() > MIN_PEAK * fits.std()
    return int(fits.argmax()) - MAX_DELAY_STEPS if stands_out else None


def _onsets(bands: Bands) -> Bands:
    # Capped, so that a few loud onsets that coincide by chance prove nothing.
    rises = np.diff(np.log(bands + 1e-3 * bands.mean(axis=0)), axis=0).clip(0, 1)
    # What all bands share is the rhythm of syllables, which any two speakers have in common.
    rises -= rises.mean(axis=1, keepdims=True)
    return np.asarray(rises - rises.mean(axis=0))


def _expected(heard: Bands, played: Bands) -> Bands:
    """Return the played sound as the room drags it out, at the level at which it is heard."""
    ringing = np.maximum(played, np.roll(played, -1, axis=0)) + 1e-12
    for step in range(1, len(ringing)):
        ringing[step] = np.maximum(ringing[step], DECAY * ringing[step - 1])
    # The median is hardly misled by someone who talks over it.
    loud = ringing >= np.minimum(ringing.mean(axis=0), ringing.max(axis=0))
    return np.asarray(ringing * np.nanmedian(np.where(loud, heard / ringing, np.nan), axis=0))


def _around(values: NDArray[np.float64] | NDArray[np.bool_], steps: int) -> NDArray[np.float64]:
    return np.convolve(values, np.ones(steps), "same")
