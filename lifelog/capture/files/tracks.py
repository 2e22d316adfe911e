"""Keeps a recording's sound tracks apart, and leaves out those that only repeat others.

A screen recorder writes the microphone and the call to a track each, and often their mix too.
Mixed together, two people who talk at once would both be lost.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lifelog.capture.clip import Sound
from lifelog.capture.segment.cutter import JITTER_S, render
from lifelog.capture.segment.echo import without_echo
from lifelog_models.types import SAMPLE_RATE, Audio

Matrix = NDArray[np.float64]
BLOCK = SAMPLE_RATE // 2  # Tracks are compared in each half second, so that no word is outweighed.
MAX_LAG = SAMPLE_RATE // 4  # Codecs delay a track by up to a tenth of a second.
QUIET = 1e-3  # Of a track's loudest block's energy: -30 dB.
RESIDUE = 0.1  # Of a block's energy. Lossy coding leaves less than this unexplained.
MIN_SHARE = 0.1  # A track that is less than this of another's energy is not surely heard in it.


class Tracks:
    """Reads several tracks in step. It holds each one's sound until its clip has been cut."""

    def __init__(self, tracks: Sequence[Iterator[Sound]]) -> None:
        self._tracks = [_seamless(track) for track in tracks]
        self._held: list[list[Sound]] = [[] for _ in tracks]

    def mixed(self) -> Iterator[Sound]:
        """Yield their sum, a second at a time, in whose pauses clips can be cut."""
        coming = [next(track, None) for track in self._tracks]
        second = 0
        while any(coming):
            second = max(second, math.floor(min(sound.at for sound in coming if sound)))
            for number, track in enumerate(self._tracks):
                while (sound := coming[number]) and sound.at < second + 1:
                    self._held[number].append(sound)
                    coming[number] = next(track, None)
            sounds = [sound for held in self._held for sound in held if sound.end > second]
            end = second + 1 if any(coming) else max((s.end for s in sounds), default=second)
            audio = render(sounds, second, end)
            yield Sound(second, audio if len(audio) else _silence(end - second))
            second += 1

    def take(self, start: float, end: float) -> list[Audio]:
        """Return what each track adds between two times. Clips must be taken in order."""
        audios = [render(held, start, end) for held in self._held]
        self._held = [[sound for sound in held if sound.end > end] for held in self._held]
        return distinct([audio for audio in audios if len(audio)])


def _silence(seconds: float) -> Audio:
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def _seamless(sounds: Iterator[Sound]) -> Iterator[Sound]:
    """Close the holes that rounded timestamps leave between a track's packets."""
    until = -math.inf
    for sound in sounds:
        moved = replace(sound, at=until) if sound.at < until + JITTER_S else sound
        until = moved.end
        yield moved


def distinct(audios: Sequence[Audio]) -> list[Audio]:
    """Return the tracks less any copy, any mix of the others, and any that a mix already has."""
    kept = dict(enumerate(audios))
    for number in sorted(kept, reverse=True):  # Of two copies, the first stays.
        others = [audio for other, audio in kept.items() if other != number]
        if others and _is_mix(kept[number], others):
            del kept[number]
    for number in sorted(kept, reverse=True):
        if any(_is_within(kept[number], audio) for other, audio in kept.items() if other != number):
            del kept[number]
    heard: list[Audio] = []
    for audio in kept.values():
        for earlier in heard:  # Two microphones in one room have the same words in other waves.
            audio = without_echo(audio, earlier)
        heard.append(audio)
    return heard


def _blocks(audio: Audio) -> Matrix:
    return np.pad(audio, (0, -len(audio) % BLOCK)).astype(np.float64).reshape(-1, BLOCK)


def _aligned(audio: Audio, to: Audio) -> Audio:
    size = 1 << (len(audio) + MAX_LAG).bit_length()
    fits = np.fft.irfft(np.fft.rfft(to, size) * np.fft.rfft(audio, size).conj(), size)
    lag = int(np.roll(fits, MAX_LAG)[: 2 * MAX_LAG + 1].argmax()) - MAX_LAG
    return np.pad(audio, MAX_LAG)[MAX_LAG - lag :][: len(audio)]


def _is_mix(audio: Audio, others: Sequence[Audio]) -> bool:
    """True if the others, each at some volume, add up to the track at every moment."""
    parts = np.array([_aligned(other, audio) for other in others], np.float64)
    gains = np.linalg.lstsq(parts @ parts.T, parts @ audio, rcond=1e-3)[0]
    # A part is also the mix less another part, but it is the mix that can be done without.
    rest = audio - np.maximum(gains, 0) @ parts
    energy, left = (np.square(_blocks(sound)).sum(axis=1) for sound in (audio, rest))
    return bool((left <= RESIDUE * energy + QUIET * energy.max()).all())


def _is_within(audio: Audio, mix: Audio) -> bool:
    """True if the mix has the track, at one volume, wherever the track has sound."""
    own = _blocks(_aligned(audio, mix))
    mixed = _blocks(mix)
    energy = np.square(own).sum(axis=1)
    shared = (own * mixed).sum(axis=1)
    gain = shared.sum() / max(energy.sum(), 1e-12)
    loud = energy > 10 * QUIET * energy.max()
    audible = gain > 0 and gain**2 * energy.sum() >= MIN_SHARE * np.square(mixed[loud]).sum()
    return bool(audible and (shared[loud] >= gain * energy[loud] / 2).all())
