"""Which language is spoken, by Whisper's detector and, where that is unsure, by trial."""

import math
from collections.abc import Mapping
from typing import Any

from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio

from lifelog_models.types import Audio

SURE_LANGUAGE = 0.8
# Whisper takes unclear speech of any language for one of these, so they need stronger evidence.
CATCH_ALLS = ("cy", "haw", "jw", "km", "la", "mi", "nn", "sn")
CATCH_ALL_PRIOR = 0.05
MAX_COMPRESSION = 2.4  # Whisper's own test for a loop.
MIN_TRIED_CHANCE, TRIAL_TOKENS = 0.08, 40
DETECTOR_WEIGHT = 0.1  # Of the logarithm of its chance, beside the mean of the trial's tokens.


def quick_chances(model: WhisperModel, sound: Audio) -> dict[str, float]:
    """Return each language's chance. Not filling Whisper's window saves nine tenths of the time."""
    return _chances(model, model.encode(model.feature_extractor(sound)))


def language_of(model: WhisperModel, sound: Audio) -> str:
    """Choose the spoken language.

    An accent can pass for its home language, in which the words then loop or are unlikely.
    """
    encoded = model.encode(pad_or_trim(model.feature_extractor(sound)))
    chances = _chances(model, encoded)
    if len(names := _candidates(chances)) == 1:
        return names[0]
    fits = {name: _fit(model, encoded, name) for name in names}
    return max(names, key=lambda name: fits[name] + DETECTOR_WEIGHT * math.log(chances[name]))


def _candidates(chances: Mapping[str, float]) -> list[str]:
    """Return the languages that are worth a trial, the likeliest first."""
    best, *others = sorted(chances, key=lambda name: -chances[name])
    unsure = chances[best] < SURE_LANGUAGE
    return [best, *(name for name in others if unsure and chances[name] >= MIN_TRIED_CHANCE)]


def _chances(model: WhisperModel, encoded: Any) -> dict[str, float]:
    chances = {name[2:-2]: chance for name, chance in model.model.detect_language(encoded)[0]}
    chances |= {name: chances[name] * CATCH_ALL_PRIOR for name in CATCH_ALLS}
    total = sum(chances.values())
    return {name: chance / total for name, chance in chances.items()}


def _fit(model: WhisperModel, encoded: Any, language: str) -> float:
    """Return the mean logarithm of the first tokens' chances, when they are in this language."""
    tokenizer = Tokenizer(model.hf_tokenizer, True, "transcribe", language)
    prompt = model.get_prompt(tokenizer, [], without_timestamps=True)
    (trial,) = model.model.generate(
        encoded, [prompt], beam_size=1, max_length=2 * TRIAL_TOKENS, return_scores=True
    )  # CTranslate2 writes at most half of `max_length`.
    text = tokenizer.decode(trial.sequences_ids[0])
    return trial.scores[0] if text and get_compression_ratio(text) <= MAX_COMPRESSION else -math.inf
