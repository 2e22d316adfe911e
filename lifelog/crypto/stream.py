"""A stream of any length under AES-GCM, in chunks that cannot be cut off or reordered unnoticed."""

import io
from typing import IO, Any

from lifelog.crypto.mending import mend
from lifelog.crypto.sealing import NONCE_BYTES, TAG_BYTES, seal, unseal

CHUNK_BYTES = 2**20
SEALED_BYTES = NONCE_BYTES + CHUNK_BYTES + TAG_BYTES


class SealingWriter(io.RawIOBase):
    """Call `finish` at the end: the last chunk, and no other, is shorter than the rest."""

    def __init__(self, file: IO[bytes], key: bytes) -> None:
        self._file = file
        self._key = key
        self._count = 0
        self._buffer = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._buffer += data
        while len(self._buffer) >= CHUNK_BYTES:
            self._chunk()
        return len(data)

    def finish(self) -> None:
        self._chunk()

    def _chunk(self) -> None:
        self._file.write(seal(self._key, bytes(self._buffer[:CHUNK_BYTES]), f"chunk {self._count}"))
        del self._buffer[:CHUNK_BYTES]
        self._count += 1


class UnsealingReader(io.RawIOBase):
    """Raises InvalidTag where the stream is damaged or ends early."""

    def __init__(self, file: IO[bytes], key: bytes, mending: bool = False) -> None:
        self._mending = mending
        self._file = file
        self._key = key
        self._count = 0
        self._chunk = io.BytesIO()
        self._last = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._chunk.readinto(buffer)) and not self._last:
            sealed = self._file.read(SEALED_BYTES)
            label = f"chunk {self._count}"
            if self._mending:
                sealed = mend(self._key, sealed, label) or sealed
            self._chunk = io.BytesIO(unseal(self._key, sealed, label))
            self._count = self._count + 1
            self._last = len(sealed) < SEALED_BYTES
        return count
