"""Which frames are kept, by how their thumbnails differ."""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

# In a thumbnail, sensor noise stays far under this many grey levels, and a hand on a desk covers
# more than this share.
CHANGED_LEVELS = 20
CHANGED_SHARE = 0.02
MIN_WAIT_S = 10
# Where the picture keeps changing, the wait grows: an hour at the desk is about seven frames.
WAIT_FACTOR = 4
MAX_WAIT_S = 900
RESTLESS_S = 2 * MAX_WAIT_S  # A part of the picture counts as restless for this long,
REACH_PX = 3  # and so does this much of the thumbnail around it.
SPOKEN_WAIT_S = 300


def differs(small: NDArray[Any], other: NDArray[Any], share: float = CHANGED_SHARE) -> bool:
    return bool(_changed(small, other).mean() > share)


def _changed(small: NDArray[Any], other: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(np.abs(small - other) > CHANGED_LEVELS)


class KeyFrames:
    """Times are seconds on one scale. With `sparing`, change in the usual places counts less."""

    def __init__(self, sparing: bool) -> None:
        self._sparing = sparing
        self._last: NDArray[Any] | None = None
        self._last_at = -math.inf
        self._wait_s = MIN_WAIT_S
        self._restless_until: NDArray[Any] = np.array(-math.inf)

    def shows_news(self, small: NDArray[Any], at: float) -> bool:
        if self._last is None:
            return True
        changed = _changed(small, self._last)
        if self._sparing and at - self._last_at < self._wait_s:
            changed &= self._restless_until < at
        return at - self._last_at >= MIN_WAIT_S and bool(changed.mean() > CHANGED_SHARE)

    def is_stale(self, at: float) -> bool:
        """True if words that are said now should get a picture of their own."""
        return not self._sparing or at - self._last_at >= SPOKEN_WAIT_S

    def keep(self, small: NDArray[Any], at: float) -> None:
        if self._last is not None:
            calm = (self._restless_until < at).all()
            self._wait_s = min(MAX_WAIT_S, WAIT_FACTOR * (MIN_WAIT_S if calm else self._wait_s))
            padded = np.pad(_changed(small, self._last), REACH_PX)
            side = 2 * REACH_PX + 1
            near = sliding_window_view(padded, (side, side)).any(axis=(2, 3))
            self._restless_until = np.where(near, at + RESTLESS_S, self._restless_until)
        self._last, self._last_at = small, at
