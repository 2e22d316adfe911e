"""Rooms with things in them, and notes that are held up, for the scripted models."""

from datetime import timedelta

import numpy as np
from PIL import Image

from lifelog.capture.clip import Clip, Frame
from lifelog.ingest.memorizer import Memorizer
from lifelog.media.images import to_jpeg
from lifelog_models.types import Lettering
from tests.support.making import NOON

WIDTH, HEIGHT = 320, 240


def lettering(text, x=100, y=100, width=120, height=16, turn=1):
    box = x / WIDTH, y / HEIGHT, width / WIDTH, height / HEIGHT
    start = complex(x, y + height / 2)
    return Lettering(text, box, start * turn, (start + width) * turn, height)


def view(models, *lines, blur=0, shade=0):
    """A room in which each line of writing is a patch with a pattern of its own."""
    pixels = np.full((HEIGHT, WIDTH), 90 + shade, np.uint8)
    for line in lines:
        x, y = int(line.start.real), int(line.start.imag) - 20
        pattern = np.random.default_rng(list(line.text.encode())).integers(0, 2, (10, 30))
        patch = Image.fromarray(np.uint8(150 + 100 * pattern))
        way = Image.Resampling.BILINEAR if blur else Image.Resampling.NEAREST
        pixels[y : y + 40, x : x + 120] = patch.resize((120, 40), way)
    jpeg = to_jpeg(Image.fromarray(pixels))
    models.writing[jpeg] = list(lines)
    return jpeg


def watch(vault, models, *jpegs, minute=0, key=0, **options):
    """Memorize a live clip with a frame a second, of which the one at `key` is a key frame."""
    frames = tuple(Frame(n, jpeg, key=n == key) for n, jpeg in enumerate(jpegs))
    start = NOON + timedelta(minutes=minute)
    clip = Clip(id=f"run-{minute}", source="live", start=start, seconds=len(jpegs), frames=frames)
    assert Memorizer(vault, models, None, **options).memorize(clip)


def room(vault, models, minute, **things):
    jpeg = to_jpeg(Image.new("L", (WIDTH + abs(minute) % 300, HEIGHT), 90))
    models.things[jpeg] = things
    watch(vault, models, jpeg, minute=minute)
