"""A citation with all that the owner needs to check it."""

from contextlib import suppress
from dataclasses import dataclass

from lifelog.errors import LifelogError
from lifelog.memory.record import Filter, Format, Kind, Record
from lifelog.memory.vault import Vault


@dataclass(frozen=True)
class Evidence:
    record: Record
    picture: bytes | None = None  # Its own or, for speech, the nearest frame of its clip.
    grounds: tuple["Evidence", ...] = ()  # What a derived record stands on.


def gather(vault: Vault, record: Record) -> Evidence:
    grounds = tuple(Evidence(r, _picture(vault, r)) for r in vault.records.get(record.evidence))
    shown = record
    if record.kind is Kind.SPEECH and record.clip:
        frames = vault.records.find(Filter((Kind.FRAME,), clip=record.clip))
        shown = min(frames, key=lambda frame: abs(frame.start - record.start), default=record)
    return Evidence(record, _picture(vault, shown), grounds)


def _picture(vault: Vault, record: Record) -> bytes | None:
    if record.media is Format.JPEG:
        with suppress(LifelogError):  # The words are still worth showing.
            return vault.media.read(record.id)
    return None
