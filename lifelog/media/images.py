"""Pictures as Lifelog keeps them: upright JPEG of a modest size, with no tags."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageOps
from PIL.ImageFile import ImageFile

from lifelog.errors import Unreadable
from lifelog.media.photo_dates import photo_date
from lifelog_models.types import Box

FRAME_SIDE_PX = 960
PHOTO_SIDE_PX = 1600
FACE_SIDE_PX = 256
QUALITY = 85
MARK_COLOUR = "#ffb400"
MAX_PIXELS = 400_000_000  # Twice the largest phone camera's.
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "BMP", "GIF", "TIFF")


def to_jpeg(image: Image.Image, side: int = FRAME_SIDE_PX) -> bytes:
    image = image.convert("RGB")
    image.thumbnail((side, side))
    image.info.clear()
    file = io.BytesIO()
    image.save(file, "JPEG", quality=QUALITY)
    return file.getvalue()


def thumbnail(jpeg: bytes) -> NDArray[Any]:
    """Return a tiny grey copy for comparing frames, less its mean, which exposure moves."""
    image = Image.open(io.BytesIO(jpeg))
    image.draft("L", (64, 48))
    grey = np.asarray(image.convert("L").resize((64, 48), Image.Resampling.BOX), np.float32)
    return np.asarray(grey - grey.mean())


def portrait(jpeg: bytes, box: Box) -> bytes:
    """Return a face with enough around it to be found again by another model."""
    image = Image.open(io.BytesIO(jpeg))
    x, y, width, height = np.array(box) * np.tile(image.size, 2)
    left, top = max(0, x - width / 2), max(0, y - height / 2)
    right, bottom = min(image.width, x + 1.5 * width), min(image.height, y + 1.5 * height)
    return to_jpeg(image.crop((left, top, right + 1, bottom + 1)), FACE_SIDE_PX)


def _edges(image: Image.Image, box: Box) -> tuple[int, int, int, int]:
    x, y, width, height = (np.array(box) * np.tile(image.size, 2)).astype(int).tolist()
    x, y = min(x, image.width - 1), min(y, image.height - 1)
    return x, y, min(image.width, x + width + 1), min(image.height, y + height + 1)


def cut_out(jpeg: bytes, box: Box) -> bytes:
    image = Image.open(io.BytesIO(jpeg))
    return to_jpeg(image.crop(_edges(image, box)))


def grey_part(jpeg: bytes, box: Box, size: tuple[int, int]) -> NDArray[Any]:
    """Return a part of the picture at a fixed size, less its mean."""
    image = Image.open(io.BytesIO(jpeg))
    image.draft("L", image.size)
    grey = np.asarray(image.convert("L").resize(size, box=_edges(image, box)), np.float32)
    return np.asarray(grey - grey.mean())


def outlined(jpeg: bytes, box: Box) -> bytes:
    image = Image.open(io.BytesIO(jpeg)).convert("RGB")
    left, top, right, bottom = _edges(image, box)
    line = max(2, image.width // 320, (right - left) // 70, (bottom - top) // 30)
    edges = left - line, top - line, right + line, bottom + line
    ImageDraw.Draw(image).rounded_rectangle(edges, 2 * line, outline=MARK_COLOUR, width=line)
    return to_jpeg(image, PHOTO_SIDE_PX)


def read_photo(path: Path) -> tuple[bytes, datetime | None]:
    """Return the picture, and when it was taken if it says so."""
    with _opened(path) as image:
        taken = photo_date(image)
        image.draft("RGB", (PHOTO_SIDE_PX, PHOTO_SIDE_PX))
        upright = ImageOps.exif_transpose(image)
        if upright.mode.startswith("I;16"):
            upright = upright.point(lambda level: level / 256)
        if upright.has_transparency_data:
            paper = Image.new("RGBA", upright.size, "white")
            upright = Image.alpha_composite(paper, upright.convert("RGBA"))
        return to_jpeg(upright, PHOTO_SIDE_PX), taken


def taken_at(path: Path) -> datetime | None:
    """Return the date in the photo's tags, without decoding it."""
    with _opened(path) as image:
        return photo_date(image)


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile]:
    pillow_heif.register_heif_opener()
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow warns at this, and refuses at twice this.
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            yield image
    except Image.DecompressionBombError:
        limit = f"{MAX_PIXELS // 10**6} million pixels"
        raise Unreadable(f"it has more than the limit of {limit}") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise Unreadable(getattr(error, "strerror", None) or "it is not a whole picture") from None
