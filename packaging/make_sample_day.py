"""Makes the sample day's media: drawn rooms and faces, and its lines in synthetic voices.

The voices are Piper's ljspeech, john and cori, all trained on public-domain recordings. Run it as

    uv run --no-project --with piper-tts,av,pillow,huggingface-hub packaging/make_sample_day.py
"""

import io
import tomllib
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import av
import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageDraw
from piper import PiperVoice

FOLDER = Path(__file__).parents[1] / "lifelog/sample"
RATE = 22_050
VOICES = {"Ines": "en_US-ljspeech-medium", "Tom": "en_US-john-medium", "Ruth": "en_GB-cori-high"}
LOOKS = {  # Skin, hair and shirt.
    "Ines": ("#d9a178", "#3a2620", "#d9694f"),
    "Tom": ("#f0c4a0", "#8a5a2e", "#3f7f8c"),
    "Ruth": ("#9c6b4a", "#d9d9de", "#7a63b8"),
}
ROOMS = {  # Wall, sky and table.
    "kitchen": ("#f3e9d7", "#bfe3f5", "#b98550"),
    "desk": ("#dfe8e4", "#a9d6f2", "#8b6a4c"),
    "hall": ("#ecdfe0", "#cfe8c9", "#9b8878"),
    "evening": ("#d8bf9c", "#34406e", "#7d5231"),
}
PLACES = (520, 940)


def voice_of(name):
    region, speaker, quality = name.split("-")
    model = f"en/{region}/{speaker}/{quality}/{name}.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{model}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", model))


def speak(voice, text):
    audio = np.concatenate([chunk.audio_float_array * 0.6 for chunk in voice.synthesize(text)])
    frame = av.AudioFrame.from_ndarray(audio[None], "flt", "mono")
    file = io.BytesIO()
    frame.sample_rate = RATE
    with av.open(file, "w", "ogg") as container:
        sound = container.add_stream("libopus", 16_000, layout="mono")
        sound.bit_rate = 16_000
        container.mux([*sound.encode(frame), *sound.encode(None)])
    return file.getvalue()


def draw_person(pen, who, x):
    skin, hair, shirt = LOOKS[who]
    if who == "Ines":
        pen.rounded_rectangle((x - 98, 205, x + 98, 460), 92, hair)
    if who == "Ruth":
        pen.ellipse((x - 42, 165, x + 42, 245), hair)
    pen.rounded_rectangle((x - 140, 425, x + 140, 760), 105, shirt)
    pen.rounded_rectangle((x - 28, 380, x + 28, 455), 26, skin)
    pen.ellipse((x - 84, 205, x + 84, 360), hair)
    pen.ellipse((x - 74, 235, x + 74, 410), skin)
    pen.chord((x - 80, 215, x + 80, 335), 180, 360, hair)
    for eye in (x - 29, x + 29):
        pen.ellipse((eye - 7, 313, eye + 7, 329), "#2b2320")
        if who == "Tom":
            pen.ellipse((eye - 25, 297, eye + 25, 345), None, "#2b2320", 4)
    pen.arc((x - 28, 340, x + 28, 382), 25, 155, "#7a3b32", 5)


def draw_portrait(scene, who):
    picture = Image.new("RGB", (330, 490), ROOMS[scene][0])
    draw_person(ImageDraw.Draw(picture), who, 165)
    return picture.crop((0, 160, 330, 490))


def draw_room(scene, people):
    wall, sky, table = ROOMS[scene]
    picture = Image.new("RGB", (1280, 720), wall)
    pen = ImageDraw.Draw(picture)
    if scene == "hall":
        pen.rectangle((750, 40, 1130, 720), sky, "white", 20)
    else:
        pen.rectangle((610, 50, 860, 290), sky, "white", 14)
        pen.line((735, 50, 735, 290), "white", 10)
    for who, x in zip(sorted(people, key=lambda who: who != "Tom"), PLACES, strict=True):
        draw_person(pen, who, x)
    pen.rectangle((0, 610, 340 if scene == "hall" else 1280, 720), table)
    if scene == "desk":
        pen.rounded_rectangle((70, 440, 350, 630), 12, "#3c4048")
        pen.rectangle((86, 456, 334, 612), "#dfe9fb")
    elif scene == "evening":
        pen.line((190, 440, 190, 640), "#4a3a2a", 14)
        pen.polygon(((130, 310), (250, 310), (300, 450), (80, 450)), "#ffe9a8")
    else:
        for x, y in ((110, 350), (190, 290), (270, 360), (140, 430), (245, 440)):
            pen.line((190, 520, x, y), "#2f6b2f", 8)
            pen.ellipse((x - 46, y - 26, x + 46, y + 26), "#4a9a52")
        pen.polygon(((115, 510), (265, 510), (240, 660), (140, 660)), "#2563c9")
        pen.rectangle((102, 495, 278, 528), "#1d4fa3")
    if scene != "hall":
        pen.ellipse((755, 590, 815, 645), None, "#d1342f", 11)
        pen.rounded_rectangle((690, 570, 778, 668), 14, "#d1342f")
    return picture


def jpeg(picture, size):
    file = io.BytesIO()
    picture.resize(size, Image.Resampling.LANCZOS).save(file, "JPEG", quality=85)
    return file.getvalue()


def main():
    talks = tomllib.loads((FOLDER / "day.toml").read_text(encoding="utf-8"))["talks"]
    voices = {who: voice_of(name) for who, name in VOICES.items()}
    files = {}
    for number, talk in enumerate(talks):
        scene = talk["scene"]
        people = dict(talk["lines"])
        room = draw_room(scene, people)
        files[f"{scene}.jpg"] = jpeg(room, (640, 360))
        for who in people:
            files[f"{who}-{scene}.jpg"] = jpeg(draw_portrait(scene, who), (192, 192))
        for line, (who, text) in enumerate(talk["lines"]):
            files[f"{number}-{line}.opus"] = speak(voices[who], text)
    with ZipFile(FOLDER / "media.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(ZipInfo(name), data)


if __name__ == "__main__":
    main()
