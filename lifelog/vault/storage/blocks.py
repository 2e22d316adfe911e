"""Checks and mends DuckDB's encrypted file and its log from outside, as DuckDB has no way to.

In storage version 1.5 the file is a plain header, two sealed headers that take turns, and sealed
blocks. The log is a plain header and sealed entries. Only what authenticates is ever written back.
"""

import base64
import hashlib
import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain, islice
from operator import xor
from pathlib import Path

from lifelog.crypto.mending import flipped_bits, is_whole, mend
from lifelog.crypto.sealing import NONCE_BYTES, TAG_BYTES, unseal

HEADER_BYTES = 4096
USED_BYTES = 256  # Of the plain header. Zeros follow.
SALT = slice(124, 140)
BODY = 32  # Where a block's ciphertext begins, after its nonce and its tag.
TAG = slice(NONCE_BYTES, NONCE_BYTES + TAG_BYTES)
STATE = struct.Struct("<8xQ24xQ")  # In a sealed header: the checkpoint's number, a block's size.
SIZE = struct.Struct("<Q")  # Before each entry of the log.
ENTRY_EXTRA = NONCE_BYTES + 8 + TAG_BYTES  # The 8 are a checksum.
LOG_HEADER_BYTES = 64  # At most.
MOST_MENDED = 200  # Blocks. A try takes some 50 ms, and more than these are no stray bits.


def log_of(database: Path) -> Path:
    return database.with_name(database.name + ".wal")


@dataclass(frozen=True)
class Block:
    start: int
    size: int


@dataclass
class Mending:
    mended: int = 0
    left: int = 0  # Places that are damaged beyond mending.
    log_cut: bool = False  # The log's last writes were among them.
    log_unknown: bool = False  # The log does not begin as one of this database.


