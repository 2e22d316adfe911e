import numpy as np
import pytest

from benchmarks.support.rooms import echo_of
from lifelog.capture.clip import Sound
from lifelog.capture.files.decode import read_recording
from lifelog.capture.segment.echo import without_echo
from lifelog.cli.commands.demo import SAMPLE
from lifelog_models.types import SAMPLE_RATE
from tests.support.scripted import silence


@pytest.fixture(scope="module")
def call():
    """They talk for five seconds, and then we do."""
    sound = np.concatenate([i.audio for i in read_recording(SAMPLE) if isinstance(i, Sound)])
    theirs, ours = (sound[at * SAMPLE_RATE :][: 5 * SAMPLE_RATE] for at in (0, 6))
    return np.r_[silence(1), theirs, silence(8)], np.r_[silence(9), ours]


def share(part, passed):
    return np.square(part[passed != 0]).sum() / np.square(part).sum()


@pytest.mark.parametrize(("delay_s", "gain"), [(0.05, 0.1), (1.4, 1), (-0.8, 0.3)])
def test_the_echo_goes_and_the_own_voice_stays(call, delay_s, gain):
    theirs, ours = call
    echo = echo_of(theirs, delay_s, gain)
    passed = without_echo(ours + echo, theirs)
    assert share(echo, passed) < 0.02
    assert share(ours, passed) > 0.99


def test_talking_over_the_echo_is_kept(call):
    theirs, ours = call
    over = np.roll(ours, -5 * SAMPLE_RATE)
    assert share(over, without_echo(over + echo_of(theirs), theirs)) > 0.95


def test_with_headphones_nothing_changes(call):
    theirs, ours = call
    over = np.roll(ours, -8 * SAMPLE_RATE)
    assert np.array_equal(without_echo(over, theirs), over)
