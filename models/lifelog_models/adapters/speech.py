"""Whisper, through faster-whisper.

Whisper writes one language at a time, and may loop or stop early. So the speech is sorted by
language first, and whatever is left without words gets another try.
"""

import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from numpy.typing import NDArray

from lifelog_models.adapters.spoken_language import (
    MAX_COMPRESSION,
    SURE_LANGUAGE,
    language_of,
    quick_chances,
)
from lifelog_models.types import (
    CPU,
    CUDA,
    SAMPLE_RATE,
    SENTENCE_ENDS,
    Audio,
    Checked,
    Running,
    Sample,
    Setup,
    Span,
    Word,
)
from lifelog_models.vad import STEP, find_speech, voice_chances

WINDOW_S = 30
MARGIN_S = 0.4  # Of sound around each stretch of speech.
MIN_CUT_S = 1.2  # Less silence than this is not cut out: Whisper does better on unbroken sound.
PADDING_S = 0.2  # Word times are only about this exact.

# Whisper's own test for words made of noise. By itself it keeps such text, and loops too.
MAX_NO_SPEECH = 0.6
MIN_LOG_PROBABILITY = -1.0
TEMPERATURES, SAMPLES = (0.0, 0.4, 0.8), 3  # In a later try, each next one follows a loop.
TOKENS_PER_S, SPARE_TOKENS = 10, 30  # A loop is cut off there. Real speech goes on in the next try.
MAX_TOKENS = 219  # What the longest vocabulary leaves of Whisper's 448.
MIN_REPEATED_WORDS = 6  # A sentence of this length that comes twice is a short loop.
# Words made of sneezes and music had a chance under 0.05, at a chance of no speech over 0.5, and
# a voice chance that peaked at 0.7 to 0.9. Single real words had 0.13 to 0.84, under 0.4, and over
# 0.95. Larger Whispers put the chance of no speech near 0 throughout, so both tests are needed.
DOUBT_SHARE = 0.5
CLEAR_VOICE = 0.85
SURE_WORDS = 0.7
VOICED_S = 1.5  # Distant talk has no such peak, but lasts. No noise was voiced for over 0.6 s.
MIN_MEAN_CHANCE = 0.55  # Of the words of distant talk. Under this they were mostly invented.
# Invented words also have no sound to be aligned with, and so take no time.
INSTANT_S, MAX_INSTANT_SHARE = 0.03, 0.25

MIN_MISSED_S = 1.5  # Of speech without words, to be worth another try.
MAX_TRIES = 3
MIN_PHRASE_S, MAX_PHRASE_S = 2, 6  # The language is detected in phrases of this length.
OTHER_LANGUAGE = 0.8  # The chance at which a phrase is transcribed apart from the rest.

VOCABULARY_CHARACTERS = 400
MIN_RECITED = 3


@dataclass(frozen=True)
class _Job:
    audio: Audio
    voice: NDArray[Any]  # The voice detector's chances.
    hints: str

    def voiced_s(self, spans: Sequence[Span]) -> float:
        steps = sum(int((self.voice[_steps(span)] > 0.5).sum()) for span in spans)
        return steps * STEP / SAMPLE_RATE

    def sound(self, spans: Sequence[Span]) -> Audio:
        parts = (self.audio[round(a * SAMPLE_RATE) : round(b * SAMPLE_RATE)] for a, b in spans)
        return np.concatenate(list(parts))


