"""From a clip's sound to its turns: first who speaks when, and then the words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import numpy as np

from lifelog.capture.clip import Clip
from lifelog.ingest.speech.activity import Activity, activity_from_spans, activity_from_windows
from lifelog.ingest.speech.diarize import NOBODY, Floor, diarize, unknown_speakers
from lifelog.ingest.speech.ticks import Mask, mask_of, samples_of, seconds_of, spans_of
from lifelog.ingest.speech.turns import Turn, turns_of
from lifelog_models.models import Models
from lifelog_models.types import SAMPLE_RATE, TICK, TICK_S, Audio, Role, Span, Word
from lifelog_models.vad import amplified

PADDING_S = 0.2  # Around a turn's sound.
# A sneeze or a tune can pass for speech for a second or two. So a clip in which the transcriber
# hears nobody is kept only if the segmentation model hears speech for this long.
MIN_LIKELY_S = 4.5
# A turn leaves a voice print from this length on: with words, and without.
MIN_PRINT_S = 0.8
MIN_UNCLEAR_PRINT_S = 1.5
# Someone who repeats this many of another's words begins later than this.
MIN_ECHO_WORDS = 2
ECHO_S = 0.8


@dataclass(frozen=True)
class Heard:
    """What was found in the microphone's sound, or in the computer's."""

    audio: Audio
    floor: Floor
    overlap: Mask
    words: Sequence[Word]
    same_from: float  # As in `Diarization`.

    def turns(self) -> list[Turn]:
        return turns_of(self.floor, self.words)

    def without_echo(self, played: Sequence[Word]) -> "Heard":
        """Drop the computer's words, whose echo gets past the gate while someone talks over it."""
        words = self.words
        said, sent = ([re.sub(r"\W", "", w.text.casefold()) for w in s] for s in (words, played))
        echoes: list[Span] = []
        for a, b, size in SequenceMatcher(None, said, sent, autojunk=False).get_matching_blocks():
            if size >= MIN_ECHO_WORDS and abs(words[a].start - played[b].start) <= ECHO_S:
                echoes.append((words[a].start, words[a + size - 1].end))
        return self._without(mask_of(echoes, len(self.floor)))

    def silenced(self, turns: Sequence[Turn]) -> "Heard":
        """Take out these turns, and all overlapping speech, in which their speakers may be."""
        gone = mask_of((turn.span for turn in turns), len(self.floor)) | self.overlap
        gone |= np.isin(self.floor, [turn.speaker for turn in turns if turn.speaker is not None])
        audio = self.audio.copy()
        audio[np.flatnonzero(np.repeat(gone, TICK))] = 0
        return replace(self._without(gone), audio=audio)

    def _without(self, gone: Mask) -> "Heard":
        floor = np.where(gone, NOBODY, self.floor)
        spoken = np.flatnonzero(self.floor != NOBODY)

        def stays(word: Word) -> bool:
            nearest = spoken[np.abs(spoken - (word.start + word.end) / 2 / TICK_S).argmin()]
            return not gone[nearest]

        return replace(self, floor=floor, words=list(filter(stays, self.words)))


def hear(clip: Clip, models: Models, language: str | None, vocabulary: Sequence[str]) -> Heard:
    audio = amplified(clip.audio)
    activity = _activity(audio, clip.speech, models)
    found = unknown_speakers(activity)
    spoken = bool(activity.speech.any())
    words: list[Word] = []
    # Without a speech model the sound is kept all the same, and is transcribed later.
    if spoken and models.name(Role.SPEECH):
        words = models.transcribe(audio, language, vocabulary, spans_of(activity.speech))
        spoken = bool(words)  # What may be noise makes no person.
        if not spoken and seconds_of(activity.likely) < MIN_LIKELY_S:
            found.floor[:] = NOBODY
    if spoken and models.name(Role.VOICES):
        found = diarize(audio, activity, models.embed_voices, models.thresholds(Role.VOICES))
    words = [word for word in words if word.text]
    return Heard(audio, found.floor, activity.overlap, words, found.same_from)


def with_prints(turns: Sequence[Turn], heard: Heard, models: Models) -> list[Turn]:
    """Give a voice print to each turn that is long enough, without overlapping speech if it can."""
    sounds = {}
    for number, turn in enumerate(turns):
        own = mask_of([turn.span], len(heard.floor)) & (heard.floor != NOBODY)
        enough_s = MIN_PRINT_S if turn.text else MIN_UNCLEAR_PRINT_S
        usable = [ticks for ticks in (own & ~heard.overlap, own) if seconds_of(ticks) >= enough_s]
        if usable and turn.speaker is not None:
            sounds[number] = samples_of(heard.audio, usable[0])
    vectors = models.embed_voices(list(sounds.values())) if sounds else ()
    prints = dict(zip(sounds, vectors, strict=True))
    return [
        replace(turn, print=prints.get(number), same_from=heard.same_from)
        for number, turn in enumerate(turns)
    ]


def excerpt(audio: Audio, span: Span) -> Audio:
    """Return a span's sound with a little around it."""
    start, end = (int(at * SAMPLE_RATE) for at in (span[0] - PADDING_S, span[1] + PADDING_S))
    return audio[max(0, start) : end]


def _activity(audio: Audio, detected: Sequence[Span], models: Models) -> Activity:
    length = len(audio) // TICK
    if detected and length and models.name(Role.TURNS):
        return activity_from_windows(models.segment(audio), detected, length)
    return activity_from_spans(detected, length)
