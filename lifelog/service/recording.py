"""Whether Lifelog is recording: starting, pausing, and the gaps in between."""

import threading
import time
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from functools import partial

from lifelog.capture.camera import watch
from lifelog.capture.clip import Clip
from lifelog.capture.cutter import FindSpeech
from lifelog.capture.portaudio import listen
from lifelog.capture.recorder import Feed, Gap, Recorder
from lifelog.errors import DeviceError, LifelogError
from lifelog.logs import log_failure
from lifelog.memory.record import LIVE, Kind, Record
from lifelog.memory.vault import Vault
from lifelog.times import Clock

MIN_GAP = timedelta(seconds=1)
TICK_S = 1


def device_feeds(camera: str, microphone: str) -> dict[str, Feed]:
    feeds: dict[str, Feed] = {}
    if microphone.lower() != "none":
        feeds["microphone"] = partial(listen, microphone)
    if camera.lower() != "none":
        feeds["camera"] = partial(watch, camera)
    if not feeds:
        raise LifelogError("Camera and microphone are both “none”. Choose at least one.")
    return feeds


class Recording:
    def __init__(
        self, vault: Vault, keep: Callable[[Clip], None], find_speech: FindSpeech, clock: Clock
    ) -> None:
        self._vault, self._keep, self._find_speech, self._clock = vault, keep, find_speech, clock
        self._lock = threading.RLock()
        self._feeds: Mapping[str, Feed] | None = None
        self._pause = vault.state.get("pause")
        self._stopped = threading.Event()
        self._unsaved_since: datetime | None = None
        self._sampled: list[str] | None = None
        self.recorder: Recorder | None = None

    @property
    def wanted(self) -> bool:
        return self._feeds is not None

    @property
    def paused_until(self) -> datetime | None:
        until = self._pause and self._pause["until"]
        return datetime.fromisoformat(until) if until else None

    @property
    def paused(self) -> bool:
        until = self.paused_until
        return bool(self._pause) and (until is None or self._clock() < until)

    def start(self, feeds: Mapping[str, Feed]) -> None:
        with self._lock:
            if self.wanted:
                return
            self._feeds, self._stopped = feeds, threading.Event()
            self._note_gap_so_far(
                "Lifelog was paused." if self._pause else "Lifelog was not running."
            )
            self.settle()
            threading.Thread(target=self._tick, args=(self._stopped,), daemon=True).start()

    def stop(self) -> None:
        with self._lock:
            if self.wanted and not self.recorder:
                self._note_gap_so_far("Lifelog was paused.")
            self._feeds = None
            self._stopped.set()
            self.settle()

    def sample(
        self, feeds: Mapping[str, Feed], seconds: float, progress: Callable[[str], None]
    ) -> list[str]:
        """Record a few seconds as clips of their own, and return their ids. Asking is consent."""
        running = self._feeds
        if self.paused:
            raise LifelogError("Lifelog is paused. Resume first, or give a file.")
        self.stop()
        sampled: list[str] = []
        self._sampled = sampled
        try:
            self.start(running or feeds)
            while self.recorder and self.recorder.starting():
                time.sleep(0.1)
            if not (recorder := self.recorder) or recorder.found_nothing():
                raise DeviceError(
                    " ".join(recorder.problems()) if recorder else "Lifelog was paused."
                )
            progress(f"Face the camera and talk, for {seconds:g} seconds")
            self._stopped.wait(seconds)
        finally:
            self.stop()
            self._sampled = None
            if running:
                self.start(running)
        return sampled

    def pause(self, duration: timedelta | None) -> None:
        self._set_pause({"until": duration and (self._clock() + duration).isoformat()})

    def resume(self) -> None:
        self._set_pause(None)

    def settle(self) -> None:
        """Open or release the devices, as the present state asks."""
        with self._lock:
            if self._feeds and not self.paused and not self.recorder:
                self._note_gap_so_far("Lifelog was paused.")
                if self._pause:
                    self._vault.state.set("pause", None)
                    self._pause = None
                self.recorder = Recorder(
                    self._feeds, LIVE, self._on_clip, self._on_gap, self._find_speech, self._clock
                )
            elif self.recorder and (self.paused or not self._feeds):
                stopped_at = self._clock()
                self.recorder.stop()
                self.recorder = None
                since, self._unsaved_since = self._unsaved_since or stopped_at, None
                self._on_gap(Gap(since, stopped_at, "Clips could not be saved."))
                self._mark(stopped_at)

    def _set_pause(self, pause: dict[str, object] | None) -> None:
        with self._lock:
            self._pause = pause
            self.settle()  # First, so that a pause takes hold even when the disk is full.
            self._vault.state.set("pause", pause)

    def _tick(self, stopped: threading.Event) -> None:
        # By the wall's clock and not by a timer, which would stand still while the machine sleeps.
        while not stopped.wait(TICK_S):
            try:
                self.settle()
            except LifelogError as error:
                log_failure("ending a pause", error)

    def _on_clip(self, end: datetime, clip: Clip | None) -> None:
        if clip:
            self._unsaved_since = self._unsaved_since or clip.start
            self._keep(clip)
            if self._sampled is not None:
                self._sampled.append(clip.id)
            self._on_gap(Gap(self._unsaved_since, clip.start, "Clips could not be saved."))
            self._unsaved_since = None
        if not self._unsaved_since:
            self._mark(end)

    def _on_gap(self, gap: Gap) -> None:
        if gap.end - gap.start >= MIN_GAP:
            record = Record(
                kind=Kind.GAP, start=gap.start, end=gap.end, text=gap.reason, source=LIVE
            )
            self._vault.records.add([record])

    def _note_gap_so_far(self, reason: str) -> None:
        now = self._clock()
        with self._vault.transaction():
            if since := self._vault.state.get("recorded_until"):
                self._on_gap(Gap(datetime.fromisoformat(since), now, reason))
            self._mark(now)

    def _mark(self, when: datetime) -> None:
        """Up to this moment, all time is either recorded or a gap."""
        self._vault.state.set("recorded_until", when.isoformat())
