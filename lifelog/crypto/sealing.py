"""AES-GCM, and files that are written whole or not at all."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

NONCE_BYTES, TAG_BYTES = 12, 16


def new_key() -> bytes:
    return secrets.token_bytes(32)


def seal(key: bytes, data: bytes, label: str) -> bytes:
    """Encrypt the data. The label is authenticated, so one item cannot pass for another."""
    nonce = secrets.token_bytes(NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, data, label.encode())


def unseal(key: bytes, sealed: bytes, label: str) -> bytes:
    """Raises InvalidTag for a wrong key and for damage alike."""
    nonce = sealed[:NONCE_BYTES].ljust(NONCE_BYTES)
    return AESGCM(key).decrypt(nonce, sealed[NONCE_BYTES:], label.encode())


def write_private(path: Path, data: bytes) -> None:
    with private_file(path) as file:
        file.write(data)


def partial_of(path: Path) -> Path:
    return path.with_name(path.name + ".part")


@contextmanager
def private_file(
    path: Path, approve: Callable[[Path], None] = lambda _: None
) -> Iterator[IO[bytes]]:
    """Write under another name first. `approve` gets that file, and raises to discard it."""
    for parent in (path.parent.parent, path.parent):
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = partial_of(path)
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        approve(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """Make the names in a folder survive a power cut."""
    if os.name == "posix":
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
