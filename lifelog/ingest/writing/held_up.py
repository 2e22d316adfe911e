"""Notices writing that comes into view, and picks the sharpest frame of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lifelog.capture.clip import Frame
from lifelog.capture.segment.gate import LOOK_EVERY_S, spaced
from lifelog.capture.segment.keyframes import differs
from lifelog.domain.boxes import Box, around, overlap
from lifelog.media.images import grey_part, thumbnail
from lifelog_models.models import Models

COVERED_SHARE = 0.03  # Of the picture. A note at arm's length covers several times as much.
SAME_PLACE = 0.4
SAME_PICTURE = 0.7  # The correlation of two cut-outs, which a change of light leaves high.
COMPARED_PX, SHARPNESS_PX = (48, 12), (320, 160)


@dataclass(frozen=True)
class Showing:
    """Looks in a row that have new writing in one place."""

    box: Box
    frames: list[Frame]

    @property
    def sharpest(self) -> Frame:
        return max(self.frames, key=lambda frame: _sharpness(frame.jpeg, self.box))


def showings(frames: Sequence[Frame], read: Sequence[bytes], models: Models) -> list[Showing]:
    """Return the longest first. `read` are pictures whose writing is known, or is about to be."""
    found: list[Showing] = []
    last = None
    for frame, box in _new_writing(frames, read, models):
        if box and last and overlap(box, last.box) >= SAME_PLACE:
            last.frames.append(frame)
        elif last := box and Showing(box, [frame]):
            found.append(last)
    return sorted(found, key=lambda showing: -len(showing.frames))


def _new_writing(
    frames: Sequence[Frame], read: Sequence[bytes], models: Models
) -> Iterator[tuple[Frame, Box | None]]:
    """Find new writing in a frame.

    The detector runs only once enough of the picture has changed since it last did.
    """
    known = list(map(thumbnail, read))
    examined = None
    box = None
    for frame in spaced(frames, LOOK_EVERY_S):
        small = thumbnail(frame.jpeg)
        if not all(differs(small, other, COVERED_SHARE) for other in known):
            examined = box = None
        elif examined is None or differs(small, examined, COVERED_SHARE):
            lines = models.locate_writing(frame.jpeg)
            new = [one for one in lines if not any(_same(frame.jpeg, r, one) for r in read)]
            examined = small
            box = around(new) if new else None
        yield frame, box


def _same(jpeg: bytes, other: bytes, box: Box) -> bool:
    a, b = (grey_part(picture, box, COMPARED_PX) for picture in (jpeg, other))
    return bool(np.mean(a * b) > SAME_PICTURE * a.std() * b.std())


def _sharpness(jpeg: bytes, box: Box) -> float:
    part = grey_part(jpeg, box, SHARPNESS_PX)
    return float(sum(np.square(np.diff(part, axis=axis)).mean() for axis in (0, 1)))
