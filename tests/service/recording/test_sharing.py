"""The camera's switch, and devices that a preview shares with the recorder."""

from contextlib import closing

import pytest

from benchmarks.support.basics import eventually
from lifelog.errors import DeviceError
from tests.support.devices import Microphone


def test_a_camera_that_is_off_stays_off_after_a_restart(service, start_service, clock, gaps):
    camera = Microphone(clock)
    service.devices.switch_camera(False)
    service.devices.record({"camera": camera})
    clock.advance(minutes=1)
    assert (service.status.read().paused_by, camera.openings) == (("camera",), 0)
    assert gaps() == [("The camera was switched off.", 60)]
    assert start_service().status.read().camera_off
    with pytest.raises(DeviceError, match="switched off"):
        service.devices.preview("camera")
    service.devices.switch_camera(True)
    eventually(lambda: camera.open)


def test_a_preview_hands_its_device_to_the_recorder_and_takes_it_back(service, clock, reaches):
    microphone, at_once = Microphone(clock), []

    def feed():
        at_once.append(microphone.open)
        return microphone()

    service.devices.open_feeds = lambda *_: {"microphone": feed}
    with closing(service.devices.preview("microphone")) as blocks:
        next(blocks)
        service.devices.record()
        eventually(lambda: (next(blocks), service.status.read().state == "recording")[1])
        assert next(block for block in blocks if block is not None).size == 0
        service.recording.stop()
        eventually(lambda: (next(blocks), microphone.openings == 3)[1])
    assert (at_once, microphone.open) == ([False] * 3, False)


@pytest.mark.parametrize("release", [lambda d: d.pause(), lambda d: d.switch_camera(False)])
def test_a_pause_or_the_cameras_switch_ends_a_preview(service, clock, release):
    camera = Microphone(clock)
    service.devices.open_feeds = lambda *_: {"camera": camera}
    frames = service.devices.preview("camera")
    next(frames)
    release(service.devices)
    with pytest.raises(DeviceError, match=r"paused|switched off"):
        next(frames)
    assert not camera.open


def test_a_changed_setting_opens_no_device_that_the_command_left_out(service, clock):
    asked = []
    service.devices.open_feeds = lambda *names: (
        asked.append(names) or {"microphone": Microphone(clock)}
    )
    service.devices.override({"camera": "none"})
    service.devices.record()
    service.config.change({"microphone": "USB"})
    assert asked == [("none", "default", "none"), ("none", "USB", "none")]
