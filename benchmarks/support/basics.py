"""What the benchmarks and the tests both start from."""

import time
from pathlib import Path

PASSPHRASE = "correct horse"
PORTRAITS = Path(__file__).with_name("portraits")


def eventually(condition, limit_s=60):
    """The condition's first true value. The limit only ends a test that has failed."""
    deadline = time.monotonic() + limit_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
