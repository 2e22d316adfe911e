"""Whisper, through faster-whisper."""

import contextlib
import ctypes
import os
import sysconfig
from pathlib import Path
from typing import Any

import ctranslate2
from faster_whisper import WhisperModel
from faster_whisper.vad import VadOptions

from lifelog_models.values import Audio, Word

# Whisper's own tests for a loop and for words made of noise. By itself it keeps such text.
MAX_COMPRESSION = 2.4
MAX_NO_SPEECH = 0.6
MIN_LOG_PROBABILITY = -1.0
VAD = VadOptions(min_speech_duration_ms=200)


class Speech:
    def __init__(self, parts: dict[str, Path], gpu: bool) -> None:
        cuda = gpu and ctranslate2.get_cuda_device_count() > 0
        if cuda:
            _preload_cublas()
        self.device = "gpu" if cuda else "cpu"
        self._model = WhisperModel(
            str(parts["model"].parent),
            "cuda" if cuda else "cpu",
            compute_type="int8",
            cpu_threads=min(4, os.cpu_count() or 1),
        )

    def transcribe(self, audio: Audio, language: str | None, vocabulary: list[str]) -> list[Word]:
        segments = self._decode(audio, language)
        looped = any(segment.compression_ratio > MAX_COMPRESSION for segment in segments)
        if looped and not language and self._model.model.is_multilingual:
            # A loop mostly means that unclear speech was taken for another language.
            _, _, guesses = self._model.detect_language(audio, vad_filter=True, vad_parameters=VAD)
            return max(_words(segments), _words(self._decode(audio, guesses[1][0])), key=len)
        return _words(segments)

    def _decode(self, audio: Audio, language: str | None) -> list[Any]:
        segments, _ = self._model.transcribe(
            audio,
            # `multilingual` detects the language in passing; leaving it open would encode twice.
            language=language or "en",
            multilingual=not language,
            word_timestamps=True,
            vad_filter=True,
            vad_parameters=VAD,
            # Sampling and earlier text both feed loops, and make a retried clip come out otherwise.
            temperature=0,
            condition_on_previous_text=False,
        )
        return list(segments)


def _words(segments: list[Any]) -> list[Word]:
    return [
        Word(word.word, float(word.start), float(word.end))
        for segment in segments
        if segment.compression_ratio <= MAX_COMPRESSION
        if segment.no_speech_prob <= MAX_NO_SPEECH or segment.avg_logprob >= MIN_LOG_PROBABILITY
        for word in segment.words
    ]


def _preload_cublas() -> None:
    """CTranslate2 opens cuBLAS by name, and so does not look in NVIDIA's wheel."""
    wheel = Path(sysconfig.get_path("platlib"), "nvidia", "cublas")
    for pattern in ("lib/libcublasLt.so.12", "lib/libcublas.so.12", "bin/cublas*64_12.dll"):
        for library in wheel.glob(pattern):
            with contextlib.suppress(OSError):
                ctypes.CDLL(str(library))
