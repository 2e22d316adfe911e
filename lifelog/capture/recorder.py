"""One stretch of live capture: it reads the devices, reopens them, and hands on clips and gaps."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from lifelog.capture.clip import Clip, Frame, Sound
from lifelog.capture.cutter import Cutter, FindSpeech
from lifelog.capture.gate import Gate
from lifelog.errors import DeviceError, explain
from lifelog.logs import log_failure
from lifelog.times import Clock
from lifelog_models.values import SAMPLE_RATE, Audio

# Opens a device, and yields its blocks of sound or its JPEG frames until it raises DeviceError.
Feed = Callable[[], Generator[Audio | bytes, None, None]]

REOPEN_S = 1.5
STALLED = timedelta(seconds=8)
MAX_DRIFT_S = 2  # Between the microphone's clock and the wall's.
QUEUED_ITEMS = 1000  # Over a minute of both devices.


@dataclass(frozen=True)
class Gap:
    start: datetime
    end: datetime
    reason: str


@dataclass
class _Device:
    name: str
    last_item: datetime
    started: bool = False
    problem: str | None = None


class Recorder:
    def __init__(
        self,
        feeds: Mapping[str, Feed],
        source: str,
        on_clip: Callable[[datetime, Clip | None], None],
        on_gap: Callable[[Gap], None],
        find_speech: FindSpeech,
        clock: Clock,
    ) -> None:
        """`on_clip` gets each clip's end, and the clip unless the gate stopped it."""
        self._source, self._on_clip, self._on_gap = source, on_clip, on_gap
        self._find_speech, self._clock = find_speech, clock
        self._gate = Gate(find_speech)
        self._cutter: Cutter | None = None
        self._items: queue.Queue[tuple[datetime, Audio | bytes] | Gap | None] = queue.Queue(
            QUEUED_ITEMS
        )
        self._stopping = threading.Event()
        self._failure: str | None = None
        self._devices = [_Device(name, clock()) for name in feeds]
        self._readers = [
            threading.Thread(target=self._read, args=(device, feeds[device.name]), daemon=True)
            for device in self._devices
        ]
        self._writer = threading.Thread(target=self._write, daemon=True)
        for thread in (self._writer, *self._readers):
            thread.start()

    def stop(self) -> None:
        """Release the devices and hand on the last clip."""
        self._stopping.set()
        for reader in self._readers:
            reader.join(STALLED.total_seconds())  # A driver can hang for good.
        for device in self._devices:
            self._note_gap(device, self._clock())
        self._items.put(None)
        self._writer.join()

    def problems(self) -> list[str]:
        found = [self._failure] if self._failure else []
        for device in self._devices:
            if device.problem:
                found.append(device.problem)
            elif self._clock() - device.last_item > STALLED:
                found.append(f"The {device.name} does not respond. Plug it in again.")
        return found

    def working(self) -> tuple[str, ...]:
        """The devices whose sound or frames are being kept at this moment."""
        fresh = (d for d in self._devices if d.started and self._clock() - d.last_item <= STALLED)
        return tuple(device.name for device in fresh if not device.problem and not self._failure)

    def starting(self) -> bool:
        return not self.problems() and not all(device.started for device in self._devices)

    def found_nothing(self) -> bool:
        return all(device.problem and not device.started for device in self._devices)

    def _read(self, device: _Device, feed: Feed) -> None:
        while not self._stopping.is_set():
            try:
                with closing(feed()) as items:
                    for item in items:
                        if self._stopping.is_set():
                            return
                        now = self._clock()
                        self._note_gap(device, now)
                        device.last_item, device.started, device.problem = now, True, None
                        self._items.put((now, item))
            except Exception as error:
                if not isinstance(error, DeviceError):
                    log_failure(f"reading the {device.name}", error)
                device.problem = explain(error)
            self._stopping.wait(REOPEN_S)

    def _note_gap(self, device: _Device, now: datetime) -> None:
        if device.problem or now - device.last_item > STALLED:
            cause = "was not working" if device.problem else "or the machine was asleep"
            self._items.put(Gap(device.last_item, now, f"The {device.name} {cause}."))

    def _write(self) -> None:
        while True:
            try:
                entry = self._items.get(timeout=REOPEN_S)
            except queue.Empty:
                self._attempt(self._flush)  # Every device is gone: what they gave need not wait.
                continue
            if entry is None:
                return self._attempt(self._flush)
            if isinstance(entry, Gap):
                self._attempt(self._on_gap, entry)
            else:
                self._attempt(self._add, *entry)

    def _attempt(self, step: Callable[..., None], *arguments: object) -> None:
        try:
            step(*arguments)
        except Exception as error:
            log_failure("saving a clip", error)
            self._failure = f"Clips are not being saved. {explain(error)}"

    def _add(self, now: datetime, item: Audio | bytes) -> None:
        if not isinstance(item, bytes):
            now -= timedelta(seconds=len(item) / SAMPLE_RATE)
        if self._cutter and not self._cutter.follows(now, MAX_DRIFT_S):
            self._flush()
        if not self._cutter:
            name = f"{now.timestamp() * 1e6:.0f}"
            self._cutter = Cutter(name, self._source, now, self._find_speech)
        at = (now - self._cutter.origin).total_seconds()
        self._hand_on(
            self._cutter.add(Frame(at, item) if isinstance(item, bytes) else Sound(at, item))
        )

    def _flush(self) -> None:
        cutter, self._cutter = self._cutter, None
        if cutter:
            self._hand_on(cutter.flush())

    def _hand_on(self, clips: Iterable[Clip]) -> None:
        for clip in clips:
            # The offset from UTC changes when the clocks do.
            local = replace(clip, start=clip.start.astimezone(self._clock().tzinfo))
            admitted = self._gate.admit(local)
            self._on_clip(local.end, admitted)
            if admitted:
                self._failure = None
