"""Small records, clips and files."""

import io
import json
from datetime import datetime, timedelta

import av
import numpy as np
from PIL import Image

from lifelog.capture.clip import Clip, Frame
from lifelog.domain.record import Kind, Record
from lifelog.media.images import to_jpeg
from lifelog_models.types import SAMPLE_RATE, Face, Word
from tests.support.scripted import direction, find_tones, silence, tone

NOON = datetime.fromisoformat("2026-03-02T12:00:00+01:00")


def said(text, person=None, at=NOON, **fields):
    people = (person,) if person else ()
    return Record(
        kind=Kind.SPEECH, start=at, end=at, text=text, people=people, source="live", **fields
    )


def picture(colour="white", patch=None, size=(160, 120)):
    image = Image.new("RGB", size, colour)
    if patch:
        image.paste("black", patch)
    return to_jpeg(image)


def size_of(jpeg):
    return Image.open(io.BytesIO(jpeg)).size


def face(who, x=0.4, quality=0.9):
    return Face((x, 0.3, 0.2, 0.3), quality, direction(who) if isinstance(who, str) else who)


def talk(models, *turns, id="clip-0", start=NOON, frames=()):
    """A clip of (pitch, text) turns, three seconds each, whose words the models will hear."""
    audio, words = [], []
    for number, (hertz, text) in enumerate(turns):
        audio += [tone(hertz, 3), silence(1)]
        length = 3 / len(text.split())
        for n, word in enumerate(text.split()):
            words.append(Word(f" {word}", 4 * number + n * length, 4 * number + (n + 1) * length))
    models.words.append(words)
    audio = np.concatenate(audio)
    seconds, speech = len(audio) / SAMPLE_RATE, tuple(find_tones(audio))
    return Clip(
        id=id,
        source="live",
        start=start,
        seconds=seconds,
        audio=audio,
        speech=speech,
        frames=frames,
    )


def film(models, *looks, id="film-0", start=NOON):
    """An imported clip with one frame a second, each showing the given faces."""
    jpegs = (picture(size=(160, 120 + len(models.faces) + n)) for n in range(len(looks)))
    frames = tuple(Frame(n, jpeg, key=n == 0) for n, jpeg in enumerate(jpegs))
    models.faces |= {frame.jpeg: faces for frame, faces in zip(frames, looks, strict=True)}
    return Clip(id=id, source="film", start=start, seconds=len(looks), frames=frames, import_id=id)


def transcript(path, *lines, start=NOON):
    rows = (
        {"time": (start + timedelta(seconds=10 * n)).isoformat(), "speaker": who, "text": text}
        for n, (who, text) in enumerate(lines)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def recording(path, audio=None, images=(), layout="mono", **metadata):
    """A file with 16 kHz sound, a row for each channel, and five images a second."""
    with av.open(str(path), "w") as container:
        container.metadata.update(metadata)
        if images:
            video = container.add_stream("mjpeg", 5, width=images[0].width, height=images[0].height)
            video.pix_fmt = "yuvj420p"
        if audio is not None:
            sound = container.add_stream("pcm_s16le", SAMPLE_RATE, layout=layout)
            frame = av.AudioFrame.from_ndarray(np.atleast_2d(audio), "fltp", layout)
            frame.sample_rate, frame.pts = SAMPLE_RATE, 0
            container.mux([*sound.encode(frame), *sound.encode(None)])
        for image in images:
            container.mux(video.encode(av.VideoFrame.from_image(image)))
    return path


def files_holding(folder, *needles):
    files = (file for file in folder.rglob("*") if file.is_file())
    return [file.name for file in files if any(needle in file.read_bytes() for needle in needles)]


class Clock:
    def __init__(self):
        self.now = NOON

    def __call__(self):
        return self.now

    def advance(self, **duration):
        self.now += timedelta(**duration)
