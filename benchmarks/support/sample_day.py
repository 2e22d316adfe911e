"""Films the four talks of the sample day, for benchmarks.quality.

Its drawn faces cannot be told apart, so Ines and Ruth wear two public-domain portraits,
whose mouths open with their voice. Tom keeps his, in which no face is found.
"""

import heapq
import io
import math
import tomllib
from itertools import count
from zipfile import ZipFile

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.support.basics import PORTRAITS
from benchmarks.support.filming import write_video
from lifelog.capture.clip import Frame, Sound
from lifelog.capture.segment.frame_rate import FRAMES_PER_S
from lifelog.media.audio import from_opus
from lifelog.media.images import to_jpeg
from lifelog.sample.filling import FOLDER
from lifelog_models.types import SAMPLE_RATE

PAUSE = np.zeros(round(0.8 * SAMPLE_RATE), np.float32)
STEP = SAMPLE_RATE // FRAMES_PER_S
HEADS = {"Ines": ("collins", (117, 14, 237, 164)), "Ruth": ("hopper", (76, 18, 276, 268))}
HEAD_AT = (410, 80)
HEAD_PX = (120, 150)
MOUTH = (60, 103)


def film(folder):
    talks = tomllib.loads((FOLDER / "day.toml").read_text(encoding="utf-8"))["talks"]
    with ZipFile(FOLDER / "media.zip") as media:
        for number, talk in enumerate(talks):
            (guest,) = HEADS.keys() & dict(talk["lines"]).keys()
            heard, own = [PAUSE], [PAUSE]
            for line, (who, _) in enumerate(talk["lines"]):
                said = from_opus(media.read(f"{number}-{line}.opus"))
                heard += [said, PAUSE]
                own += [said * (who == guest), PAUSE]
            audio = np.concatenate(heard)
            sounds = (
                Sound(n / SAMPLE_RATE, audio[n : n + STEP]) for n in range(0, len(audio), STEP)
            )
            room = Image.open(io.BytesIO(media.read(f"{talk['scene']}.jpg")))
            frames = _frames(room, guest, np.concatenate(own))
            items = heapq.merge(sounds, frames, key=lambda item: item.at)
            write_video(folder / f"{talk['scene']}.mkv", items, room.size)


def _frames(room, guest, voice):
    name, crop = HEADS[guest]
    head = Image.open(PORTRAITS / f"{name}.jpg").convert("RGB").crop(crop).resize(HEAD_PX)
    for number, start in zip(count(), range(0, len(voice), STEP)):
        face, shot, (x, y) = head.copy(), room.copy(), MOUTH
        if opening := round(6 * np.abs(voice[start : start + STEP // 4]).max() / voice.max()):
            ImageDraw.Draw(face).ellipse((x - 11, y - 1, x + 11, y + 2 * opening), "#301418")
        shot.paste(face, (HEAD_AT[0] + round(3 * math.sin(number / 7)), HEAD_AT[1]))
        yield Frame(number / FRAMES_PER_S, to_jpeg(shot))
