"""The devices that there are, and a feed for each that the owner has chosen."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from lifelog.capture.devices import loopback, portaudio, pulse
from lifelog.capture.devices.camera import cameras, watch
from lifelog.capture.devices.lookup import matching
from lifelog.capture.recorder import CAMERA, COMPUTER_AUDIO, MICROPHONE, Feed
from lifelog.capture.segment.frame_rate import SoundWatch
from lifelog.errors import DeviceError, LifelogError
from lifelog_models.types import Audio


@dataclass(frozen=True)
class Devices:
    microphones: list[str]
    cameras: list[str]
    computer_audio: list[str]


def list_devices() -> Devices:
    microphones = [*pulse.microphones().values(), *portaudio.microphones()]
    return Devices(microphones, [name for name, _ in cameras()], loopback.loudspeakers())


def device_feeds(camera: str, microphone: str, computer_audio: str) -> dict[str, Feed]:
    sound = SoundWatch()
    chosen: dict[str, tuple[str, Feed]] = {
        MICROPHONE: (microphone, partial(_overheard, microphone, sound)),
        CAMERA: (camera, partial(watch, camera, sound)),
        COMPUTER_AUDIO: (
            computer_audio,
            partial(loopback.listen, computer_audio, COMPUTER_AUDIO, True),
        ),
    }
    feeds = {what: feed for what, (name, feed) in chosen.items() if name.lower() != "none"}
    if not feeds:
        raise LifelogError("Camera and microphone are both “none”. Choose at least one.")
    return feeds


def _overheard(name: str, sound: SoundWatch) -> Generator[Audio | None, None, None]:
    with closing(_microphone(name)) as blocks:
        for block in blocks:
            if block is not None:
                sound.hear(block)
            yield block


def _microphone(name: str) -> Generator[Audio | None, None, None]:
    """Open the microphone, through the sound server if possible, so that a call can use it too."""
    general = name.isdecimal() or name.lower() in ("default", "pulse", "pipewire")
    shown = {} if general else pulse.microphones()
    found = matching(name, ((label, source) for source, label in shown.items()))
    if len(found) > 1:
        raise DeviceError(f"“{name}” fits {len(found)} microphones. Give more of the name.")
    return (
        loopback.listen(found[0], MICROPHONE, may_be_silent=False)
        if found
        else portaudio.listen(name)
    )