class Speech:
    def __init__(self, setup: Setup) -> None:
        cuda = setup.video_mib and ctranslate2.get_cuda_device_count()
        self._model = WhisperModel(
            str(setup.parts["model"].parent),
            "cuda" if cuda else "cpu",
            # That is int8 too on a card that has it. Asked for by name, it fails on the others.
            compute_type="auto" if cuda else "int8",
            cpu_threads=min(4, os.cpu_count() or 1),
        )
        self.running = Running(CUDA if self._model.model.device == "cuda" else CPU)

    def check(self, sample: Sample) -> Checked:
        self.transcribe(sample.audio, "en", [], None)
        return sample.seconds, "times real time"

    def transcribe(
        self,
        audio: Audio,
        language: str | None,
        vocabulary: list[str],
        speech: Sequence[Span] | None = None,
    ) -> list[Word]:
        """Return the words in order. Talk of which none is made out gives words without text."""
        lengths = accumulate(len(entry) + 2 for entry in vocabulary)
        hints = ", ".join(vocabulary[: sum(n <= VOCABULARY_CHARACTERS for n in lengths)])
        if not self._model.model.is_multilingual:
            language = "en"
        job = _Job(audio, voice_chances(audio), hints)
        speech = find_speech(audio) if speech is None else speech
        stretches = _widened(speech, len(audio) / SAMPLE_RATE)
        words: list[Word] = []
        groups = {language: stretches} if language else self._by_language(job, stretches)
        for spoken, spans in groups.items():
            for batch in _batches(spans):
                words += self._all_words(job, batch, spoken, speech)
        if not words and job.voiced_s(speech) >= VOICED_S:
            return [Word("", *span) for span in speech]
        return sorted(words, key=lambda word: word.start)

    def _by_language(self, job: _Job, stretches: Sequence[Span]) -> dict[str, list[Span]]:
        """Sort the speech into one list for each language that is clearly heard in it."""
        phrases = list(_phrases(job, stretches))
        if not phrases:
            return {}
        guesses = [quick_chances(self._model, job.sound(phrase)) for phrase in phrases]
        seconds = {
            name: sum(one[name] * _length(p) for one, p in zip(guesses, phrases, strict=True))
            for name in guesses[0]
        }
        long_enough = (
            g for g, p in zip(guesses, phrases, strict=True) if _length(p) >= MIN_PHRASE_S
        )
        clear = {name for one in long_enough for name in one if one[name] >= OTHER_LANGUAGE}
        heard = sorted({max(seconds, key=seconds.__getitem__), *clear})
        groups: dict[str, list[Span]] = {}
        for phrase, chances in zip(phrases, guesses, strict=True):
            groups.setdefault(max(heard, key=chances.__getitem__), []).extend(phrase)
        if len(groups) == 1 and max(seconds.values()) >= SURE_LANGUAGE * _length(stretches):
            return groups
        confirmed: dict[str, list[Span]] = {}
        for spans in groups.values():
            confirmed.setdefault(language_of(self._model, job.sound(spans)), []).extend(spans)
        return {name: sorted(spans) for name, spans in confirmed.items()}

    def _all_words(
        self, job: _Job, spans: list[Span], language: str, speech: Sequence[Span]
    ) -> list[Word]:
        """Transcribe the spans, and then what that has left out."""
        words: list[Word] = []
        for attempt in range(MAX_TRIES):
            found = self._words(job, spans, language, again=attempt > 0)
            words += found
            spans = [
                gap
                for gap in _gaps(spans, found)
                if _within(speech, gap) >= MIN_MISSED_S and job.voiced_s([gap]) >= MIN_MISSED_S / 3
            ]
            if not spans or (attempt and not found):
                break
        return words

    def _words(self, job: _Job, spans: Sequence[Span], language: str, again: bool) -> list[Word]:
        segments, _ = self._model.transcribe(
            job.sound(spans),
            language=language,
            hotwords=job.hints and f"{job.hints}.",
            # Whisper gets more words right without its own timestamps, but stops early more often.
            without_timestamps=not again,
            word_timestamps=True,
            temperature=TEMPERATURES if again else 0,
            best_of=SAMPLES,
            compression_ratio_threshold=MAX_COMPRESSION,
            log_prob_threshold=None,  # Sampling makes unclear words no clearer.
            no_speech_threshold=None,
            max_new_tokens=min(MAX_TOKENS, SPARE_TOKENS + int(TOKENS_PER_S * _length(spans))),
            condition_on_previous_text=False,
        )
        words = []
        lasting = job.voiced_s(spans) >= VOICED_S
        for segment in segments:
            if segment.seek:
                break  # Whisper has gone on to what is left, which it would fill with words.
            placed = [_placed(word, spans) for word in segment.words or ()]
            if placed and _was_said(segment, placed, job, lasting):
                words += placed
            if not again or _length(spans) - segment.end < MIN_MISSED_S:
                break
        return list(_without_repeats(words))


