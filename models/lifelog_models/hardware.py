"""Which pack suits this machine."""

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
    query = ["nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    try:
        sizes = subprocess.run(query, capture_output=True, text=True, timeout=10).stdout.split()
    except (OSError, subprocess.TimeoutExpired):
        return 0
    return max((int(size) for size in sizes if size.isdigit()), default=0)


def pack_for(video_memory_mib: int) -> str:
    if video_memory_mib >= LARGE_VRAM_MIB:
        return "large"
    return "standard" if video_memory_mib >= STANDARD_VRAM_MIB else "tiny"
