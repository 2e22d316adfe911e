"""The machine's state: screen lock, free disk, battery and GPU load."""

import shutil
import time
from pathlib import Path

import psutil

from lifelog.service.recording.screen import is_locked
from lifelog_models.hardware import gpu_load_percent

BUSY_PERCENT = 50  # A desktop and a video call stay under this; a game is near 100.
SETTLE_S = 1.5  # The load is averaged over up to a second, in which Lifelog's own may lie.


class Machine:
    def locked(self) -> bool:
        return is_locked()

    def free_bytes(self, folder: Path) -> int:
        try:
            return shutil.disk_usage(folder).free
        except OSError:  # Its drive has been unplugged.
            return 0

    def on_battery(self) -> bool:
        battery = psutil.sensors_battery()
        return battery is not None and battery.power_plugged is False

    def gpu_busy(self) -> bool:
        """True if another program keeps the GPU busy. Ask only while the language model rests."""
        if gpu_load_percent() < BUSY_PERCENT:
            return False
        time.sleep(SETTLE_S)
        return gpu_load_percent() >= BUSY_PERCENT