def _was_said(segment: Any, words: Sequence[Word], job: _Job, lasting: bool) -> bool:
    """False for a loop, for words made of noise, and for the vocabulary read back."""
    chances = [word.probability for word in segment.words if re.search(r"\w", word.word)]
    sure = np.mean(chances or 0)
    around = words[0].start - PADDING_S, words[-1].end + PADDING_S
    voiced = job.voice[_steps(around)].max(initial=0) >= CLEAR_VOICE
    instant = np.mean([word.end - word.start < INSTANT_S for word in segment.words])
    text = segment.text.strip(" .,")
    return not (
        segment.compression_ratio > MAX_COMPRESSION
        or (segment.no_speech_prob > MAX_NO_SPEECH and segment.avg_logprob < MIN_LOG_PROBABILITY)
        or sure <= DOUBT_SHARE * segment.no_speech_prob
        or (not voiced and sure < (MIN_MEAN_CHANCE if lasting else SURE_WORDS))
        or (instant > MAX_INSTANT_SHARE and sure < SURE_WORDS and len(words) > MIN_RECITED)
        or (text.count(",") + 1 >= MIN_RECITED and text in job.hints)
    )


def _without_repeats(words: Sequence[Word]) -> Iterator[Word]:
    """Leave out a long sentence's second time. If it was really said, the next try finds it."""
    ends = [n for n, word in enumerate(words, 1) if word.text.endswith(SENTENCE_ENDS)]
    seen = set()
    for first, last in pairwise([0, *ends, len(words)]):
        text = "".join(word.text for word in words[first:last])
        if text not in seen or last - first < MIN_REPEATED_WORDS:
            yield from words[first:last]
        seen.add(text)


def _placed(word: Any, spans: Sequence[Span]) -> Word:
    """Give a word its time in the audio, within the one span that holds most of it."""
    firsts = np.cumsum([0, *(end - start for start, end in spans)])
    shares = np.minimum(firsts[1:], word.end) - np.maximum(firsts[:-1], word.start)
    number = int(shares.argmax())
    times = np.array([word.start, word.end]) - firsts[number] + spans[number][0]
    return Word(word.word, *times.clip(*spans[number]).tolist())


def _widened(speech: Sequence[Span], length_s: float) -> list[Span]:
    spans: list[Span] = []
    for start, end in speech:
        first = max(0, start - MARGIN_S)
        if spans and first - spans[-1][1] < MIN_CUT_S:
            first = spans.pop()[0]
        spans.append((first, min(length_s, end + MARGIN_S)))
    return spans


def _phrases(job: _Job, stretches: Sequence[Span]) -> Iterator[list[Span]]:
    """Cut long stretches where the voice is weakest, and gather short ones."""
    phrase: list[Span] = []
    for start, end in stretches:
        cuts = [start]
        while end - cuts[-1] > MAX_PHRASE_S:
            first = cuts[-1] + MIN_PHRASE_S
            last = min(cuts[-1] + MAX_PHRASE_S, end - MIN_PHRASE_S)
            cuts.append(first + int(job.voice[_steps((first, last))].argmin()) * STEP / SAMPLE_RATE)
        for span in pairwise([*cuts, end]):
            phrase.append(span)
            if _length(phrase) >= MIN_PHRASE_S:
                yield phrase
                phrase = []
    if phrase:
        yield phrase


def _batches(spans: Sequence[Span]) -> Iterator[list[Span]]:
    """Group the spans so that each group fits Whisper's window."""
    batch: list[Span] = []
    for start, end in spans:
        edges = np.linspace(start, end, 1 + math.ceil((end - start) / WINDOW_S)).tolist()
        for first, last in pairwise(edges):
            if batch and _length(batch) + last - first > WINDOW_S + 0.01:
                yield batch
                batch = []
            batch.append((batch.pop()[0] if batch and batch[-1][1] == first else first, last))
    if batch:
        yield batch


def _gaps(spans: Sequence[Span], words: Sequence[Word]) -> Iterator[Span]:
    """Yield the parts of the spans that no word covers."""
    for start, end in spans:
        inside = [word for word in words if start <= word.start <= end]
        edges = [start, *(at for word in inside for at in (word.start, word.end)), end]
        yield from zip(edges[::2], edges[1::2], strict=True)


def _within(speech: Sequence[Span], span: Span) -> float:
    return sum(max(0, min(end, span[1]) - max(start, span[0])) for start, end in speech)


def _length(spans: Sequence[Span]) -> float:
    return sum(end - start for start, end in spans)


def _steps(span: Span) -> slice:
    return slice(*(max(0, round(seconds * SAMPLE_RATE / STEP)) for seconds in span))
