"""Starts and pauses recording, and uses the devices for previews, playback and dictation."""

import threading
from collections.abc import Callable, Mapping
from contextlib import closing
from datetime import timedelta

import numpy as np

from lifelog.capture.devices import portaudio
from lifelog.capture.devices.feeds import device_feeds
from lifelog.capture.monitor import Items
from lifelog.capture.recorder import CAMERA, MICROPHONE, Feed
from lifelog.capture.segment.cutter import FindSpeech
from lifelog.domain.record import Kind, Record
from lifelog.errors import DeviceError, LifelogError
from lifelog.service.progress import Progress, quiet
from lifelog.service.recording.controller import Recording
from lifelog.service.recording.holds import Hold
from lifelog.service.status import Status, StatusReporter
from lifelog.settings.current import CurrentSettings
from lifelog.vault.vault import Vault
from lifelog.vault.vocabulary import vocabulary
from lifelog_models.models import Models
from lifelog_models.types import SAMPLE_RATE, Audio, Role
from lifelog_models.vad import amplified

FLOOR_DB = -60  # Shown as no level at all.
LONGEST_QUESTION_S = 30
PATIENCE_S = 8  # For the first word.
CLOSING_SILENCE_S = 1.5


def level_of(audio: Audio) -> float:
    """Return the peak level, from 0 to 1 on a decibel scale."""
    peak = max(float(np.abs(audio).max(initial=0)), 1e-9)
    return float(np.clip(1 - 20 * np.log10(peak) / FLOOR_DB, 0, 1))


class Devices:
    def __init__(
        self,
        vault: Vault,
        models: Models,
        recording: Recording,
        status: StatusReporter,
        find_speech: FindSpeech,
        settings: CurrentSettings,
    ) -> None:
        self._vault = vault
        self._models = models
        self._recording = recording
        self._status = status
        self._find_speech = find_speech
        self._settings = settings
        self._overrides: Mapping[str, str] = {}
        self.open_feeds = device_feeds  # Replace this to use other devices than the system's.

    def override(self, devices: Mapping[str, str]) -> None:
        """Use these devices in place of the settings of the same names, for this run."""
        self._overrides = devices

    def record(self, feeds: Mapping[str, Feed] | None = None) -> None:
        """Start recording from these feeds, or else from the devices in the settings."""
        self._recording.start(feeds or self._feeds(computer_audio=True))

    def pause(self, duration: timedelta | None = None) -> Status:
        self._recording.pause(duration)
        return self._status.read()

    def resume(self) -> Status:
        self._recording.resume()
        return self._status.read()

    def switch_camera(self, on: bool) -> Status:
        self._recording.switch_camera(on)
        return self._status.read()

    def apply_settings(self, reopen: bool) -> None:
        """Follow changed settings. With `reopen`, other devices were chosen."""
        if reopen:
            self._recording.change_feeds(self._feeds(computer_audio=True))
        self._recording.settle()

    def sample(self, seconds: float, progress: Progress, cancel: threading.Event) -> list[str]:
        """Record a few seconds into the spool, and return the clips' ids."""
        return self._recording.sample(self._feeds(computer_audio=False), seconds, progress, cancel)

    def preview(self, device: str, private: bool = False) -> Items:
        """Stream the camera or the microphone. A preview stores nothing."""
        feeds = self._feeds(computer_audio=False)
        if device not in feeds or (device == CAMERA and self._recording.camera_off):
            raise DeviceError(f"The {device} is switched off.")
        return self._until_held(
            device, self._recording.monitor.follow(device, feeds[device], private)
        )

    def _until_held(self, device: str, items: Items) -> Items:
        """End the stream at a new pause or screen lock, so that the device is released."""
        recording = self._recording
        earlier = set(self._recording.holds)
        with closing(items):
            for item in items:
                if device == CAMERA and recording.camera_off:
                    raise DeviceError(f"The {device} is switched off.")
                if set(recording.holds) - earlier - {Hold.CAMERA}:
                    raise DeviceError(f"Lifelog has paused, and has released the {device}.")
                earlier &= set(recording.holds)
                yield item

    def play(self, record: str) -> Record:
        """Play a turn of speech. This runs in the host, which mutes its microphone meanwhile."""
        if (found := self._vault.records.one(record)).kind is not Kind.SPEECH:
            raise LifelogError(f"Only speech can be played, and this is of the kind {found.kind}.")
        portaudio.play(self._vault.media.read(found.id), threading.Event())
        return found

    def listen(self, progress: Progress = quiet) -> str:
        """Transcribe one utterance from the microphone."""
        progress("Listening")
        return self.dictate(lambda _: True)

    def dictate(self, go_on: Callable[[float], bool]) -> str:
        """Transcribe until a silence, or until `go_on(level)` is False. Nothing is stored."""
        if not self._models.name(Role.SPEECH):
            raise LifelogError("Asking by voice needs the speech model. Install the models first.")
        audio = np.zeros(0, np.float32)
        level = 0.0
        with closing(self.preview(MICROPHONE, private=True)) as blocks:
            for block in blocks:
                if isinstance(block, np.ndarray) and len(block):
                    audio = np.concatenate([audio, block])
                    level = level_of(block)
                    if self._is_over(audio):
                        break
                if not go_on(level):
                    break
        words = []
        if len(audio) and self._find_speech(audio):
            known = vocabulary(self._vault, self._settings.value.vocabulary)
            with self._models.question():
                words = self._models.transcribe(
                    amplified(audio), self._settings.value.language, known
                )
        if not (text := "".join(word.text for word in words).strip()):
            raise LifelogError("I heard no words. Check the microphone, and try again.")
        return text

    def _is_over(self, audio: Audio) -> bool:
        seconds = len(audio) / SAMPLE_RATE
        spans = self._find_speech(audio)
        waited = seconds - spans[-1][1] > CLOSING_SILENCE_S if spans else seconds > PATIENCE_S
        return waited or seconds > LONGEST_QUESTION_S

    def _feeds(self, computer_audio: bool) -> dict[str, Feed]:
        chosen = self._settings.value.model_copy(update=self._overrides)
        played = chosen.computer_audio if computer_audio else "none"
        return self.open_feeds(chosen.camera, chosen.microphone, played)
