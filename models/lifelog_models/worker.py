"""The worker process: it loads adapters on demand and answers calls until its input closes.

Each request and reply is one pickle on a pipe between parent and child. A call that yields sends
its pieces one at a time, and goes on only while the parent asks for more.
"""

import importlib
import os
import pickle
import signal
import sys
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto
from typing import IO, Any

from lifelog_models.core_dumps import forbid_core_dumps
from lifelog_models.cuda import preload
from lifelog_models.types import LLAMA_ROLES, Role, Setup

NICENESS, LANGUAGE_NICENESS = 5, 10


@dataclass(frozen=True)
class Call:
    role: Role
    setup: Setup
    method: str
    arguments: tuple[Any, ...]


class Reply(Enum):
    LOADED = auto()  # With where the adapter runs.
    PIECE = auto()
    DONE = auto()
    FAILED = auto()  # With the exception's type alone, since its message may quote the input.


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    adapters: dict[Role, Any] = {}
    while True:
        call: Call = pickle.load(requests)
        try:
            if not adapters:
                _give_way(call.role)
            if call.role not in adapters:
                preload(call.role)
                module = importlib.import_module(f"lifelog_models.adapters.{call.role}")
                adapters[call.role] = getattr(module, call.role.title())(call.setup)
                send(replies, (Reply.LOADED, adapters[call.role].running))
            result = getattr(adapters[call.role], call.method)(*call.arguments)
            if isinstance(result, Generator):
                result = _stream(result, requests, replies)
            send(replies, (Reply.DONE, result))
        except Exception as error:
            send(replies, (Reply.FAILED, type(error).__name__))


def _stream(pieces: Generator[Any, None, Any], requests: IO[bytes], replies: IO[bytes]) -> Any:
    """Send pieces while the parent wants more. Return the generator's result, if any."""
    with closing(pieces):
        try:
            while True:
                send(replies, (Reply.PIECE, next(pieces)))
                if not pickle.load(requests):
                    return None
        except StopIteration as end:
            return end.value


def _give_way(role: Role) -> None:
    """Lower the priority below other programs', and a language model's below speech's."""
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        wanted = LANGUAGE_NICENESS if role in LLAMA_ROLES else NICENESS
        os.nice(max(0, wanted - os.nice(0)))


def main() -> None:
    # Native libraries print to descriptor 1, so the replies move off it.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # A terminal or a logout signals the whole group, but the host still has clips to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    forbid_core_dumps()
    try:
        serve(sys.stdin.buffer, replies)
    finally:
        os._exit(0)  # The parent is gone, and llama.cpp's destructors can crash.
