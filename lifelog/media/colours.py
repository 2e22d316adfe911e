"""Names the colour of a part of a picture."""

import io
from collections import Counter

import numpy as np
from PIL import Image

from lifelog.domain.boxes import Box

# Each hue's name, by the degree at which it ends.
HUES = {
    15: "red",
    42: "orange",
    68: "yellow",
    170: "green",
    258: "blue",
    295: "purple",
    342: "pink",
}
MIN_SATURATION = 0.25
BLACK_BELOW = 0.2
WHITE_ABOVE = 0.75
BROWN_BELOW = 0.68
MARGIN = 0.2  # Of each side of the box, where the background shows.
MIN_SHARE = 0.3


def colours_in(jpeg: bytes, box: Box) -> list[str]:
    """Return the one or two colours that fill most of the box, or none if it is motley."""
    image, (x, y, width, height) = Image.open(io.BytesIO(jpeg)).convert("RGB"), box
    edges = (
        x + MARGIN * width,
        y + MARGIN * height,
        x + (1 - MARGIN) * width,
        y + (1 - MARGIN) * height,
    )
    left, top, right, bottom = np.clip(edges, 0, 1) * (image.size * 2)
    middle = image.resize((24, 24), Image.Resampling.NEAREST, (left, top, right, bottom))
    pixels = np.asarray(middle.convert("HSV")).reshape(-1, 3) / 255
    names = Counter(_name(360 * hue, saturation, value) for hue, saturation, value in pixels)
    return [name for name, count in names.most_common(2) if count >= MIN_SHARE * len(pixels)]


def _name(hue: float, saturation: float, value: float) -> str:
    if value < BLACK_BELOW:
        return "black"
    if saturation < MIN_SATURATION:
        return "white" if value > WHITE_ABOVE else "grey"
    name = next((name for end, name in HUES.items() if hue < end), "red")
    return "brown" if name == "orange" and value < BROWN_BELOW else name
