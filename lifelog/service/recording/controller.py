"""Whether Lifelog is recording: starting, stopping, and what holds it back in between."""

import threading
import time
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta

from lifelog.capture.monitor import Monitor
from lifelog.capture.recorder import CAMERA, Feed, Recorder
from lifelog.capture.segment.cutter import FindSpeech
from lifelog.capture.spool import Spool
from lifelog.capture.spool_recovery import recover
from lifelog.capture.spool_writer import SpoolWriter
from lifelog.dates.times import Clock
from lifelog.domain.gaps import Gap
from lifelog.domain.record import LIVE, GapReason
from lifelog.errors import Cancelled, LifelogError
from lifelog.logs import log_failure
from lifelog.service.recording.gaps import Gaps
from lifelog.service.recording.holds import GAP_REASONS, Circumstances, Hold
from lifelog.vault.storage.state import Pause
from lifelog.vault.vault import Vault

TICK_S = 1
GLANCE_S = 0.1


class Recording:
    def __init__(
        self,
        vault: Vault,
        spool: Spool,
        circumstances: Circumstances,
        on_clip: Callable[[], None],
        find_speech: FindSpeech,
        clock: Clock,
    ) -> None:
        """`on_clip` is called whenever there is a new clip in the spool."""
        self._vault = vault
        self._spool = spool
        self._circumstances = circumstances
        self._on_clip = on_clip
        self._find_speech = find_speech
        self._clock = clock
        self._gaps = Gaps(vault)
        self._lock = threading.RLock()  # Never held while waiting for the vault.
        self._tickers: list[threading.Thread] = []
        self._feeds: Mapping[str, Feed] | None = None
        self._pause = vault.state.pause.get()
        self._held_since: dict[Hold, datetime] = {}
        self._stopped = threading.Event()
        self._interrupted = spool.unfinished()  # By a crash, since no other host is running.
        self._recovered_until: datetime | None = None
        self._sampled: list[str] | None = None
        self._sampling = threading.Lock()
        self._borrowed = False  # It runs for a sample alone, and ends with it.
        self._discarding = False  # The end of a sample that was broken off.
        self._in_use: Mapping[str, Feed] = {}  # By the recorder.
        self._dark_since: datetime | None = None
        self.camera_off = vault.state.camera_off.get()
        self.monitor = Monitor()
        self.recorder: Recorder | None = None

    @property
    def wanted(self) -> bool:
        return self._feeds is not None

    @property
    def paused_until(self) -> datetime | None:
        return self._pause.until if self._pause else None

    @property
    def paused(self) -> bool:
        """By the owner."""
        until = self.paused_until
        return bool(self._pause) and (until is None or self._clock() < until)

    @property
    def holds(self) -> tuple[Hold, ...]:
        held = self._held_since
        return tuple(h for h in Hold if (self.paused if h is Hold.OWNER else h in held))

    def start(self, feeds: Mapping[str, Feed], borrowed: bool = False) -> None:
        accounted_until = self._gaps.accounted_until()
        with self._lock:
            if not self.wanted:
                self._begin(accounted_until)
            elif borrowed or not self._borrowed:
                return
            self._feeds, self._borrowed = feeds, borrowed
        self.settle()

    def stop(self) -> None:
        self._finish(self._release())

    def flush(self) -> None:
        """Return once all that was captured so far is in whole clips. Recording goes on."""
        with self._lock:
            if self.recorder:
                self.recorder.flush()
            self.recover()

    def recover(self) -> None:
        """Finish the clips that a crash has left in pieces."""
        with self._lock:
            if self._interrupted:
                self._recovered_until = recover(self._spool, self._interrupted, self._find_speech)
                self._interrupted = []
                self._on_clip()

    def sample(
        self,
        feeds: Mapping[str, Feed],
        seconds: float,
        progress: Callable[[str], None],
        cancel: threading.Event,
    ) -> list[str]:
        """Record a few seconds as clips of their own, and return their ids. Asking is consent."""
        sampled = list[str]()
        with self._sampling:
            try:
                self.start(feeds, borrowed=True)
                self._await_devices(cancel)
                if not self._borrowed:
                    self.flush()
                self._sampled = sampled
                progress(f"Face the camera and talk, for {seconds:g} seconds")
                stopped = self._stopped
                end = time.monotonic() + seconds
                while not (stopped.is_set() or cancel.is_set()) and time.monotonic() < end:
                    stopped.wait(min(GLANCE_S, end - time.monotonic()))
            finally:
                self._end_sample(cancel)
        if cancel.is_set():
            raise Cancelled("Stopped before the end.")
        return sampled

    def pause(self, duration: timedelta | None) -> None:
        self._set_pause(Pause(self._clock() + duration if duration else None))

    def resume(self) -> None:
        self._set_pause(None)

    def switch_camera(self, on: bool) -> None:
        self.camera_off = not on
        self._switch()
        self._vault.state.camera_off.set(self.camera_off)
        self.settle()

    def change_feeds(self, feeds: Mapping[str, Feed]) -> None:
        with self._lock:
            self._feeds = self._feeds and feeds
        self.settle()

    def settle(self) -> None:
        """Open or release the devices as the present state asks, and bring the gaps up to date."""
        self._switch()
        if self.wanted:
            self._gaps.save(self._clock())

    def _begin(self, accounted_until: datetime | None) -> None:
        try:
            self.recover()
        except OSError as error:  # A full disk, most likely. The pieces wait.
            log_failure("recovering a clip", error)
        if ends := [end for end in (accounted_until, self._recovered_until) if end]:
            self._note_absence(max(ends))
        self._stopped = threading.Event()
        # A thread each, so that the holds are kept to while a saving waits for the vault.
        self._tickers = [
            threading.Thread(target=self._tick, args=(self._stopped, step), daemon=True)
            for step in (self._switch, lambda: self._gaps.save_if_due(self._clock()))
        ]
        for ticker in self._tickers:
            ticker.start()

    def _release(self) -> list[threading.Thread]:
        with self._lock:
            tickers = self._tickers
            self._tickers = []
            self._feeds = None
            self._borrowed = False
            self._stopped.set()
            self._switch()
        return tickers

    def _finish(self, tickers: list[threading.Thread]) -> None:
        for ticker in tickers:
            ticker.join()
        if tickers:
            self._gaps.save(self._clock())

    def _await_devices(self, cancel: threading.Event) -> None:
        while (recorder := self.recorder) and recorder.starting():
            if cancel.wait(GLANCE_S):
                return
        if not recorder:
            raise LifelogError("Lifelog is paused. Resume first, or give a file.")
        recorder.require_a_device()

    def _end_sample(self, cancel: threading.Event) -> None:
        """Recording goes on if it was asked for, before the sample or during it."""
        tickers = []
        with self._lock:
            self._discarding = self._borrowed and cancel.is_set()
            try:
                if self._borrowed:
                    tickers = self._release()
                else:
                    self.flush()
            finally:
                self._sampled, self._discarding = None, False
        self._finish(tickers)

    def _set_pause(self, pause: Pause | None) -> None:
        self._pause = pause
        self._switch()  # First, so that a pause takes hold even when the disk is full.
        self._vault.state.pause.set(self._pause)
        self.settle()

    def _switch(self) -> None:
        with self._lock:
            now = self._clock()
            before = self._held_since
            holds = self._circumstances.holds(now, set(before)) if self._feeds else set()
            if self._feeds and self.paused:
                holds.add(Hold.OWNER)
            feeds = {
                name: feed
                for name, feed in (self._feeds or {}).items()
                if not (name == CAMERA and self.camera_off)
            }
            if self._feeds and not feeds:
                holds.add(Hold.CAMERA)
            self._held_since = {hold: before.get(hold, now) for hold in holds}
            for hold, since in before.items():
                self._gaps.note(Gap(since, now, GAP_REASONS[hold]))
            if self._dark_since:
                self._gaps.note(Gap(self._dark_since, now, GapReason.CAMERA_OFF, CAMERA))
            dark = not holds and len(feeds) < len(self._feeds or ())
            self._dark_since = (self._dark_since or now) if dark else None
            if self.recorder and (holds or feeds != self._in_use):
                self.recorder.stop()
                self.recorder = None
            if feeds and not holds and not self.recorder:
                note = self._gaps.note
                spool_writer = SpoolWriter(
                    self._spool, LIVE, self._find_speech, self._spooled, note
                )
                self._in_use = feeds
                self.recorder = Recorder(
                    self.monitor.tapped(feeds), spool_writer, note, self._clock
                )

    def _tick(self, stopped: threading.Event, step: Callable[[], None]) -> None:
        # By the wall's clock and not by a timer, which would stand still while the machine sleeps.
        while not stopped.wait(TICK_S):
            try:
                step()
            except Exception as error:
                log_failure("keeping to the holds", error)

    def _note_absence(self, since: datetime) -> None:
        """Store the time since the last run as gaps. Its first part may have been a pause."""
        now = self._clock()
        resumed = max(since, min(now, self.paused_until or now)) if self._pause else since
        self._gaps.note(Gap(since, resumed, GapReason.PAUSED))
        self._gaps.note(Gap(resumed, now, GapReason.NOT_RUNNING))

    def _spooled(self, clip: str) -> None:
        if self._discarding:
            self._spool.remove(clip)
            return
        if self._sampled is not None:
            self._sampled.append(clip)
        self._on_clip()
