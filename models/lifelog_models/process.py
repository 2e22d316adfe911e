"""The host's handle on one worker process."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lifelog_models.errors import BadInput, Interrupted, ModelError, Unavailable, WorkerDied
from lifelog_models.hardware import NO_CONSOLE
from lifelog_models.types import Role, Running
from lifelog_models.worker import Call, Reply, send

COMMAND = (sys.executable, "-P", "-c", "from lifelog_models.worker import main; main()")
OFFLINE = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "1"}
# Threads that spin while they wait crawl as soon as anything else wants a core.
NO_SPINNING = {"OMP_WAIT_POLICY": "passive"}
# CUDA would put the fastest card first, which need not be the one that nvidia-smi measured.
CARD_ORDER = {"CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
IDLE_S = 120
STALL_S = 900  # Far beyond a large model reading a full context on a slow processor.


def child_environment() -> dict[str, str]:
    """Return the environment for a child process, without the passphrase."""
    return {name: value for name, value in os.environ.items() if not name.startswith("LIFELOG_")}


class Worker:
    """Started by the first call, and ended when idle or stalled."""

    def __init__(self, idle_s: float = IDLE_S, stall_s: float = STALL_S) -> None:
        self._idle_s, self._stall_s = idle_s, stall_s
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._last_sign = 0.0
        self._closed = False
        self._parts: dict[Role, object] = {}  # The files that each role was last asked to load.
        self.loaded: set[Role] = set()
        # As of each role's last load, which a crash outlives.
        self.running: dict[Role, Running] = {}

    @property
    def pid(self) -> int | None:
        process = self._process
        return process.pid if process else None

    def call(self, call: Call, on_piece: Callable[[Any], bool] = lambda _: True) -> Any:
        """Make one call. `on_piece` gets each piece that it yields, and says whether to go on."""
        with self._lock:
            if self._closed:
                raise Interrupted("Lifelog is closing.")
            try:
                reply, value = self._exchange(call, on_piece)
            except (EOFError, OSError, pickle.UnpicklingError):
                self._end()
                if self._closed:
                    raise Interrupted("Lifelog is closing.") from None
                raise WorkerDied(f"The {call.role} model crashed.") from None
            except BaseException:
                self._end()  # Its reply would otherwise be taken for the next call's.
                raise
            if reply is Reply.DONE:
                return value
            if call.role not in self.loaded:
                raise Unavailable(f"The {call.role} model does not load ({value}).")
            kind = BadInput if value == BadInput.__name__ else ModelError
            raise kind(f"The {call.role} model failed ({value}).")

    def restart(self) -> None:
        """Unload everything."""
        with self._lock:
            self._end()

    def close(self) -> None:
        self._closed = True
        if process := self._process:
            process.kill()
        self.restart()

    def _exchange(self, call: Call, on_piece: Callable[[Any], bool]) -> tuple[Reply, Any]:
        self._last_sign = time.monotonic()
        other_model = call.role in self.loaded and self._parts[call.role] != call.setup.parts
        if other_model or (self._process and self._process.poll() is not None):
            self._end()
        self._parts[call.role] = call.setup.parts
        process = self._process or self._start()
        assert process.stdin and process.stdout
        if call.role not in self.loaded:
            self.running.pop(call.role, None)
        send(process.stdin, call)
        while True:
            reply, value = pickle.load(process.stdout)
            self._last_sign = time.monotonic()
            if reply is Reply.LOADED:
                self.loaded.add(call.role)
                self.running[call.role] = value
            elif reply is Reply.PIECE:
                send(process.stdin, on_piece(value))
            else:
                return reply, value

    def _start(self) -> subprocess.Popen[bytes]:
        # Its standard error may quote a prompt, and so goes to no file.
        pipe = subprocess.PIPE
        self._process = process = subprocess.Popen(
            COMMAND,
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL,
            creationflags=NO_CONSOLE,
            env=NO_SPINNING | CARD_ORDER | child_environment() | OFFLINE,
        )
        threading.Thread(target=self._watch, args=(process,), daemon=True).start()
        return process

    def _watch(self, process: subprocess.Popen[bytes]) -> None:
        while process.poll() is None:
            time.sleep(min(self._idle_s, self._stall_s, 10) / 2)
            if self._lock.acquire(blocking=False):
                if self._process is process and self._quiet_s() > self._idle_s:
                    self._end()
                self._lock.release()
            elif self._quiet_s() > self._stall_s:
                process.kill()

    def _quiet_s(self) -> float:
        return time.monotonic() - self._last_sign

    def _end(self) -> None:
        process = self._process
        self._process = None
        self.loaded.clear()
        if process:
            with suppress(OSError), process:
                process.kill()
