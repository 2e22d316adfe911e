"""PaddleOCR's two networks: one marks where lines of text are, and the other reads each line."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from lifelog_models.adapters.runtime import Session, decode_bgr, planes
from lifelog_models.types import Box, Checked, Lettering, Sample, Setup

STRIDE_PX = 32
QUICK_SIDE_PX, FULL_SIDE_PX = 320, 1280
MIN_INK, MIN_MEAN_INK = 0.3, 0.5
GROWTH = 1.6  # The detector marks a line's core, which is widened by this times area / perimeter.
MIN_LINE_PX = 4
LINE_PX = 48
MIN_WIDTH_PX = 320
MAX_WIDTH_PX = 3200
MOST_LINES = 150
MIN_SURE = 0.85  # The mean chance of a line's characters. Patterns and blurred words get less.

Corners = NDArray[np.float32]  # Clockwise from the top left, in pixels.


class Writing:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._detector = Session(setup.parts["detector"], setup, pooled=False)
        self.running = self._detector.running

    def check(self, sample: Sample) -> Checked:
        self.read(sample.jpeg)
        return 1, "pictures a second"

    @cached_property
    def _reader(self) -> Session:
        return Session(self._setup.parts["reader"], self._setup, pooled=False)

    @cached_property
    def _alphabet(self) -> list[str]:
        return ["", *self._reader.metadata["character"].rstrip("\n").split("\n"), " "]

    def locate(self, jpeg: bytes) -> list[Box]:
        """Return where large text is, in a tenth of the time that reading takes."""
        image = decode_bgr(jpeg)
        return [_box(corners, image) for corners in self._lines(image, QUICK_SIDE_PX)]

    def read(self, jpeg: bytes) -> list[Lettering]:
        """Return the lines that can be made out, the largest first."""
        image = decode_bgr(jpeg)
        found = []
        lines = sorted(self._lines(image, FULL_SIDE_PX), key=cv2.contourArea, reverse=True)
        for corners in lines[:MOST_LINES]:
            text, sure = self._spell(_straightened(image, corners))
            if text and sure >= MIN_SURE:
                found.append(Lettering(text, _box(corners, image), *_ends(corners)))
        return found

    def _lines(self, image: NDArray[Any], side: int) -> Iterator[Corners]:
        size = np.array(image.shape[1::-1])
        fitted = np.maximum(1, np.round(size * min(1, side / size.max()) / STRIDE_PX)) * STRIDE_PX
        small = cv2.resize(image, fitted.astype(int).tolist(), interpolation=cv2.INTER_AREA)
        ink = self._detector(planes(small) / 127.5 - 1)[0, 0]
        marked = (ink > MIN_INK).astype(np.uint8)
        count, labels = cv2.connectedComponents(cv2.dilate(marked, np.ones((2, 2), np.uint8)))
        for label in range(1, count):
            ys, xs = np.nonzero(labels == label)
            middle, (a, b), angle = cv2.minAreaRect(np.c_[xs, ys].astype(np.float32))
            margin = GROWTH * a * b / max(a + b, 1)
            if ink[ys, xs].mean() >= MIN_MEAN_INK and min(a, b) + margin > MIN_LINE_PX:
                points = cv2.boxPoints((middle, (a + margin, b + margin), angle)) * size / fitted
                left, right = np.split(points[points[:, 0].argsort()], 2)
                left, right = left[left[:, 1].argsort()], right[right[:, 1].argsort()]
                yield np.array([left[0], right[0], right[1], left[1]], np.float32)

    def _spell(self, line: NDArray[Any]) -> tuple[str, float]:
        padding = (0, 0), (0, 0), (0, 0), (0, max(0, MIN_WIDTH_PX - line.shape[1]))
        chances = self._reader(np.pad(planes(line) / 127.5 - 1, padding))[0]
        best = chances.argmax(axis=1)
        # Each step gives a character or a blank, and a character lasts for several steps.
        steps = np.flatnonzero((best > 0) & (best != np.r_[0, best[:-1]]))
        text = "".join(self._alphabet[index] for index in best[steps]).strip()
        return text, float(chances[steps, best[steps]].mean()) if text else 0


def _straightened(image: NDArray[Any], corners: Corners) -> NDArray[Any]:
    width = math.dist(*corners[:2])
    height = math.dist(*corners[1:3])
    across = min(MAX_WIDTH_PX, max(1, round(LINE_PX * width / max(height, 1))))
    wanted = np.array([(0, 0), (across, 0), (across, LINE_PX), (0, LINE_PX)], np.float32)
    matrix = cv2.getPerspectiveTransform(corners, wanted)
    return cv2.warpPerspective(
        image, matrix, (across, LINE_PX), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


def _ends(corners: Corners) -> tuple[complex, complex, float]:
    a, b, c, d = (complex(*corner) for corner in corners.tolist())
    return (a + d) / 2, (b + c) / 2, abs(d - a)


def _box(corners: Corners, image: NDArray[Any]) -> Box:
    fractions = (corners / image.shape[1::-1]).clip(0, 1)
    (x, y), (width, height) = fractions.min(axis=0).tolist(), np.ptp(fractions, axis=0).tolist()
    return x, y, width, height