class DatabaseFile:
    """Use it only while DuckDB writes no checkpoint."""

    def __init__(self, path: Path, key: bytes) -> None:
        self._path, self._given = path, base64.b64decode(key.hex())  # As DuckDB reads a key.
        self._first = self._read(Block(0, HEADER_BYTES))
        self._headers = [Block(n * HEADER_BYTES, HEADER_BYTES) for n in (1, 2)]

    def damaged(self, unused: int | None = None) -> Iterator[Block]:
        """Yield the headers and blocks that are not as they were written.

        A block of zeros may be one of the `unused`, which DuckDB need never have written.
        """
        if not _sums_up(self._first):
            yield Block(0, HEADER_BYTES)
        blank = []
        for block in chain(self._headers, self._blocks()):
            if not self.is_whole(block):
                if block in self._headers or self._read(block).strip(b"\0"):
                    yield block
                else:
                    blank.append(block)
        if unused is not None:
            yield from blank[unused:]

    def is_whole(self, block: Block) -> bool:
        data = self._read(block)
        return is_whole(self._key, _sealed(data), "") if block.start else _sums_up(data)

    def mend(self, blocks: bool) -> Mending:
        """Correct flipped bits in the headers and the log, and with `blocks` in the whole file."""
        done = Mending()
        self._mend_first_header(done)
        for header in self._headers:
            self._mend_block(header, done)
        if done.left < len(self._headers) and blocks:
            damaged = (block for block in self.damaged() if block.start >= 3 * HEADER_BYTES)
            for block in islice(damaged, MOST_MENDED):
                self._mend_block(block, done)
        if all(map(self.is_whole, self._headers)):
            self._mend_log(done)
        return done

    def fall_back_on_other_header(self) -> bool:
        """Put the whole header in the damaged one's place. It may be a checkpoint behind."""
        whole = [header for header in self._headers if self.is_whole(header)]
        if len(whole) == 1:
            for header in self._headers:
                _overwrite(self._path, header.start, self._read(whole[0]))
        return len(whole) == 1

    @property
    def _key(self) -> bytes:
        return hashlib.sha256(self._first[SALT] + self._given).digest()

    def _state(self) -> tuple[int, int]:
        """Return the latest checkpoint's number and the size of a block, or zeros."""
        whole = (_sealed(self._read(one)) for one in self._headers if self.is_whole(one))
        states = (STATE.unpack_from(unseal(self._key, sealed, "")) for sealed in whole)
        checkpoint, size = max(states, default=(0, 0))
        return checkpoint, size

    def _blocks(self) -> list[Block]:
        if not (size := self._state()[1]):
            return []
        starts = range(3 * HEADER_BYTES, self._path.stat().st_size, size)
        return [Block(start, size) for start in starts]

    def _read(self, block: Block) -> bytes:
        with self._path.open("rb") as file:
            file.seek(block.start)
            try:
                return file.read(block.size).ljust(block.size, b"\0")
            except OSError:  # A bad sector.
                return b"\xff" * block.size

    def _mend_first_header(self, done: Mending) -> None:
        if _sums_up(self._first):
            return
        used = self._first[:USED_BYTES]
        # The checksum is blind to order, so several flips can fit. Most of the header is zeros.
        fitting = filter(_sums_up, [used, *reversed(list(flipped_bits(used)))])
        for candidate in sorted(fitting, key=lambda one: int.from_bytes(one).bit_count()):
            self._first = candidate.ljust(HEADER_BYTES, b"\0")
            if any(mend(self._key, _sealed(self._read(one)), "") for one in self._headers):
                _overwrite(self._path, 0, self._first)
                done.mended += 1
                return
        self._first = self._read(Block(0, HEADER_BYTES))
        done.left += 1

    def _mend_block(self, block: Block, done: Mending) -> None:
        data = self._read(block)
        if not (whole := mend(self._key, _sealed(data), "")):
            done.left += 1
        elif whole != _sealed(data):
            nonce = whole[:NONCE_BYTES]
            body = whole[NONCE_BYTES:-TAG_BYTES]
            tag = whole[-TAG_BYTES:]
            _overwrite(self._path, block.start, nonce + tag + data[TAG.stop : BODY] + body)
            done.mended += 1

    def _mend_log(self, done: Mending) -> None:
        log = log_of(self._path)
        data = log.read_bytes() if log.exists() else b""
        at, end = 0, len(data.rstrip(b"\0"))  # A power cut can leave zeros for the last write.
        while at < end:
            whole = self._whole_entry(data, at) if at else self._whole_log_header(data)
            if not whole and not at:
                done.log_unknown = done.log_cut = end > LOG_HEADER_BYTES
                return
            if not whole:
                size = int.from_bytes(data[at : at + SIZE.size], "little")
                torn = size < 2**32 and at + SIZE.size + size + ENTRY_EXTRA > end
                done.log_cut = not torn  # A write that never ended was never reported as done.
                break
            if not data.startswith(whole, at):
                _overwrite(log, at, whole)
                done.mended += 1
            at += len(whole)
        if at < len(data):
            os.truncate(log, at)

    def _whole_log_header(self, data: bytes) -> bytes | None:
        def header(checkpoint: int) -> bytes:
            salt = b"".join(map(_varint, self._first[SALT]))
            return b"d\0be\0\x03f\0\x10" + salt + b"g\0" + _varint(checkpoint) + b"\xff\xff"

        checkpoint = self._state()[0]
        if checkpoint and data.startswith(header(checkpoint - 1)):  # A crash ended a checkpoint.
            return header(checkpoint - 1)
        expected = header(checkpoint)
        differing = int.from_bytes(expected) ^ int.from_bytes(data[: len(expected)])
        return expected if differing.bit_count() <= 1 else None

    def _whole_entry(self, data: bytes, at: int) -> bytes | None:
        def sealed(size: bytes) -> bytes:
            end = at + SIZE.size + int.from_bytes(size, "little") + ENTRY_EXTRA
            return data[at + SIZE.size : end] if end <= len(data) else b""

        size = data[at : at + SIZE.size]
        if whole := mend(self._key, sealed(size), ""):
            return size + whole
        sizes = (other for other in flipped_bits(size) if is_whole(self._key, sealed(other), ""))
        return next((other + sealed(other) for other in sizes), None)


def _sealed(block: bytes) -> bytes:
    """Rearrange a block as `seal` would have written it."""
    return block[:NONCE_BYTES] + block[BODY:] + block[TAG]


def _sums_up(header: bytes) -> bool:
    stored, *words = (word for (word,) in SIZE.iter_unpack(header))
    return bool(stored == reduce(xor, (w * 0xBF58476D1CE4E5B9 % 2**64 for w in words), 5381))


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _overwrite(path: Path, start: int, data: bytes) -> None:
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
