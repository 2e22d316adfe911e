"""The queue between capture and ingest: one encrypted file for each clip.

A clip that is still open is there too, in pieces, so that a crash does not lose it.
"""

import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np
from cryptography.exceptions import InvalidTag
from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from lifelog.capture.clip import Clip, Frame
from lifelog.crypto.mending import mend
from lifelog.crypto.sealing import seal, unseal, write_private
from lifelog.errors import Unreadable
from lifelog_models.types import Audio, Span

FULL_SCALE = 32767


class _Stored(BaseModel):
    """A spool file's content. A clip may wait across an update, so this is a stored format."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    format: Literal[1] = 1
    source: str
    start: AwareDatetime
    seconds: float
    pcm: bytes  # 16 bits, little-endian.
    speech: tuple[Span, ...]
    frames: tuple[Frame, ...]
    computer_pcm: bytes = b""
    computer_speech: tuple[Span, ...] = ()
    follows: AwareDatetime | None = None


class Spool:
    def __init__(self, folder: Path, *keys: bytes) -> None:
        """It writes under the first key. There are more only if `rekey` was broken off."""
        self._folder, self._keys = folder, keys
        self._lock = threading.RLock()

    def rekey(self, key: bytes) -> None:
        with self._lock:
            self._keys = (key, *self._keys)
        for path in [*self._folder.glob("*.clip"), *self._folder.glob("*.piece")]:
            with self._lock, suppress(FileNotFoundError, InvalidTag):
                write_private(path, seal(key, self._unsealed(path), path.stem))
        self._keys = (key,)

    def put(self, clip: Clip) -> None:
        self._write(self._path(clip.id), clip)

    def waiting(self) -> list[str]:
        """Clip ids, the oldest first."""
        return _in_order([file.stem for file in self._folder.glob("*.clip")])

    def get(self, clip: str) -> Clip:
        return self._read(self._path(clip), clip)

    def remove(self, clip: str) -> None:
        with self._lock:
            self._path(clip).unlink(missing_ok=True)

    def size(self) -> int:
        """Return the spool's size in bytes."""
        total = 0
        for file in self._folder.glob("*"):
            with suppress(FileNotFoundError):  # It has just been memorized.
                total += file.stat().st_size
        return total

    def put_piece(self, piece: Clip, number: int) -> None:
        """Store a piece of the open clip, under that clip's id."""
        self._write(self._folder / f"{piece.id}.{number:03}.piece", piece)

    def unfinished(self) -> list[str]:
        """Return the ids of the clips that have pieces, whole or half written, the oldest first."""
        return _in_order({file.name.partition(".")[0] for file in self._folder.glob("*.piece*")})

    def pieces(self, clip: str) -> list[Clip]:
        """Return a clip's pieces in order, except any that a power cut has damaged."""
        pieces = []
        for file in sorted(self._folder.glob(f"{clip}.*.piece")):
            with suppress(Unreadable):
                pieces.append(self._read(file, clip))
        return pieces

    def remove_pieces(self, clip: str) -> None:
        with self._lock:
            for pattern in (f"{clip}.*.piece", f"{clip}.*.part"):
                for file in self._folder.glob(pattern):
                    file.unlink()

    def _write(self, path: Path, clip: Clip) -> None:
        sounds = {"pcm": _to_pcm(clip.audio), "computer_pcm": _to_pcm(clip.computer)}
        stored = _Stored.model_validate(vars(clip) | sounds)
        with self._lock:
            write_private(path, seal(self._keys[0], stored.model_dump_json().encode(), path.stem))

    def _unsealed(self, path: Path) -> bytes:
        with self._lock:
            keys = self._keys
            sealed = path.read_bytes()
        for key in keys:
            with suppress(InvalidTag):
                return unseal(key, sealed, path.stem)
        for key in keys:  # Now, since the next rewrite destroys the key that a repair would need.
            if mended := mend(key, sealed, path.stem):
                return unseal(key, mended, path.stem)
        raise InvalidTag

    def _read(self, path: Path, clip: str) -> Clip:
        try:
            stored = dict(_Stored.model_validate_json(self._unsealed(path)))
        except (InvalidTag, ValidationError):
            raise Unreadable("a clip in the spool is damaged") from None
        del stored["format"]
        audio, computer = (_from_pcm(stored.pop(name)) for name in ("pcm", "computer_pcm"))
        return Clip(id=clip, audio=audio, computer=computer, **stored)

    def _path(self, clip: str) -> Path:
        return self._folder / f"{clip}.clip"


def _in_order(clips: Collection[str]) -> list[str]:
    runs = (clip.rpartition("-") for clip in clips)
    return ["".join(parts) for parts in sorted(runs, key=lambda p: (p[0], p[2].zfill(9)))]


def _to_pcm(audio: Audio) -> bytes:
    return bytes(np.round(audio.clip(-1, 1) * FULL_SCALE).astype("<i2").tobytes())


def _from_pcm(pcm: bytes) -> Audio:
    return np.asarray(np.frombuffer(pcm, "<i2") / FULL_SCALE, np.float32)
