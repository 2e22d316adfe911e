"""Cuts a stream of sound and frames into clips, in the pauses of speech."""

from bisect import insort
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from lifelog.capture.clip import Clip, Frame, Sound
from lifelog_models.types import SAMPLE_RATE, Audio, Span

FindSpeech = Callable[[Audio], list[Span]]

MAX_S = 30  # Whisper's window.
MIN_S = 20
SLACK_S = 1  # Sound arrives a little after the frames of the same moment.
JITTER_S = 0.5  # Sound that is due within this of the last is taken to continue it.
STEP_S = 0.1


class Cutter:
    """Times count from `origin`. Clips get the ids `name`-0, `name`-1 and so on."""

    def __init__(self, name: str, source: str, origin: datetime, find_speech: FindSpeech) -> None:
        self._name = name
        self._source = source
        self.origin = origin
        self._find_speech = find_speech
        self._sounds: list[Sound] = []
        self._frames: list[Frame] = []
        self._count = 0
        self._heard_until: dict[bool, float] = {}  # For the computer's audio, and the other.

    def add(self, item: Sound | Frame) -> Iterator[Clip]:
        if isinstance(item, Frame):
            self._frames.append(item)
        elif len(item.audio):
            heard_until = self._heard_until.get(item.computer)
            if heard_until is not None and item.at < heard_until + JITTER_S:
                item = replace(item, at=heard_until)
            insort(self._sounds, item, key=lambda sound: sound.at)
            self._heard_until[item.computer] = item.end
        while (extent := self.extent())[1] - extent[0] > MAX_S + SLACK_S:
            start = extent[0]
            tail = render(self._sounds, start + MIN_S, start + MAX_S)
            yield self._take(start, start + MIN_S + self._best_cut(tail))

    def follows(self, when: datetime, tolerance_s: float) -> bool:
        """False if the time lies well before what was last added, as when a clock is set back."""
        return (when - self.origin).total_seconds() > self.extent()[1] - tolerance_s

    def flush(self) -> Iterator[Clip]:
        if self._sounds or self._frames:
            clip = self._take(*self.extent(), everything=True)
            self._heard_until.clear()
            yield clip

    def extent(self) -> Span:
        """Return the start and the end of the open clip."""
        starts = [items[0].at for items in (self._sounds, self._frames) if items]
        ends = [*self._heard_until.values(), *(frame.at for frame in self._frames[-1:])]
        return (min(starts), max(ends)) if starts else (0, 0)

    def excerpt(self, start: float, end: float) -> Clip:
        """Return a part of the open clip, under that clip's id."""
        frames = (frame for frame in self._frames if start <= frame.at < end)
        return Clip(
            id=f"{self._name}-{self._count}",
            source=self._source,
            start=self.origin + timedelta(seconds=start),
            seconds=_sample(end - start) / SAMPLE_RATE,
            audio=render((sound for sound in self._sounds if not sound.computer), start, end),
            computer=render((sound for sound in self._sounds if sound.computer), start, end),
            frames=tuple(replace(frame, at=frame.at - start) for frame in frames),
        )

    def _best_cut(self, audio: Audio) -> float:
        """Return the middle of the longest pause or, where there is none, the quietest moment."""
        length = MAX_S - MIN_S
        speech = self._find_speech(audio) if audio.any() else []
        if not speech:
            return length - SLACK_S  # A word may be just beginning at the very end.
        edges = [0.0, *(edge for span in speech for edge in span), length]
        start, end = max(zip(edges[::2], edges[1::2], strict=True), key=lambda p: p[1] - p[0])
        if end - start >= STEP_S:
            return (start + end) / 2
        loudness = np.square(audio).reshape(-1, int(STEP_S * SAMPLE_RATE)).sum(axis=1)
        return (int(loudness.argmin()) + 0.5) * STEP_S

    def _take(self, start: float, end: float, everything: bool = False) -> Clip:
        end = start + _sample(end - start) / SAMPLE_RATE
        taken = [frame for frame in self._frames if everything or frame.at < end]
        frames = tuple(replace(frame, at=frame.at - start) for frame in taken)
        clip = replace(self.excerpt(start, end), frames=frames)
        self._count += 1
        self._frames = self._frames[len(taken) :]
        rests = (
            replace(s, at=max(s.at, end), audio=s.audio[max(0, _sample(end) - _sample(s.at)) :])
            for s in self._sounds
        )
        self._sounds = [rest for rest in rests if len(rest.audio) and not everything]
        return clip


def render(sounds: Iterable[Sound], start: float, end: float) -> Audio:
    """Mix the sounds between two times, with silence in the holes. Without sound it is empty."""
    first = _sample(start)
    audio = np.zeros(_sample(end - start), np.float32)
    for sound in (sound for sound in sounds if sound.at < end and sound.end > start):
        offset = _sample(sound.at) - first
        part = sound.audio[max(0, -offset) : max(0, len(audio) - offset)]
        audio[max(0, offset) : max(0, offset) + len(part)] += part
    return audio if audio.any() else np.zeros(0, np.float32)


def _sample(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE)
