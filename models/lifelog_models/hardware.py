"""The GPU: which pack suits it, and how busy it is."""

import os
import platform
import subprocess

# Cards sold as 8 and 12 GB report a little less.
STANDARD_VRAM_MIB = 7_500
LARGE_VRAM_MIB = 11_500


def video_memory_mib() -> int:
    if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
        # The GPU shares the machine's memory; half is left to everything else.
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**21
    return max(_ask_each_gpu("memory.total"), default=0)


def gpu_load_percent() -> int:
    """Of the first NVIDIA card, on which the models run. Without one it is 0."""
    return next(iter(_ask_each_gpu("utilization.gpu")), 0)


def _ask_each_gpu(field: str) -> list[int]:
    query = ["nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader,nounits"]
    try:
        values = subprocess.run(query, capture_output=True, text=True, timeout=10).stdout.split()
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [int(value) for value in values if value.isdigit()]


def pack_for(video_memory_mib: int) -> str:
    if video_memory_mib >= LARGE_VRAM_MIB:
        return "large"
    return "standard" if video_memory_mib >= STANDARD_VRAM_MIB else "tiny"
