"""Diarization: finds who speaks when in a clip, from its sound alone.

Speech is cut into short pieces, which are clustered by their voice prints and by the segmentation
model's own speakers. Neither is enough alone: the model often takes two voices for one, and the
print of a short piece is noisy. docs/benchmarks.md says how the constants were chosen.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifelog.ingest.speech.activity import Activity, Scores, steadiest
from lifelog.ingest.speech.ticks import Mask, mask_of, samples_of, seconds_of, spans_of, ticks_of
from lifelog.people.similarity import corrected_cosine, reliability
from lifelog_models.types import TICK_S, Audio, Span, Thresholds, Vectors, unit

NOBODY, UNKNOWN = -2, -1  # In place of a speaker's number.
PIECE_S = 1.5  # Pieces overlap by half,
MAX_PIECE_S = 1.8  # and a stretch of up to this stays whole.
MIN_PIECE_S = 0.4  # The voice encoder needs this much to say anything.
MIN_SPEAKER_S = 1.5  # Less is too little to be taken for a further speaker.

# Distance and noise make all prints less alike. So likeness is measured as a share of that between
# pieces which the segmentation model gives to one speaker.
SAME_SHARE = 0.75
USUAL_LIKENESS = 0.7  # Of one speaker's pieces, until a clip shows otherwise.
USUAL_WEIGHT = 10  # In pairs of pieces.
AGREED = 0.7  # The share of windows that must give two pieces to one speaker.
MODEL_WEIGHT = 0.3  # What the segmentation model's "same" or "different" adds to a likeness.
DISCOUNT = 0.2  # The weight of overlapping speech, and of two pieces that share their sound.
# The weights of a tick's score for a speaker.
BY_PRINT, BY_MODEL = 2, 0.5

Floor = NDArray[np.int64]  # For each tick: the number of its speaker, or NOBODY or UNKNOWN.
Pairs = NDArray[np.float64]  # A value for each two pieces.


@dataclass(frozen=True)
class Diarization:
    floor: Floor
    same_from: float = 0  # The corrected cosine from which two prints were taken for one voice.


def unknown_speakers(activity: Activity) -> Diarization:
    return Diarization(np.where(activity.speech, UNKNOWN, NOBODY))


def diarize(
    audio: Audio,
    activity: Activity,
    embed: Callable[[list[Audio]], Vectors],
    thresholds: Thresholds,
) -> Diarization:
    """Find who has the floor in each tick. Of two who speak at once, that is one."""
    floor = unknown_speakers(activity).floor
    pieces = np.array([mask_of([span], len(floor)) for span in _pieces(activity)])
    if not len(pieces):
        return Diarization(floor)
    prints = embed([samples_of(audio, piece) for piece in pieces])
    seconds = pieces.sum(axis=1) * TICK_S
    alone = (pieces & ~activity.overlap).sum(axis=1) / pieces.sum(axis=1)
    weights = reliability(seconds, thresholds) * np.maximum(DISCOUNT, alone)

    likenesses, counts, usual = _likenesses(pieces, prints, weights, activity, thresholds)
    groups = _clustered(likenesses, counts)
    sizes = [seconds_of(pieces[group].any(axis=0) & ~activity.overlap) for group in groups]
    enough = min(MIN_SPEAKER_S, max(sizes))
    speakers = [group for group, size in zip(groups, sizes, strict=True) if size >= enough]
    means = unit(np.array([weights[group] @ prints[group] for group in speakers]))

    scores = _scores(pieces, prints @ means.T / (1 - thresholds.unrelated), activity)
    for ticks in map(ticks_of, spans_of(activity.speech)):
        if scores[ticks].any():
            floor[ticks] = steadiest(scores[ticks])
    return Diarization(floor, SAME_SHARE * usual)


def _pieces(activity: Activity) -> Iterator[Span]:
    """Cut the speech at pauses and changes of speaker, and what is then too long, evenly."""
    unbroken = activity.speech.copy()
    unbroken[list(activity.changes)] = False
    for start, end in spans_of(unbroken):
        if end - start > MAX_PIECE_S:
            count = 1 + math.ceil((end - start - MAX_PIECE_S) / (PIECE_S / 2))
            for first in np.linspace(start, end - PIECE_S, count).tolist():
                yield first, first + PIECE_S
        elif end - start >= MIN_PIECE_S:
            yield start, end


def _likenesses(
    pieces: Mask, prints: Vectors, weights: NDArray[Any], activity: Activity, thresholds: Thresholds
) -> tuple[Pairs, Pairs, float]:
    """Return how alike each two pieces are, how much each pair counts, and the usual likeness."""
    seconds = pieces.sum(axis=1) * TICK_S
    cosines = corrected_cosine(prints @ prints.T, seconds[:, None], seconds, thresholds)
    # How many windows have both pieces, and how many of those give them to one speaker.
    both, same = np.zeros_like(cosines), np.zeros_like(cosines)
    for window in activity.windows:
        speakers = pieces @ window / pieces.sum(axis=1, keepdims=True)
        both += np.outer(speakers.sum(axis=1), speakers.sum(axis=1))
        same += speakers @ speakers.T
    share_sound = pieces @ pieces.T
    counts = np.outer(weights, weights)
    agreed = counts * both * ((same > AGREED * both) & ~share_sound)
    usual = (np.sum(agreed * cosines) + USUAL_WEIGHT * USUAL_LIKENESS) / (
        agreed.sum() + USUAL_WEIGHT
    )
    verdicts = (2 * same - both) / np.maximum(both, 1)
    likenesses = cosines / max(usual, USUAL_LIKENESS / 2) + MODEL_WEIGHT * verdicts
    return likenesses, counts * np.where(share_sound, DISCOUNT, 1), float(usual)


def _clustered(likenesses: Pairs, counts: Pairs) -> list[list[int]]:
    """Cluster the pieces by average linkage, so that no single pair joins two speakers."""
    groups = {piece: [piece] for piece in range(len(counts))}
    totals = likenesses * counts
    counts = counts.copy()
    open_pairs = ~np.eye(len(counts), dtype=bool)
    while (means := np.where(open_pairs, totals / counts, -np.inf)).max() >= SAME_SHARE:
        kept, joined = divmod(int(means.argmax()), len(means))
        groups[kept] += groups.pop(joined)
        open_pairs[joined] = open_pairs[:, joined] = False
        for sums in (totals, counts):
            sums[kept] += sums[joined]
            sums[:, kept] += sums[:, joined]
    return list(groups.values())


def _scores(pieces: Mask, cosines: NDArray[Any], activity: Activity) -> Scores:
    """Score each tick for each speaker. `cosines` are of each piece with each speaker."""
    # A piece says most about its middle.
    depth = np.minimum(pieces.cumsum(axis=1), pieces[:, ::-1].cumsum(axis=1)[:, ::-1])
    by_print = depth.T @ cosines / np.maximum(1, depth.sum(axis=0))[:, None]
    # Each of a window's speakers stands for those whom the prints give its ticks to. That reaches
    # remarks that are too short for a print, and places the changes more exactly.
    trust = pieces.any(axis=0) * np.where(activity.overlap, DISCOUNT, 1)
    given = np.eye(cosines.shape[1])[by_print.argmax(axis=1)] * trust[:, None]
    by_model = np.zeros_like(by_print)
    covering = np.zeros(len(by_print))
    for window in activity.windows:
        shared = window.T @ given
        by_model += window @ (shared / np.maximum(shared.sum(axis=1, keepdims=True), 1))
        covering += window.any(axis=1)
    return np.asarray(BY_PRINT * by_print + BY_MODEL * by_model / np.maximum(covering, 1)[:, None])
