"""Sets a fresh clone up. It runs before anything is installed, so it uses the standard library."""

import ctypes.util
import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
UV = "uv==0.13.15"

# Linux only: elsewhere the wheels bring all of these. Each maps to its Debian package.
QT_LIBRARIES = {
    "EGL": "libegl1",
    "GL": "libgl1",
    "dbus-1": "libdbus-1-3",
    "fontconfig": "libfontconfig1",
    "glib-2.0": "libglib2.0-0",
    "xkbcommon": "libxkbcommon0",
}
X11_LIBRARIES = {
    "X11-xcb": "libx11-xcb1",
    "xcb-cursor": "libxcb-cursor0",
    "xcb-icccm": "libxcb-icccm4",
    "xcb-keysyms": "libxcb-keysyms1",
    "xcb-randr": "libxcb-randr0",
    "xcb-shape": "libxcb-shape0",
    "xcb-sync": "libxcb-sync1",
    "xcb-xfixes": "libxcb-xfixes0",
    "xkbcommon-x11": "libxkbcommon-x11-0",
}
SOUND_LIBRARIES = {"portaudio": "libportaudio2"}


def missing_libraries(libraries: dict[str, str]) -> list[str]:
    if sys.platform != "linux":
        return []
    return [package for name, package in libraries.items() if not ctypes.util.find_library(name)]


def install_line(packages: list[str]) -> str:
    return f"On Debian or Ubuntu: sudo apt-get install {' '.join(packages)}"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(step: str, *command: str | Path) -> None:
    say(f"{step}…")
    cores = {"CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count() or 1)}
    if subprocess.run(
        command, cwd=ROOT, env=cores | dict(os.environ), stdout=sys.stderr
    ).returncode:
        sys.exit(f"{step} failed; the lines above say why.")


def has_nvidia_gpu() -> bool:
    if not shutil.which("nvidia-smi"):
        return False
    return b"GPU" in subprocess.run(["nvidia-smi", "-L"], capture_output=True).stdout


def set_up() -> None:
    """Bring .venv in line with the lock file, unless it is already."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Lifelog needs Python 3.11 or later.")
    cuda = has_nvidia_gpu()
    compile_cuda = cuda and bool(shutil.which("nvcc"))
    lock = ROOT / ("packaging/requirements-cuda.lock" if cuda else "requirements.lock")
    inputs = lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes([compile_cuda])
    stamp, wanted = VENV / "lifelog-installed", hashlib.sha256(inputs).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if subprocess.run([sys.executable, "-c", "import ensurepip"], capture_output=True).returncode:
        sys.exit(f"This Python cannot make environments. {install_line(['python3-venv'])}")
    if sys.platform == "linux" and not any(map(shutil.which, ("c++", "g++", "clang++"))):
        sys.exit(f"llama.cpp needs a C++ compiler. {install_line(['build-essential'])}")
    if cuda and not compile_cuda:
        say("Without the CUDA toolkit's nvcc, the language model is built for the CPU.")
    options = ["--config-settings-package", "llama-cpp-python:cmake.define.GGML_CUDA=on"]
    python = BIN / ("python.exe" if os.name == "nt" else "python")
    run("Making .venv", sys.executable, "-m", "venv", VENV)
    run("Installing uv", python, "-m", "pip", "install", "--quiet", UV)
    run(
        "Installing packages (the first time, llama.cpp takes 10 to 25 CPU-minutes to compile)",
        *(BIN / "uv", "pip", "sync", "--python", python, "--compile-bytecode", lock),
        *(options if compile_cuda else ()),
    )
    run(
        "Installing Lifelog",
        BIN / "uv",
        "pip",
        "install",
        "--python",
        python,
        "--no-deps",
        "-e",
        ".",
    )
    stamp.write_text(wanted)


def hand_over(program: str, *arguments: str) -> None:
    """Become a program of the environment, so that signals reach it."""
    command = [str(BIN / program), *arguments]
    if os.name == "nt":
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the program's to handle.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
