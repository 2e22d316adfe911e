"""Choosing devices and noticing their death, last of all on a real sound server."""

import os
import subprocess
from contextlib import closing
from itertools import count, islice

import numpy as np
import pytest

from benchmarks.support.basics import eventually
from benchmarks.support.servers import running, virtual_microphone
from lifelog.capture.devices.audio_queue import QUEUED_BLOCKS, AudioQueue, playing
from lifelog.capture.devices.camera import locate, watch
from lifelog.capture.devices.feeds import device_feeds, list_devices
from lifelog.capture.segment.frame_rate import Pace, SoundWatch
from lifelog.errors import DeviceError
from lifelog.media.audio import Mixer
from tests.support.making import picture
from tests.support.scripted import pitch, tone


def test_a_camera_is_found_by_name_under_whichever_number_it_has():
    built_in = [("Integrated Camera: Integrated C", 0), ("Integrated Camera: Integrated I", 2)]
    assert locate("c920", [*built_in, ("HD Pro Webcam C920", 4)]) == 4
    assert locate("c920", [("HD Pro Webcam C920", 1)]) == 1
    assert (locate("integrated", built_in), locate("Default", built_in[1:])) == (0, 2)
    assert locate("c920", built_in) is None


def test_a_missing_camera_is_named():
    with pytest.raises(DeviceError, match="“No Such Camera” is missing or busy"):
        next(watch("No Such Camera"))


def test_a_camera_slows_down_while_nothing_moves():
    pace, taken = Pace(), []
    for at in np.arange(30 * 120) / 30:
        if pace.wants(at):
            pace.saw(picture("grey", (0, 0, 12, 12) if at > 99.5 else None), at)
            taken.append(at)
    lively, resting, stirred = np.histogram(taken, [5.1, 15.1, 80.1, 90.1, 105.1, 115.1])[0][::2]
    assert (lively, resting, stirred) == (50, 5, 50)


def test_a_camera_speeds_up_while_the_microphone_hears_more_than_the_fan():
    sound, hiss = SoundWatch(), np.random.default_rng(0).normal(size=533)
    pace, taken = Pace(sound), []
    for at in np.arange(30 * 40) / 30:
        sound.hear(hiss * (0.1 if 10 < at < 22 and at % 0.4 < 0.3 else 0.01))
        if pace.wants(at):
            pace.saw(picture("grey"), at)
            taken.append(at)
    fan, talk, after = np.histogram(taken, [1.1, 9.1, 12.1, 20.1, 30.1, 38.1])[0][::2]
    assert (fan, talk, after) == pytest.approx((40, 100, 40), abs=1)


def mixed(*levels, may_be_silent=False):
    """A second goes by whenever the time is read."""
    blocks = AudioQueue("microphone", count().__next__)
    for level in levels:
        blocks.put(np.full((1600, 1), level, np.float32))
    return blocks.mixed(Mixer(16_000, 1), may_be_silent)


@pytest.mark.parametrize(("levels", "cause"), [([0.1], "stopped"), ([0.1, *[0] * 7], "silence")])
def test_no_blocks_and_only_zeros_are_noticed_within_ten_seconds(levels, cause):
    with pytest.raises(DeviceError, match=cause):
        list(islice(mixed(*levels), 10))


def test_a_microphone_counts_as_working_from_its_first_sound():
    assert [block is None for block in islice(mixed(0, 0.1, 0), 3)] == [True, False, False]


def test_the_computer_may_be_silent():
    assert all(len(block) for block in islice(mixed(*[0] * 20, may_be_silent=True), 20))


def test_evidence_that_is_being_played_is_not_heard():
    with playing:
        assert not next(mixed(0.1)).any()


def test_blocks_that_nobody_takes_do_not_pile_up():
    waiting = islice(mixed(*[0.1] * 2 * QUEUED_BLOCKS), QUEUED_BLOCKS + 1)
    assert sum(block is not None for block in waiting) == QUEUED_BLOCKS


@pytest.fixture
def pactl(tmp_path, monkeypatch):
    """A server with the source "mic". Its sink "room" is the default loudspeaker."""
    env = dict(os.environ)
    with virtual_microphone(env, tmp_path):
        monkeypatch.setenv("PULSE_SERVER", env["PULSE_SERVER"])
        yield lambda *words: subprocess.check_output(["pactl", *words], text=True).strip()


def plug_in(pactl, name, label):
    about = f"source_properties=device.description={label}"
    return pactl(
        "load-module", "module-remap-source", "master=room.monitor", f"source_name={name}", about
    )


def heard(feed, blocks=2):
    return np.concatenate(list(islice((block for block in feed if block is not None), blocks)))


def microphone(name):
    return closing(device_feeds("none", name, "none")["microphone"]())


def reading(pactl):
    return pactl("list", "short", "source-outputs").count("protocol-native")


@pytest.mark.needs("microphone")
def test_a_silent_switch_is_noticed_and_the_loudspeaker_is_no_microphone(pactl):
    headset = plug_in(pactl, "headset", "Headset")
    pactl("set-default-source", "headset")
    with microphone("pulse") as feed, pytest.raises(DeviceError, match="switched"):
        assert heard(feed).any()
        pactl("unload-module", headset)
        heard(feed, 100)
    pactl("load-module", "module-null-sink", "sink_name=box", "sink_properties=device.class=sound")
    pactl("set-default-source", "box.monitor")
    with microphone("pulse") as feed, pytest.raises(DeviceError, match="no microphone"):
        heard(feed, 100)


@pytest.mark.needs("microphone")
def test_a_named_microphone_is_never_swapped_and_is_found_again(pactl):
    headset = plug_in(pactl, "usb1", "Headset")
    found = list_devices()
    assert "Headset" in found.microphones and found.computer_audio == ["Monitor of Null Output"]
    with microphone("headset") as feed, pytest.raises(DeviceError, match="stopped"):
        assert heard(feed).any()
        pactl("unload-module", headset)
        heard(feed, 100)
    with microphone("headset") as feed, pytest.raises(DeviceError, match="missing"):
        heard(feed)
    plug_in(pactl, "usb2", "Headset")
    with microphone("headset") as feed:
        assert heard(feed).any() and reading(pactl) == 1
    eventually(lambda: not reading(pactl))


@pytest.mark.needs("microphone")
def test_the_computers_own_audio_is_what_the_loudspeaker_plays(tmp_path, pactl):
    tone(400, 30).tofile(sound := tmp_path / "tone")
    player = ["pacat", "--format=float32le", "--rate=16000", "--channels=1", sound]
    feed = device_feeds("none", "none", "default")["computer audio"]()
    with running(player), closing(feed):
        eventually(lambda: pitch(heard(feed)) == 400)
    with pytest.raises(DeviceError, match="“BlackHole” is missing"):
        heard(device_feeds("none", "none", "BlackHole")["computer audio"]())
