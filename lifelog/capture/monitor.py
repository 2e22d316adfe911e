"""Lets a preview or a spoken question use a device, whether or not the recorder has it."""

import queue
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Generator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lifelog.capture.recorder import Feed
from lifelog_models.types import Audio

POLL_S = 0.2
SILENT_S = 1  # A device that gives nothing for this long is not being recorded.
QUEUED_ITEMS = 40
Items = Generator[Audio | bytes | None, None, None]


@dataclass(frozen=True, eq=False)
class _Follower:
    device: str
    private: bool
    inbox: queue.Queue[Audio | bytes] = field(default_factory=lambda: queue.Queue(QUEUED_ITEMS))


class Monitor:
    """The recorder goes first: a device that it wants is closed here, and then heard through it."""

    def __init__(self) -> None:
        self._followers: list[_Follower] = []
        self._listeners: list[queue.SimpleQueue[tuple[str, Audio]]] = []
        self._recorded: Counter[str] = Counter()
        self._borrowed: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def tapped(self, feeds: Mapping[str, Feed]) -> dict[str, Feed]:
        return {device: partial(self._tapped, device, feed) for device, feed in feeds.items()}

    def follow(self, device: str, feed: Feed, private: bool = False) -> Items:
        """Yield a device's items. While a `private` follower listens, the recorder gets silence."""
        follower = _Follower(device, private)
        borrowed = self._borrowed[device]
        self._followers.append(follower)
        try:
            while True:
                if not self._recorded[device] and borrowed.acquire(blocking=False):
                    try:
                        yield from self._borrow(follower, feed)
                    finally:
                        borrowed.release()
                try:
                    yield follower.inbox.get(timeout=POLL_S)
                except queue.Empty:
                    yield None
        finally:
            self._followers.remove(follower)

    def recorded_sound(self) -> Generator[dict[str, Audio], None, None]:
        """Yield by device the sound that the recorder has got since last time. It opens none."""
        self._listeners.append(inbox := queue.SimpleQueue[tuple[str, Audio]]())
        try:
            while True:
                blocks = defaultdict[str, list[Audio]](list)
                with suppress(queue.Empty):
                    while not blocks or not inbox.empty():
                        device, audio = inbox.get(timeout=SILENT_S)
                        blocks[device].append(audio)
                yield {device: np.concatenate(some) for device, some in blocks.items()}
                time.sleep(POLL_S)
        finally:
            self._listeners.remove(inbox)

    def _borrow(self, follower: _Follower, feed: Feed) -> Items:
        with closing(feed()) as items:
            while not self._recorded[follower.device]:
                item = next(items)
                self._share(follower.device, item, but=follower)
                yield item

    def _tapped(self, device: str, feed: Feed) -> Items:
        self._recorded[device] += 1
        try:
            while not self._borrowed[device].acquire(timeout=POLL_S):
                yield None
            self._borrowed[device].release()
            with closing(feed()) as items:
                for item in items:
                    private = self._share(device, item)
                    if isinstance(item, np.ndarray):
                        item = np.zeros_like(item) if private else item
                        for inbox in self._listeners[:]:
                            inbox.put((device, item))
                    yield item
        finally:
            self._recorded[device] -= 1

    def _share(self, device: str, item: Audio | bytes | None, but: _Follower | None = None) -> bool:
        """True if it is for a follower alone."""
        followers = [f for f in self._followers[:] if f.device == device and f is not but]
        if item is not None:
            for follower in followers:
                with suppress(queue.Full):
                    follower.inbox.put_nowait(item)
        return any(follower.private for follower in followers)
