"""Sorts a picture's lines of text into blocks, each in reading order, and tells new from known."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

from lifelog.domain.boxes import Box, around
from lifelog.text.phrase import squeezed
from lifelog_models.types import Lettering

# In heights of a line. A receipt has its price far to the right of the item.
MAX_LINE_GAP = 1.5
MAX_INDENT = 2
MAX_COLUMN_GAP = 12
SAME_ROW = 0.5
MIN_CHARACTERS = 5  # Fewer are a clock's, or a pattern's.
MIN_LIKENESS = 0.8  # Two readings of one line differ a little.
DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Block:
    text: str
    box: Box

    def is_new(self, known: Collection[str]) -> bool:
        """True if a line is in none of the known ones. Any other digit makes another line."""
        earlier = {squeezed(line) for line in known}

        def is_known(line: str) -> bool:
            close = get_close_matches(line, earlier, cutoff=MIN_LIKENESS)
            same = any(DIGITS.findall(other) == DIGITS.findall(line) for other in close)
            return same or any(line in other for other in earlier)  # Someone stands before it.

        lines = list(filter(None, map(squeezed, self.text.splitlines())))
        return len("".join(lines)) >= MIN_CHARACTERS and not all(map(is_known, lines))


class _Placed(NamedTuple):
    middle: float
    left: float
    right: float
    height: float
    line: Lettering


def blocks_of(lines: Sequence[Lettering]) -> list[Block]:
    groups: list[list[Lettering]] = []
    for line in lines:
        near = [group for group in groups if any(_belong(line, other) for other in group)]
        groups = [group for group in groups if group not in near]
        groups.append([line, *(other for group in near for other in group)])
    return [Block(_text(group), around(line.box for line in group)) for group in groups]


def _upright(lines: Sequence[Lettering]) -> list[_Placed]:
    """Turn the lines so that they run level, as a note is seldom held."""
    along = sum(line.end - line.start for line in lines) or 1
    placed = []
    for line in lines:
        start, end = (point * abs(along) / along for point in (line.start, line.end))
        placed.append(_Placed((start + end).imag / 2, start.real, end.real, line.height, line))
    return placed


def _belong(one: Lettering, other: Lettering) -> bool:
    a, b = _upright([one, other])
    height = max(min(a.height, b.height), 1)
    across = (max(a.left, b.left) - min(a.right, b.right)) / height
    if abs(a.middle - b.middle) < SAME_ROW * height:
        return across < MAX_COLUMN_GAP
    down = (abs(a.middle - b.middle) - (a.height + b.height) / 2) / height
    return down < MAX_LINE_GAP and across < MAX_INDENT


def _text(lines: Sequence[Lettering]) -> str:
    rows: list[list[_Placed]] = []
    for one in sorted(_upright(lines), key=lambda one: one.middle):
        if not rows or one.middle - rows[-1][0].middle >= SAME_ROW * one.height:
            rows.append([])
        rows[-1].append(one)
    ordered = (sorted(row, key=lambda one: one.left) for row in rows)
    return "\n".join(" ".join(one.line.text for one in row) for row in ordered)
