import threading

import numpy as np
import pytest

from benchmarks.support.basics import eventually
from lifelog.errors import LifelogError
from lifelog.ingest.memorizer import Memorizer
from lifelog_models.types import Word
from tests.support.making import talk
from tests.support.scripted import silence, tone


def test_an_excluded_voice_and_a_turn_too_short_to_tell_are_not_shown(
    service, vault, models, microphone
):
    Memorizer(vault, models, None).memorize(talk(models, (300, "I am a guest here today.")))
    service.forgetting.exclude("Person 1")
    shown, over = [], threading.Event()
    utterances = service.overhearing.utterances(lambda: not over.is_set())
    listener = threading.Thread(target=lambda: shown.extend(one.text for one in utterances))
    listener.start()
    eventually(lambda: service.recording.monitor._listeners)
    for hertz, seconds, text in ((300, 3, "Private."), (500, 1, "Yes."), (500, 3, "Welcome.")):
        models.words = [[Word(f" {text}", 0.5, seconds)]]
        microphone.hear(np.concatenate([silence(0.5), tone(hertz, seconds), silence(1.5)]))
        eventually(lambda: not models.words)
    eventually(lambda: shown)
    over.set()
    listener.join()
    assert shown == ["Welcome."]


def test_the_command_ends_when_nothing_is_recorded(service):
    with pytest.raises(LifelogError, match="not recording"):
        service.overhearing.follow(print)
