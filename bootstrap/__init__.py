"""Sets a fresh clone up.

It runs before anything is installed, and perhaps on a Python too old for Lifelog. So it uses only
the standard library of Python 3.9.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from bootstrap import llama, systems
from bootstrap.steps import ROOT, Environment, run, say
from bootstrap.systems import (
    QT_LIBRARIES,
    SOUND_LIBRARIES,
    X11_LIBRARIES,
    install_line,
    missing_libraries,
)

__all__ = [
    "BIN",
    "QT_LIBRARIES",
    "ROOT",
    "SOUND_LIBRARIES",
    "VENV",
    "X11_LIBRARIES",
    "hand_over",
    "install_line",
    "missing_libraries",
    "say",
    "set_up",
]

VENV = ROOT / ".venv"
BIN = Environment(VENV).bin
UV = "uv==0.13.15"
CPU_LOCK, CUDA_LOCK = ROOT / "requirements.lock", ROOT / "packaging/requirements-cuda.lock"


def set_up() -> None:
    """Bring .venv in line with the lock file and the GPU, unless it is already."""
    if refusal := systems.refusal(*systems.this_system()):
        sys.exit(refusal)
    environment = Environment(VENV)
    card = llama.find_card()
    builds = llama.builds_for(card, llama.nvcc_targets() if card else set(), sys.platform)
    lock = CUDA_LOCK if card else CPU_LOCK
    wanted = lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + " ".join(builds).encode()
    digest = hashlib.sha256(wanted).hexdigest()
    stamp = environment.read_stamp()
    # A driver that has been updated does not answer until the machine restarts.
    silent = not card and shutil.which("nvidia-smi") and llama.uses_cuda(stamp.build)
    if stamp.digest and (silent or stamp.digest == digest):
        return
    if card and card.driver < llama.CUDA_13_DRIVER:
        say(f"With an NVIDIA driver before {llama.CUDA_13_DRIVER}, some models stay on the CPU.")
    if os.environ.get("LIFELOG_COMPILE"):
        builds = [build for build in builds if build in llama.FROM_SOURCE]
    make_environment(environment)
    run("Installing uv", environment.python, "-m", "pip", "install", "--quiet", UV)
    build = llama.install_packages(environment, lock, builds)
    run("Installing Lifelog", *environment.pip("install"), "--no-deps", "-e", ".")
    environment.write_stamp(digest, build)


def make_environment(environment: Environment) -> None:
    """Make it with this Python if that has all the wheels, and else with one that uv gets."""
    if environment.works():
        return
    if subprocess.run([sys.executable, "-c", "import ensurepip"], capture_output=True).returncode:
        sys.exit(f"This Python cannot make environments. {install_line(['python3-venv'])}")
    make: tuple[str | Path, ...] = ("-m", "venv", "--clear", environment.folder)
    if systems.is_supported_python():
        run("Making .venv", sys.executable, *make)
        return
    first = systems.PYTHONS[0]
    last = systems.PYTHONS[-1]
    say(f"Lifelog needs Python {first} to {last}, and this is {sys.version.split()[0]}.")
    with tempfile.TemporaryDirectory() as folder:
        tools = Environment(Path(folder))
        run("Making an environment for uv", sys.executable, "-m", "venv", folder)
        run("Installing uv", tools.python, "-m", "pip", "install", "--quiet", UV)
        request = f"cpython>={first},<={last}.99"
        other = (tools.bin / "uv", "run", "--no-project", "--python", request, "python")
        run("Finding or fetching such a Python", *other, *make, folder=tools.folder)


def hand_over(program: str, *arguments: str) -> None:
    """Become a program of the environment, so that signals reach it."""
    command = [str(BIN / program), *arguments]
    if os.name == "nt":
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the program's to handle.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
