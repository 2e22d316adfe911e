"""One stretch of live capture: it reads the devices, reopens them, and notices sleep."""

import queue
import threading
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from lifelog.capture.spool_writer import SpoolWriter
from lifelog.dates.times import Clock
from lifelog.domain.gaps import Gap
from lifelog.domain.problems import Problem
from lifelog.domain.record import GapReason
from lifelog.errors import DeviceError, problem_of
from lifelog.logs import log_failure
from lifelog_models.types import Audio

# Opens a device, and yields its blocks of sound or its JPEG frames until it raises DeviceError.
# While it has nothing it yields None, so that it can be closed.
Feed = Callable[[], Generator[Audio | bytes | None, None, None]]

MICROPHONE = "microphone"
CAMERA = "camera"
COMPUTER_AUDIO = "computer audio"
REOPEN_S = 1.5
ALL_GONE_S = 4
STALLED = timedelta(seconds=8)
# Windows' Media Foundation can take 4 s to open a camera, and as long for its width and its height.
CAMERA_OPENING = timedelta(seconds=30)
QUEUED_ITEMS = 300  # Half a minute of a microphone and a camera.
FAILURES = {
    MICROPHONE: GapReason.MICROPHONE_FAILED,
    CAMERA: GapReason.CAMERA_FAILED,
    COMPUTER_AUDIO: GapReason.COMPUTER_AUDIO_FAILED,
}


@dataclass
class _Device:
    name: str
    last_item: datetime
    started: bool = False
    opening: bool = True  # It has given nothing since it was last opened.
    problem: Problem | None = None
    slept: bool = False  # A stream that has been through sleep may look alive and give nothing new.


class Recorder:
    def __init__(
        self,
        feeds: Mapping[str, Feed],
        spool_writer: SpoolWriter,
        on_gap: Callable[[Gap], None],
        clock: Clock,
    ) -> None:
        """`on_gap` gets a gap again, with a later end, for as long as it lasts."""
        self._spool_writer = spool_writer
        self._on_gap = on_gap
        self._clock = clock
        self._steps: queue.Queue[Callable[[], None] | None] = queue.Queue(QUEUED_ITEMS)
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._awake_at = clock()
        self._woke_at: datetime | None = None
        self._devices = [_Device(name, self._awake_at) for name in feeds]
        self._readers = [
            threading.Thread(target=self._read, args=(device, feeds[device.name]), daemon=True)
            for device in self._devices
        ]
        self._writer = threading.Thread(target=self._write, daemon=True)
        watcher = threading.Thread(target=self._watch, daemon=True)
        for thread in (self._writer, watcher, *self._readers):
            thread.start()

    def flush(self) -> None:
        """Return once all that the devices have given so far is in whole clips."""
        done = threading.Event()
        self._steps.put(self._spool_writer.end_run)
        self._steps.put(done.set)
        done.wait()

    def stop(self) -> None:
        """Release the devices and hand on the last clip."""
        self._note_gaps()
        self._stopping.set()
        for reader in self._readers:
            reader.join(STALLED.total_seconds())  # A driver can hang for good.
        self._steps.put(None)
        self._writer.join()

    def problems(self) -> list[Problem]:
        due = (device for device in self._devices if not self._is_still_opening(device))
        found = [self._spool_writer.problem, *map(self._trouble, due)]
        return [problem for problem in found if problem]

    def working(self) -> tuple[str, ...]:
        """Return the devices whose sound or frames are being kept at this moment."""
        giving = (d.name for d in self._devices if d.started and not self._trouble(d))
        return () if self._spool_writer.problem else tuple(giving)

    def starting(self) -> bool:
        return not self.problems() and len(self.working()) < len(self._devices)

    def require_a_device(self) -> None:
        """Raise `DeviceError` if every device has failed to open."""
        if all(device.problem and not device.started for device in self._devices):
            problems = self.problems()
            remedy = next((problem.remedy for problem in problems if problem.remedy), None)
            raise DeviceError(" ".join(problem.cause for problem in problems), remedy)

    def _trouble(self, device: _Device) -> Problem | None:
        stalled = self._awake_at - device.last_item > STALLED
        if stalled and not device.problem:
            return Problem(f"The {device.name} does not respond. Plug it in again.")
        return device.problem

    def _is_still_opening(self, device: _Device) -> bool:
        """True for a camera that is slow to open. That makes a gap, but is no problem yet."""
        in_time = self._awake_at - device.last_item <= CAMERA_OPENING
        return device.name == CAMERA and device.opening and in_time and not device.problem

    def _read(self, device: _Device, feed: Feed) -> None:
        while not self._stopping.is_set():
            try:
                self._read_once(device, feed)
            except Exception as error:
                if not isinstance(error, DeviceError):
                    log_failure(f"reading the {device.name}", error)
                self._note_gaps()
                device.problem = problem_of(error)
            if not device.slept:
                self._stopping.wait(REOPEN_S)

    def _read_once(self, device: _Device, feed: Feed) -> None:
        device.slept, device.opening = False, True
        with closing(feed()) as items:
            for item in items:
                now = self._note_gaps()
                if self._stopping.is_set() or device.slept:
                    return
                if item is not None:
                    device.last_item = now
                    device.started = True
                    device.problem = None
                    device.opening = False
                    self._steps.put(partial(self._add, now, item, device.name == COMPUTER_AUDIO))

    def _watch(self) -> None:
        while not self._stopping.wait(1):
            self._note_gaps()

    def _note_gaps(self) -> datetime:
        """Note the gaps up to now. This runs every second, unless the machine sleeps."""
        with self._lock:
            before = self._awake_at
            now = self._clock()
            working = [device for device in self._devices if not self._trouble(device)]
            if working and now - before > STALLED:
                self._on_gap(Gap(before, now, GapReason.ASLEEP))
                self._woke_at = now
                for device in working:
                    device.last_item = now
                    device.slept = True
            self._awake_at = now
            for device in filter(self._trouble, self._devices):
                alone = device.name if len(self._devices) > 1 else None
                self._on_gap(Gap(device.last_item, now, FAILURES[device.name], alone))
            return now

    def _add(self, now: datetime, item: Audio | bytes, computer: bool) -> None:
        if self._woke_at and now >= self._woke_at:
            self._woke_at = None
            self._spool_writer.end_run()
        self._spool_writer.add(now, item, computer)

    def _write(self) -> None:
        while True:
            try:
                step = self._steps.get(timeout=ALL_GONE_S)
            except queue.Empty:
                step = (
                    self._spool_writer.close_clip
                )  # Every device is gone: its clip need not wait.
            if step is None:
                return self._spool_writer.end_run()
            step()
