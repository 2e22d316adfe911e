"""Pictures with a part of them marked. One text names both, so that lists can cache them by it."""

from lifelog.domain.boxes import Box, grown
from lifelog.media.images import cut_out, outlined
from lifelog.service.service import Service

MIN_SHOWN = 0.25  # Of the picture's width and height, in a close-up.


def marked(record: str, box: Box | None) -> str:
    return " ".join([record, *(f"{side:.4f}" for side in box or ())])


def picture_of(service: Service, key: str, close: bool = True) -> bytes:
    """Return the picture with its mark or, if `close`, the part around the mark."""
    record, *sides = key.split()
    jpeg = service.records.media(record)
    if not sides:
        return jpeg
    x, y, width, height = map(float, sides)
    jpeg = outlined(jpeg, box := (x, y, width, height))
    return cut_out(jpeg, grown(box, 0.4, max(MIN_SHOWN, 1.5 * height, width))) if close else jpeg
