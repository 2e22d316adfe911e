"""Finds where a clip has speech, overlap and changes of speaker, from the segmentation model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifelog.ingest.speech.ticks import Mask, mask_of, spans_of, ticks_of
from lifelog_models.types import TICK_S, Span, Window

# Chances. Speech is taken at less than an even one: lost words cost more than a kept breath.
FAINT, LIKELY = 0.3, 0.5
PAUSE_S = 0.3  # Shorter gaps are part of the speech.
MIN_SPEECH_S = 0.2
SWITCH_S = 0.12  # What a change of speaker costs, in seconds of certain speech.
CHANGE_TICKS = 15  # Windows that put a change of speaker within this agree on it,
CHANGE_SHARE = 0.4  # and it counts if this share of them do.

Scores = NDArray[np.float64]  # A row for each tick, and a column for each speaker.


@dataclass(frozen=True)
class Activity:
    speech: Mask
    likely: Mask  # The speech that the model takes for more likely than not.
    overlap: Mask  # Where two people speak at once.
    changes: Sequence[int] = ()  # The ticks at which the speaker changes.
    windows: Sequence[Scores] = ()  # Each window's own speakers, laid out on the whole clip.


def activity_from_spans(detected: Sequence[Span], length: int) -> Activity:
    """Make do with the voice detector's spans, for want of the segmentation model."""
    nowhere = np.zeros(length, bool)
    return Activity(mask_of(spans_of(mask_of(detected, length), PAUSE_S), length), nowhere, nowhere)


def activity_from_windows(
    windows: Sequence[Window], detected: Sequence[Span], length: int
) -> Activity:
    """Average the windows. The voice detector's spans widen the speech, but start none."""

    def placed(window: Window, values: NDArray[Any]) -> NDArray[np.float64]:
        whole = np.zeros((length, *values.shape[1:]))
        whole[window.first : window.first + len(values)] = values
        return whole

    def total(values: Iterable[NDArray[Any]]) -> NDArray[np.float64]:
        return sum(map(placed, windows, values), np.zeros(length))

    covering = np.maximum(1, total(np.ones(len(window.speech)) for window in windows))
    chances = total(window.speech for window in windows) / covering
    second = total(w.speakers.sum(axis=1) - w.speech for w in windows) / covering
    changing = total(map(_changes, windows)) / covering >= CHANGE_SHARE

    faint = (chances >= FAINT) & (chances.max(initial=0) >= LIKELY)
    spans = spans_of(faint | mask_of(detected, length), PAUSE_S)
    found = (span for span in spans if faint[ticks_of(span)].any())
    speech = mask_of(((start, end) for start, end in found if end - start >= MIN_SPEECH_S), length)
    # Chances given that someone speaks, so that faint speech has a speaker too.
    shares = (placed(w, w.speakers / np.maximum(w.speech, FAINT)[:, None]) for w in windows)
    return Activity(
        speech=speech,
        likely=chances >= LIKELY,
        overlap=second >= LIKELY,
        changes=[int(sum(span) / 2 / TICK_S) for span in spans_of(changing)],
        windows=[share * speech[:, None] for share in shares],
    )


def steadiest(scores: NDArray[Any]) -> list[int]:
    """Return the best speaker for each tick, where each change has a cost (Viterbi).

    So whoever is talked over keeps the floor, for as long as they go on.
    """
    totals = np.zeros(scores.shape[1])
    origins = []
    for row in scores:
        switched = totals.max() - SWITCH_S / TICK_S
        origins.append(np.where(totals >= switched, np.arange(len(totals)), totals.argmax()))
        totals = np.maximum(totals, switched) + row
    path = [int(totals.argmax())]
    for origin in reversed(origins[1:]):
        path.append(int(origin[path[-1]]))
    return path[::-1]


def _changes(window: Window) -> Mask:
    """Return the window's ticks that lie close to a change of speaker."""
    near = np.zeros(len(window.speech), bool)
    for tick in np.flatnonzero(np.diff(steadiest(window.speakers))):
        near[max(0, tick - CHANGE_TICKS // 2) : tick + CHANGE_TICKS // 2 + 1] = True
    return near
