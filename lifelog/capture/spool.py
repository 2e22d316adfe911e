"""The queue between capture and ingest: one encrypted file for each clip."""

from pathlib import Path
from typing import Literal

import numpy as np
from cryptography.exceptions import InvalidTag
from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from lifelog.capture.clip import Clip, Frame
from lifelog.errors import Unreadable
from lifelog.sealing import seal, unseal, write_private
from lifelog_models.values import Span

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


class Spool:
    def __init__(self, folder: Path, key: bytes) -> None:
        self._folder, self._key = folder, key

    def put(self, clip: Clip) -> None:
        pcm = np.round(clip.audio.clip(-1, 1) * FULL_SCALE).astype("<i2").tobytes()
        stored = _Stored.model_validate(vars(clip) | {"pcm": pcm})
        write_private(
            self._path(clip.id), seal(self._key, stored.model_dump_json().encode(), clip.id)
        )

    def waiting(self) -> list[str]:
        """Clip ids, the oldest first."""
        runs = (file.stem.rpartition("-") for file in self._folder.glob("*.clip"))
        return ["".join(parts) for parts in sorted(runs, key=lambda p: (p[0], p[2].zfill(9)))]

    def get(self, clip: str) -> Clip:
        try:
            data = unseal(self._key, self._path(clip).read_bytes(), clip)
            stored = dict(_Stored.model_validate_json(data))
        except (InvalidTag, ValidationError):
            raise Unreadable("a clip in the spool is damaged") from None
        del stored["format"]
        audio = (np.frombuffer(stored.pop("pcm"), "<i2") / FULL_SCALE).astype(np.float32)
        return Clip(id=clip, audio=audio, **stored)

    def remove(self, clip: str) -> None:
        self._path(clip).unlink(missing_ok=True)

    def _path(self, clip: str) -> Path:
        return self._folder / f"{clip}.clip"
