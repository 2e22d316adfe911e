"""Makes clean recordings as poor as a home's: distance, reverberation, noise and compression."""

import io

import numpy as np
from PIL import Image

from lifelog.media.audio import from_opus, to_opus
from lifelog_models.types import SAMPLE_RATE

RINGING_S = 0.5
NOISE_DB = -15


def across_the_room(audio, seed):
    """As much sound by way of the walls as directly, pink noise, a low level, and Opus."""
    random = np.random.default_rng(seed)
    size = 1 << (len(audio) + SAMPLE_RATE).bit_length()
    times = np.arange(round(RINGING_S * SAMPLE_RATE)) / SAMPLE_RATE
    room = random.normal(size=len(times)) * 10 ** (-3 * times / RINGING_S) * (times > 0.005)
    room[0] = np.linalg.norm(room)
    rung = np.fft.irfft(np.fft.rfft(audio, size) * np.fft.rfft(room, size))[: len(audio)]
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    pink = np.fft.irfft(np.fft.rfft(random.normal(size=size)) / np.sqrt(hertz + 100))[: len(audio)]
    heard = rung / rung.std() + pink / pink.std() * 10 ** (NOISE_DB / 20)
    return from_opus(to_opus(np.float32(0.005 * heard)))[: len(audio)]


def small_and_dark(jpeg, seed):
    """Two fifths of the size, three fifths of the light, sensor noise, and coarse JPEG."""
    image = Image.open(io.BytesIO(jpeg))
    small = np.asarray(image.resize([side * 2 // 5 for side in image.size], Image.Resampling.BOX))
    grainy = 0.6 * small + np.random.default_rng(seed).normal(0, 5, small.shape)
    file = io.BytesIO()
    Image.fromarray(np.uint8(grainy.clip(0, 255))).save(file, "JPEG", quality=40)
    return file.getvalue()


def conversation_of(speech, seconds, seed):
    """Mix a conversation out of each speaker's speech. Return its audio and its true turns.

    Turns last three seconds on average, and two in five begin before the last has ended.
    """
    random = np.random.default_rng(seed)
    audio = np.zeros((seconds + 8) * SAMPLE_RATE, np.float32)
    left = {who: np.roll(own / own.std(), random.integers(len(own))) for who, own in speech.items()}
    turns = []
    at = 0.3
    who = None
    while at < seconds - 1:
        who = str(random.choice([other for other in speech if other != who]))
        length = min(7, 0.6 + random.exponential(2.5))
        said = left[who][: round(length * SAMPLE_RATE)]
        left[who] = np.roll(left[who], -len(said))
        audio[round(at * SAMPLE_RATE) :][: len(said)] += said * random.uniform(0.02, 0.04)
        turns.append((at, min(seconds, at + length), who))
        at += length + random.uniform(-0.5, 0.8)
    return audio[: seconds * SAMPLE_RATE], turns
