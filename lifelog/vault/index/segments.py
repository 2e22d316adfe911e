"""Saved parts of the search indexes, each in a sealed file under a key of its own.

A segment covers a range of ids. The vault lists it with its key, and the transaction that changes
a record in that range takes it off the list. So a segment that is listed is up to date, and the
key of one that held something forgotten goes with the rewrite.

A file is the length of its head in 8 bytes, the head, and then pages that can be read singly.
"""

import io
import re
import secrets
import shutil
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from numpy.typing import NDArray

from lifelog.crypto.sealing import NONCE_BYTES, TAG_BYTES, new_key, write_private
from lifelog.vault.storage.database import Database
from lifelog.vault.storage.state import State

Arrays = dict[str, NDArray[Any]]
Pages = NDArray[np.int8]  # A row for each page.
FILE_NAME = re.compile(r"[0-9a-f]{32}\.segment(\.part)?")
LENGTH_BYTES = 8
HEAD = -1  # Its number among the pages.
SPARE_BYTES = 2 * 10**9  # With less room on the disk, that is left to the memory itself.
DAMAGED = "A saved search index was damaged, and has been thrown away."


class Unusable(Exception):
    """A segment's file is missing or damaged. It is off the list by now."""


@dataclass(frozen=True)
class Segment:
    index: str
    maker: str  # The model, or the version of the code.
    first: str
    last: str
    file: str
    key: str = field(repr=False)


class Segments:
    def __init__(self, db: Database, folder: Path) -> None:
        self._db, self._folder = db, folder
        self._listed: list[Segment] | None = None
        self._rollbacks = 0

    def listed(self) -> list[Segment]:
        with self._db.lock:
            if self._listed is None or self._rollbacks != self._db.rollbacks:
                stored = State(self._db).segments.get()
                self._listed = [Segment(**fields) for fields in stored]
                self._rollbacks = self._db.rollbacks
            return self._listed

    def reserve(self, index: str, maker: str, first: str, last: str) -> Segment | None:
        """List a segment before its records are read, so that a change meanwhile cancels it."""
        if self._db.read_only or shutil.disk_usage(self._folder.parent).free < SPARE_BYTES:
            return None
        file = f"{secrets.token_hex(16)}.segment"
        segment = Segment(index, maker, first, last, file, new_key().hex())
        with self._db.transaction():
            self.sweep()
            self._store([*self.listed(), segment])
        return segment

    def write(self, segment: Segment, arrays: Arrays, pages: Pages | None) -> bool:
        """Return False if the segment was cancelled, or cannot be written."""
        pages = np.zeros((0, 0), np.int8) if pages is None else pages
        plain: dict[str, Any] = arrays | {"page_shape": np.array(pages.shape)}
        np.savez(buffer := io.BytesIO(), **plain)
        encrypt = AESGCM(bytes.fromhex(segment.key)).encrypt
        head = encrypt(_nonce(HEAD), buffer.getvalue(), None)
        sealed = (encrypt(_nonce(n), page.tobytes(), None) for n, page in enumerate(pages))
        content = b"".join([len(head).to_bytes(LENGTH_BYTES), head, *sealed])
        with self._db.lock:
            with suppress(OSError):
                if segment in self.listed():
                    write_private(self._folder / segment.file, content)
                    return True
            self.discard([segment])
            return False

    def read(self, segment: Segment) -> Arrays:
        with self._opened(segment) as (file, cipher, head_bytes):
            head = cipher.decrypt(_nonce(HEAD), file.read(head_bytes), None)
        return dict(np.load(io.BytesIO(head)))

    def read_pages(self, segment: Segment, numbers: Sequence[int], width: int) -> Pages:
        size = width + TAG_BYTES
        pages = []
        with self._opened(segment) as (file, cipher, head_bytes):
            for number in numbers:
                file.seek(LENGTH_BYTES + head_bytes + number * size)
                pages.append(cipher.decrypt(_nonce(number), file.read(size), None))
        return np.frombuffer(b"".join(pages), np.int8).reshape(len(numbers), width)

    @contextmanager
    def _opened(self, segment: Segment) -> Iterator[tuple[IO[bytes], AESGCM, int]]:
        try:
            with (self._folder / segment.file).open("rb", buffering=0) as file:
                head_bytes = int.from_bytes(file.read(LENGTH_BYTES))
                if head_bytes > file.seek(0, io.SEEK_END):
                    raise InvalidTag
                file.seek(LENGTH_BYTES)
                yield file, AESGCM(bytes.fromhex(segment.key)), head_bytes
        except (OSError, InvalidTag) as error:
            if isinstance(error, InvalidTag):
                self._db.incidents.add(DAMAGED)
            self.discard([segment])
            raise Unusable from None

    def verify(self, segment: Segment) -> None:
        """Authenticate the whole file, and discard the segment if that fails."""
        with suppress(Unusable):
            count, width = self.read(segment)["page_shape"].tolist()
            self.read_pages(segment, range(count), width)

    def outdate(self, ids: Collection[str], indexes: Collection[str]) -> None:
        """Discard the segments of these indexes that cover any of the records."""
        with self._db.lock:
            suspects = [s for s in self.listed() if s.index in indexes] if ids and indexes else []
            ordered = sorted(ids) if suspects else []
            self.discard([segment for segment in suspects if _covers_any(segment, ordered)])

    def discard(self, segments: Collection[Segment]) -> None:
        if segments:
            with self._db.transaction():
                self._store([segment for segment in self.listed() if segment not in segments])
                self._db.on_commit(self.sweep)

    def clear(self) -> None:
        """Discard all segments, whatever the table `state` holds by now."""
        with self._db.transaction():
            self._store([])
            self._db.on_commit(self.sweep)

    def sweep(self) -> None:
        """Delete the files that have no key."""
        with self._db.lock:
            kept = {segment.file for segment in self.listed()}
            for path in () if self._db.read_only else self._folder.glob("*"):
                if FILE_NAME.fullmatch(path.name) and path.name not in kept:
                    with suppress(OSError):  # One that has to stay is unreadable without its key.
                        path.unlink()

    def bytes_used(self) -> int:
        with self._db.lock:
            return sum(path.stat().st_size for path in self._folder.glob("*.segment"))

    def _store(self, segments: list[Segment]) -> None:
        if not self._db.read_only:
            State(self._db).segments.set(list(map(asdict, segments)))
        self._listed = segments
        self._rollbacks = self._db.rollbacks


def _nonce(page: int) -> bytes:
    """Return a page's nonce. Counting is safe, since a key seals one file once."""
    return (page - HEAD).to_bytes(NONCE_BYTES)


def _covers_any(segment: Segment, ordered: list[str]) -> bool:
    place = bisect_left(ordered, segment.first)
    return place < len(ordered) and ordered[place] <= segment.last
