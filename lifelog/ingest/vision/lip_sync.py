"""Tests whether a mouth keeps time with a voice.

A vowel gets louder as the mouth opens. So the two changes are correlated, and that is weighed
against what the same sound gives by chance when it is shifted in time.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lifelog.ingest.vision.face_motion import Opening
from lifelog_models.types import SAMPLE_RATE, Audio

HOP, WINDOW = 160, 640  # Samples: 10 and 40 ms.
VOWELS_HZ = (500, 3000)  # Lower sounds also get out of a closed mouth, and higher ones are hisses.
FLOOR_SHARE = 0.1  # Of the mean power. What is quieter is mostly the room.
MIN_STEPS = 8
OUTLIER = 2  # In standard deviations. A passing hand counts for no more than this.

# The Fisher-transformed correlation of a true pair, in GRID and LRS3.
TRUE_FIT, TRUE_SPREAD = 0.5, 0.15
MIN_SHIFT_S = 0.3  # Sound that is shifted this far fits only by chance.
CHANCE_WEIGHT = 10  # In shifts: the weight of the spread that independent steps would have.
# How far the sound lags behind the picture: mostly by next to nothing, but possibly by anything
# up to a limit.
USUAL_LAG_S = 0.02
USUAL_LAG_SPREAD_S = 0.04
USUAL_LAG_SHARE = 0.8
LAG_STEP_S = 0.02
HIDDEN_SHARE = 0.1  # The chance that a speaker's mouth shows nothing, as behind a cup.
TOLL = 0.3  # Taken off each result, so that many weak ones never add up to a link.
MAX_LOG_ODDS = 12  # A few later clips can overturn any one.


class Step(NamedTuple):
    """What a mouth did between two frames."""

    start: float
    end: float
    opening: Opening


def loudness_of(audio: Audio) -> NDArray[np.float64]:
    """Return the log power in the vowels' band, for each HOP."""
    windows = sliding_window_view(np.pad(audio, WINDOW // 2), WINDOW)[::HOP] * np.hanning(WINDOW)
    low, high = (hertz * WINDOW // SAMPLE_RATE for hertz in VOWELS_HZ)
    power = np.square(np.abs(np.fft.rfft(windows)[:, low:high])).sum(axis=1)
    return np.asarray(np.log(power + FLOOR_SHARE * power.mean() + 1e-12))


def log_odds(steps: Sequence[Step], loudness: NDArray[np.float64], max_lag_s: float) -> float:
    """Return the log likelihood ratio that this mouth makes this sound. Those of clips add up."""
    if len(steps) < MIN_STEPS:
        return 0
    starts, ends, openings = map(np.array, zip(*steps, strict=True))
    mouth = _standardised(_standardised(openings.T).sum(axis=0))
    lags = np.arange(-max_lag_s, max_lag_s + LAG_STEP_S / 2, LAG_STEP_S)
    times = np.arange(len(loudness)) * HOP / SAMPLE_RATE
    before, after = (np.interp(at + lags[:, None], times, loudness) for at in (starts, ends))
    sounds = _standardised(after - before)  # A row for each lag.
    fits = np.arctanh(np.clip(sounds @ mouth / len(mouth), -0.9, 0.9))

    least = int(np.ceil(MIN_SHIFT_S / np.mean(ends - starts)))
    in_time = sounds[len(lags) // 2]
    shifted = [np.roll(in_time, n) @ mouth / len(mouth) for n in range(least, len(mouth) - least)]
    seen = (np.square(shifted).sum() + CHANCE_WEIGHT / len(mouth)) / (len(shifted) + CHANCE_WEIGHT)
    by_chance = max(seen, 1 / len(mouth))
    if_true = by_chance + TRUE_SPREAD**2
    log_ratios = _log_normal(fits - TRUE_FIT, if_true) - _log_normal(fits, by_chance)

    usual = np.exp(_log_normal(lags - USUAL_LAG_S, USUAL_LAG_SPREAD_S**2))
    priors = USUAL_LAG_SHARE * usual / usual.sum() + (1 - USUAL_LAG_SHARE) / len(lags)
    visible = np.logaddexp.reduce(log_ratios + np.log(priors * (1 - HIDDEN_SHARE)))
    return min(MAX_LOG_ODDS, float(np.logaddexp(visible, np.log(HIDDEN_SHARE))) - TOLL)


def _log_normal(deviations: NDArray[Any], variance: float) -> NDArray[Any]:
    return np.asarray(-(np.square(deviations) / variance + np.log(variance)) / 2)


def _standardised(rows: NDArray[Any]) -> NDArray[Any]:
    """Scale each row to a mean of 0 and a deviation of 1, with its outliers clipped."""
    for limit in (OUTLIER, np.inf):
        centred = rows - rows.mean(axis=-1, keepdims=True)
        rows = np.clip(centred / (centred.std(axis=-1, keepdims=True) + 1e-9), -limit, limit)
    return rows
