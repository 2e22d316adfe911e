"""The memory and the GPU on which the models run."""

import os
import platform
import subprocess
from dataclasses import dataclass

import psutil

NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # Windows would flash one for each child.


@dataclass(frozen=True)
class Card:
    name: str
    total_mib: int
    free_mib: int
    driver: str | None = None  # NVIDIA's version. Apple's GPU has none.


def find_card() -> Card | None:
    if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
        # The GPU shares the machine's memory; half is left to everything else.
        half = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**21
        return Card("Apple silicon", half, half)
    match _ask_nvidia("name,memory.total,memory.free,driver_version"):
        case [name, total, free, driver] if total.isdigit() and free.isdigit():
            return Card(name, int(total), int(free), driver)
    return None


def ram_mib() -> int:
    return psutil.virtual_memory().total // 2**20


def gpu_load_percent() -> int:
    """Return the GPU's load, which is 0 without an NVIDIA card."""
    return next((int(load) for load in _ask_nvidia("utilization.gpu") if load.isdigit()), 0)


def _ask_nvidia(fields: str) -> list[str]:
    """Ask nvidia-smi about the first card that CUDA may use. It would list hidden ones too."""
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0].strip()
    if first in ("", "-1"):
        return []
    query = [
        "nvidia-smi",
        f"--id={first}",
        f"--query-gpu={fields}",
        "--format=csv,noheader,nounits",
    ]
    try:
        answer = subprocess.run(
            query, capture_output=True, text=True, timeout=10, creationflags=NO_CONSOLE
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [value.strip() for value in answer.split(",")]
