"""Ids are 16 hex digits that grow with time.

The vault has no secondary indexes. But DuckDB skips a group of rows whose least and greatest id do
not enclose the one that it looks for, so work on recent records reads the tables' ends alone.
"""

import hashlib
import secrets
import threading
import time
from datetime import datetime
from typing import NewType

RecordId = NewType("RecordId", str)
EntityId = NewType("EntityId", str)  # Of a face, a voice or a thing. A person has their leader's.

TIME_DIGITS = 6  # Of a lasting id. They tell the time to 18 minutes.
_lock = threading.Lock()
_last = 0


def new_id() -> str:
    """Nanoseconds, and a random step so that a slip in typing one names no other."""
    global _last
    with _lock:
        _last = max(_last, time.time_ns()) + 1 + secrets.randbelow(2**20)
        return f"{_last:016x}"


def new_record_id() -> RecordId:
    return RecordId(new_id())


def id_at(when: datetime) -> str:
    return f"{int(when.timestamp() * 1e9) % 2**64:016x}"


def lasting_id(name: str, near: str = "0" * TIME_DIGITS) -> RecordId:
    """Return an id that is always the same for this name, and sorts beside the id `near`."""
    return RecordId((near[:TIME_DIGITS] + hashlib.sha256(name.encode()).hexdigest())[:16])
