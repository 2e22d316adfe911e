"""Makes the demo's sample: a drawn kitchen, and a conversation in two synthetic voices.

The voices are Piper's ljspeech and john, both trained on public-domain recordings. Run it as

    uv run --no-project --with piper-tts,av,pillow,huggingface-hub packaging/make_sample.py
"""

import math
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageDraw
from piper import PiperVoice

TARGET = Path(__file__).parents[1] / "lifelog/sample/sample.webm"
RATE = 22_050
FRAMES_PER_S = 5
PAUSE_S = 0.8
CONVERSATION = (
    ("ljspeech", "Good morning. The kitchen tap is dripping again, and it kept me awake."),
    ("john", "I know, I called them yesterday. The plumber is coming on Thursday at nine."),
    ("ljspeech", "I will be at work on Thursday, so how is he going to get in?"),
    ("john", "I put the spare key under the blue flower pot by the back door."),
    ("ljspeech", "Thank you. And remember that I am allergic to peanuts when you order dinner."),
)


def speak() -> np.ndarray:
    voices = {}
    for name in dict(CONVERSATION):
        model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
        hf_hub_download("rhasspy/piper-voices", f"{model}.json")
        voices[name] = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", model))
    pause = np.zeros(int(PAUSE_S * RATE), np.float32)
    parts = [pause]
    for name, text in CONVERSATION:
        parts += [chunk.audio_float_array * 0.6 for chunk in voices[name].synthesize(text)]
        parts.append(pause)
    return np.concatenate(parts)


def draw() -> Image.Image:
    picture = Image.new("RGB", (1280, 720), "#f3e9d7")
    pen = ImageDraw.Draw(picture)
    pen.rectangle((760, 60, 1160, 380), "#bfe3f5", "white", 16)
    pen.line((960, 60, 960, 380), "white", 12)
    pen.line((760, 220, 1160, 220), "white", 12)
    pen.rectangle((0, 560, 1280, 720), "#a9713d")
    for x, y in ((230, 260), (330, 200), (420, 270), (270, 350), (390, 360)):
        pen.line((325, 450, x, y), "#2f6b2f", 10)
        pen.ellipse((x - 55, y - 32, x + 55, y + 32), "#3f9444")
    pen.polygon(((230, 440), (420, 440), (390, 620), (260, 620)), "#2563c9")
    pen.rectangle((215, 425, 435, 465), "#1d4fa3")
    pen.ellipse((800, 500, 900, 600), None, "#d1342f", 18)
    pen.rounded_rectangle((680, 470, 830, 630), 18, "#d1342f")
    pen.ellipse((688, 462, 822, 492), "#4a2a17", "#d1342f", 6)
    return picture.resize((640, 360), Image.Resampling.LANCZOS)


def main() -> None:
    audio, picture = speak(), draw()
    with av.open(str(TARGET), "w") as container:
        video = container.add_stream("libvpx-vp9", FRAMES_PER_S, width=640, height=360)
        sound = container.add_stream("libopus", 24_000, layout="mono")
        sound.bit_rate = 24_000
        for _ in range(math.ceil(len(audio) / RATE * FRAMES_PER_S)):
            container.mux(video.encode(av.VideoFrame.from_image(picture)))
        frame = av.AudioFrame.from_ndarray(audio[None], "flt", "mono")
        frame.sample_rate = RATE
        container.mux([*video.encode(None), *sound.encode(frame), *sound.encode(None)])


if __name__ == "__main__":
    main()
