"""What it costs to start the command, beside Python and typer alone.

    python -m benchmarks.startup

It gives medians of CPU time as well, which a busy machine disturbs less than the clock.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 11
PROGRAM = Path(sys.executable).with_name("lifelog")


def cpu_s():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run(command, env):
    cpu = cpu_s()
    wall = time.perf_counter()
    subprocess.run(command, env=env, capture_output=True, check=True)
    return cpu_s() - cpu, time.perf_counter() - wall


def main():
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"LIFELOG_HOME": f"{folder}/home", "LIFELOG_PASSPHRASE": "benchmark"}
        run([PROGRAM, "remember", "The bins go out on Tuesday."], env)
        cases = {
            "python -c pass": ([sys.executable, "-c", "pass"], env),
            "import typer": ([sys.executable, "-c", "import typer"], env),
            "import lifelog": ([sys.executable, "-c", "import lifelog"], env),
            "lifelog --help": ([PROGRAM, "--help"], env),
            "lifelog status, no vault": ([PROGRAM, "status"], env | {"LIFELOG_HOME": folder}),
            "lifelog status, with a passphrase": ([PROGRAM, "status"], env),
        }
        # In turns, so that a change of load meets all alike.
        rounds = [{name: run(*case) for name, case in cases.items()} for _ in range(RUNS)]
    for name in cases:
        cpu, wall = map(statistics.median, zip(*(one[name] for one in rounds), strict=True))
        print(f"{name:34} {cpu:.3f} s of CPU, {wall:.3f} s in all")


if __name__ == "__main__":
    main()
