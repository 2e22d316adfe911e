"""The microphone and the loudspeaker, through sounddevice."""

import threading
import time
from collections.abc import Generator
from contextlib import closing, suppress
from types import ModuleType

import numpy as np

from lifelog.capture.devices import macos
from lifelog.capture.devices.audio_queue import BLOCK_S, AudioQueue, playing
from lifelog.capture.devices.lookup import matching
from lifelog.capture.devices.pulse import same_source
from lifelog.capture.recorder import MICROPHONE
from lifelog.domain.problems import Remedy
from lifelog.errors import DeviceError
from lifelog.media.audio import Mixer, from_opus
from lifelog_models.types import SAMPLE_RATE, Audio

BUFFER_S = 0.5
MAX_REAL_CHANNELS = 16  # A sound server claims 32 or more, and mixes down to what is asked for.
_restarting = threading.Lock()  # PortAudio cannot be asked for its devices meanwhile.


def _library() -> ModuleType:
    try:
        import sounddevice
    except OSError:
        raise DeviceError(
            "Sound needs PortAudio. On Debian or Ubuntu: sudo apt-get install libportaudio2"
        ) from None
    module: ModuleType = sounddevice
    return module


def listen(name: str) -> Generator[Audio | None, None, None]:
    """Yield blocks of sound from the microphone, until it fails."""
    sd = _library()
    yield from macos.consent(MICROPHONE)
    if playing.acquire(blocking=False):
        # PortAudio lists devices only as it starts, so a restart is how a new one is found.
        try:
            with _restarting:
                with suppress(sd.PortAudioError):  # The last start may have failed.
                    sd._terminate()
                sd._initialize()
        finally:
            playing.release()
    blocks = AudioQueue(MICROPHONE)
    try:
        device = _locate(name)
        about = sd.query_devices(device, "input")
        rate = int(about["default_samplerate"])
        channels = about["max_input_channels"]
        mixer = Mixer(rate, channels if channels <= MAX_REAL_CHANNELS else 2)
        stream = sd.InputStream(
            device=device,
            samplerate=rate,
            channels=mixer.channels,
            blocksize=int(rate * BLOCK_S),
            latency=BUFFER_S,
            callback=lambda block, *_: blocks.put(block),
        )
        with closing(stream), same_source() as check_source:
            stream.start()
            for audio in blocks.mixed(mixer, may_be_silent=False):
                check_source()
                yield audio
    except (sd.PortAudioError, ValueError):
        raise DeviceError(
            f"The microphone “{name}” is missing, busy or ambiguous.", Remedy.CONNECT_DEVICE
        ) from None


def microphones() -> list[str]:
    return [name for name, _ in _inputs()]


def _inputs() -> list[tuple[str, int]]:
    """Return each microphone's name and number, once.

    Windows lists one under up to four host APIs. WASAPI's list has whole names, where MME cuts them
    at 31 characters, and no aliases of the default.
    """
    sd = _library()
    with _restarting:
        inputs = [device for device in sd.query_devices() if device["max_input_channels"]]
        wasapi = [one for one in inputs if "WASAPI" in sd.query_hostapis(one["hostapi"])["name"]]
    return [(device["name"], device["index"]) for device in wasapi or inputs]


def _locate(name: str) -> int | str | None:
    """Return what sounddevice is to open."""
    if name.lower() == "default":
        return None
    if name.isdecimal():
        return int(name)
    found = matching(name, _inputs())
    if len(found) > 1:
        raise DeviceError(f"“{name}” fits {len(found)} microphones. Give more of the name.")
    return found[0] if found else name  # sounddevice also takes a name with its host API.


def play(opus: bytes, stop: threading.Event) -> None:
    """Play from memory until the end or until `stop` is set."""
    sd = _library()
    with playing:
        try:
            with sd.OutputStream(channels=1, dtype="float32") as stream:
                audio = from_opus(opus, int(stream.samplerate))
                for block in np.array_split(audio, 1 + len(audio) * 10 // SAMPLE_RATE):
                    if stop.is_set():
                        break
                    stream.write(block)
        except sd.PortAudioError:
            raise DeviceError("No loudspeaker was found. Plug one in.") from None
        time.sleep(BUFFER_S)  # The microphone's buffer still holds the last of it.
