"""Brings live sound and frames into the spool: in pieces as they come, and then as clips."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta

from lifelog.capture.clip import Clip, Frame, Sound
from lifelog.capture.segment.cutter import SLACK_S, Cutter, FindSpeech
from lifelog.capture.segment.gate import Gate, spaced
from lifelog.capture.spool import Spool
from lifelog.domain.gaps import Gap
from lifelog.domain.problems import Problem
from lifelog.domain.record import GapReason
from lifelog.errors import problem_of
from lifelog.heap import give_memory_back
from lifelog.logs import log_failure
from lifelog_models.types import SAMPLE_RATE, Audio

PIECE_S = 2.5  # With the cutter's slack and a device's buffer, a crash loses about 4 s at most.
MAX_DRIFT_S = 2  # Between a device's clock and the wall's.
# Frames are nine tenths of a clip. Beyond this backlog most are shed, to leave room for speech.
CROWDED_BYTES = 250_000_000
CROWDED_LOOK_EVERY_S = 8


class SpoolWriter:
    """For one thread. A failure to save raises nothing: it becomes `problem`, and a gap."""

    def __init__(
        self,
        spool: Spool,
        source: str,
        find_speech: FindSpeech,
        on_clip: Callable[[str], None],
        on_gap: Callable[[Gap], None],
    ) -> None:
        self._spool = spool
        self._source = source
        self._find_speech = find_speech
        self._on_clip, self._on_gap = on_clip, on_gap
        self._run: tuple[Cutter, Gate] | None = None
        self._pieces = 0  # Of the open clip.
        self._unsaved_since: datetime | None = None
        self.problem: Problem | None = None

    def add(self, now: datetime, item: Audio | bytes, computer: bool = False) -> None:
        """Add a JPEG frame, or a block of sound that ends now."""
        begins = now - timedelta(seconds=0 if isinstance(item, bytes) else len(item) / SAMPLE_RATE)
        if self._run and not self._run[0].follows(begins, MAX_DRIFT_S):
            self.end_run()
        if not self._run:
            name = f"{begins.timestamp() * 1e6:.0f}"
            cutter = Cutter(name, self._source, begins, self._find_speech)
            self._run = cutter, Gate(self._find_speech, sparing=True)
        cutter, gate = self._run
        cutter.origin = cutter.origin.astimezone(now.tzinfo)  # The offset changes with the clocks.
        at = (begins - cutter.origin).total_seconds()
        with self._guarded():
            timed = Frame(at, item) if isinstance(item, bytes) else Sound(at, item, computer)
            self._keep(cutter.add(timed), cutter, gate)
            self._save_pieces(cutter)

    def close_clip(self) -> None:
        if self._run:
            with self._guarded():
                self._keep(self._run[0].flush(), *self._run)

    def end_run(self) -> None:
        """Close the clip. Later frames and sound are not compared with earlier ones."""
        self.close_clip()
        self._run = None

    def _keep(self, clips: Iterable[Clip], cutter: Cutter, gate: Gate) -> None:
        for clip in clips:
            self._pieces = 0
            try:
                if admitted := gate.admit(clip):
                    crowded = self._spool.size() > CROWDED_BYTES
                    self._spool.put(_thinned(admitted) if crowded else admitted)
                    self._on_clip(clip.id)
            except Exception:
                self._unsaved_since = self._unsaved_since or clip.start
                self._on_gap(Gap(self._unsaved_since, clip.end, GapReason.UNSAVED))
                raise
            else:
                self._unsaved_since = None
                self._save_pieces(cutter)  # The old ones reach beyond the cut.
            finally:
                self._spool.remove_pieces(clip.id)
                give_memory_back()

    def _save_pieces(self, cutter: Cutter) -> None:
        start, end = cutter.extent()
        while (since := start + self._pieces * PIECE_S) + PIECE_S <= end - SLACK_S:
            self._pieces += 1
            piece = cutter.excerpt(since, since + PIECE_S)
            # All frames would be a gigabyte an hour, written only to be deleted.
            self._spool.put_piece(replace(piece, frames=piece.frames[:1]), self._pieces)
            if not self._unsaved_since:
                self.problem = None

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            log_failure("saving a clip", error)
            self.problem = problem_of(error).introduced("Clips are not being saved.")


def _thinned(clip: Clip) -> Clip:
    looks = set(spaced(clip.frames, CROWDED_LOOK_EVERY_S))
    return replace(clip, frames=tuple(f for f in clip.frames if f.key or f in looks))
