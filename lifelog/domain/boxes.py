"""Rectangles in a picture: x, y, width and height, as fractions of it."""

from collections.abc import Iterable

Box = tuple[float, float, float, float]


def shared_area(a: Box, b: Box) -> float:
    width, height = (
        max(0, min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i])) for i in (0, 1)
    )
    return width * height


def area(box: Box) -> float:
    return box[2] * box[3]


def overlap(a: Box, b: Box) -> float:
    """Return the intersection over the union."""
    return shared_area(a, b) / max(area(a) + area(b) - shared_area(a, b), 1e-9)


def around(boxes: Iterable[Box]) -> Box:
    edges = ((x, y, x + width, y + height) for x, y, width, height in boxes)
    lefts, tops, rights, bottoms = zip(*edges, strict=True)
    return min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops)


def grown(box: Box, share: float, at_least: float = 0) -> Box:
    """Add a share of its size on each side, within the picture."""
    across, down = (max(share * side, (at_least - side) / 2) for side in box[2:])
    left, top = max(0, box[0] - across), max(0, box[1] - down)
    return left, top, min(1, box[0] + box[2] + across) - left, min(1, box[1] + box[3] + down) - top
