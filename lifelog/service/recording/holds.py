"""The reasons not to record. Each begins and ends independently."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path

from lifelog.capture.spool import Spool
from lifelog.domain.problems import Problem
from lifelog.domain.record import GapReason
from lifelog.service.recording.machine import Machine
from lifelog.settings.current import CurrentSettings

MAX_SPOOL_BYTES = 2_000_000_000  # About ten hours of unbroken talk.
# A hold ends only well clear of its limit, so that recording does not flicker around it.
CLEARANCE = 1.25


class Hold(StrEnum):
    OWNER = "owner"
    QUIET_HOURS = "quiet_hours"
    LOCK = "lock"
    DISK = "disk"
    BACKLOG = "backlog"
    CAMERA = "camera"  # It is switched off, and no other device is chosen.


GAP_REASONS = {
    Hold.OWNER: GapReason.PAUSED,
    Hold.QUIET_HOURS: GapReason.QUIET_HOURS,
    Hold.LOCK: GapReason.SCREEN_LOCKED,
    Hold.DISK: GapReason.DISK_FULL,
    Hold.BACKLOG: GapReason.BACKLOG,
    Hold.CAMERA: GapReason.CAMERA_OFF,
}
PROBLEMS = {
    Hold.DISK: Problem("The disk is nearly full. Make room, and Lifelog goes on by itself."),
    Hold.BACKLOG: Problem("Too many clips are waiting. Recording goes on once they are memorized."),
}


class Circumstances:
    """Finds the automatic holds: all but the owner's pause and the camera switch."""

    def __init__(
        self, settings: CurrentSettings, machine: Machine, folder: Path, spool: Spool
    ) -> None:
        self._settings = settings
        self._machine = machine
        self._folder = folder
        self._spool = spool

    def holds(self, now: datetime, before: set[Hold]) -> set[Hold]:
        def margin(hold: Hold) -> float:
            return CLEARANCE if hold in before else 1

        settings = self._settings.value
        applies = {
            Hold.QUIET_HOURS: any(now in hours for hours in settings.quiet_hours),
            Hold.LOCK: settings.pause_when_locked and self._locked(Hold.LOCK in before),
            Hold.DISK: self.disk_is_low(margin(Hold.DISK)),
            Hold.BACKLOG: self._spool.size() * margin(Hold.BACKLOG) > MAX_SPOOL_BYTES,
        }
        return {hold for hold in applies if applies[hold]}

    def disk_is_low(self, margin: float = 1) -> bool:
        least = self._settings.value.min_free_gb * 1e9 * margin
        return self._machine.free_bytes(self._folder) < least

    def _locked(self, before: bool) -> bool:
        try:
            return self._machine.locked()
        except TimeoutError:  # As it may on waking, which must not pass for unlocking.
            return before
