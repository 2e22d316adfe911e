"""Noise, names and calls, with the real voice detector and transcriber."""

from dataclasses import replace

import numpy as np

from benchmarks.support.rooms import echo_of
from lifelog.capture.clip import Clip
from lifelog.capture.segment.gate import Gate
from lifelog.domain.record import Filter, Kind
from lifelog.ingest.memorizer import Memorizer
from lifelog_models.types import SAMPLE_RATE
from lifelog_models.vad import amplified, find_speech
from tests.support.making import NOON
from tests.support.scripted import silence, tone


def text_of(models, audio, *vocabulary):
    return "".join(word.text for word in models.transcribe(amplified(audio), None, vocabulary))


def test_fan_keys_music_and_a_sneeze_make_no_words_and_a_short_remark_does(models, conversation):
    hiss = np.random.default_rng(0).normal(0, 0.1, 3 * SAMPLE_RATE)
    seconds = np.arange(len(hiss)) / SAMPLE_RATE
    fan, keys = np.convolve(hiss, np.ones(40) / 10, "same"), hiss * np.exp(-90 * (seconds % 0.17))
    music = np.concatenate([tone(f, 0.5) + tone(1.5 * f, 0.5) for f in (220, 262, 330, 294)]) / 2
    sneeze = (3 * hiss + tone(380, 3)) * np.exp(-(((seconds - 1) / 0.15) ** 2))
    noise = np.concatenate([fan, keys, music, sneeze]).astype(np.float32)
    assert text_of(models, noise, "Siobhán", "kubectl", "Okonkwo") == ""
    remark = np.r_[silence(2), conversation[: int(1.3 * SAMPLE_RATE)], silence(2)]
    assert "morning" in text_of(models, remark).lower()


def test_a_call_over_the_loudspeaker_is_stored_once(vault, models, conversation):
    ours = np.r_[conversation[: 5 * SAMPLE_RATE], silence(8)]
    theirs = np.r_[silence(6), conversation[6 * SAMPLE_RATE : 11 * SAMPLE_RATE], silence(2)]
    clip = Clip(id="call-0", source="live", start=NOON, seconds=13, computer=theirs)
    admitted = Gate(find_speech).admit(replace(clip, audio=ours + echo_of(theirs)))
    Memorizer(vault, models, None).memorize(admitted)
    speech = vault.records.find(Filter((Kind.SPEECH,)))
    assert [r.category for r in speech if "Thursday" in r.text] == ["computer"]
    assert [r.category for r in speech if "dripping" in r.text] == [None]
