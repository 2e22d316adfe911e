"""What a microphone hears of a loudspeaker."""

import numpy as np

from lifelog_models.types import SAMPLE_RATE


def echo_of(played, delay_s=0.2, gain=0.3, ringing_s=0.4, drift=1e-4, seed=0):
    """Distorted, on a clock of its own, ringing in a room, late, and with the room's hiss."""
    random = np.random.default_rng(seed)
    count = len(played)
    distorted = np.tanh(2 * played / np.abs(played).max())
    drifted = np.interp(np.arange(count) * (1 + drift), np.arange(count), distorted)
    times = np.arange(round(ringing_s * SAMPLE_RATE)) / SAMPLE_RATE
    room = random.normal(size=len(times)) * 10 ** (-3 * times / ringing_s)
    room[0] = np.linalg.norm(room)  # As much arrives directly as by way of the walls.
    size = 1 << (count + len(room)).bit_length()
    rung = np.fft.irfft(np.fft.rfft(drifted, size) * np.fft.rfft(room, size))[:count]
    late = np.interp(np.arange(count) - delay_s * SAMPLE_RATE, np.arange(count), rung, 0, 0)
    level = gain * played.std() / rung.std()
    return (level * late + random.normal(0, 3e-4, count)).astype(np.float32)
