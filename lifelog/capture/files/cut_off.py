"""Tells whether a recording is cut off, as after a copy or a download that did not finish."""

import struct
from dataclasses import dataclass
from pathlib import Path

SLACK_S, SLACK_SHARE = 1.5, 0.01  # Headers round, and count a codec's padding.
UNKNOWN_SIZES = (0, 0x7FFFFFFF, 0xFFFFFFFF)  # What a recorder writes before it knows.
OGG_PAGE_BYTES = 65_307
OGG_HEADER_BYTES = 27
HEAD_BYTES = 4096
ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")  # The size is 40 bytes on.


@dataclass(frozen=True)
class CutOff:
    at_s: float
    missing_s: float | None  # None where the format does not say how long the whole is.


def find_cut(path: Path, read_s: float, stated_s: float | None) -> CutOff | None:
    """`read_s` is how far decoding got, and `stated_s` the length that the header gives."""
    if _ends_within_fragment(path):
        return CutOff(read_s, None)
    share = _share_present(path)
    whole = max(stated_s or 0, read_s / share)
    if whole - read_s > max(SLACK_S, SLACK_SHARE * whole):
        return CutOff(read_s, whole - read_s)
    return CutOff(read_s, None) if _ends_within_ogg_page(path) else None


def _share_present(path: Path) -> float:
    """Compare the size with the header's. For these formats FFmpeg's length follows the size."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES).ljust(HEAD_BYTES, b"\0")
        if head.startswith(b"ID3"):  # Its length has seven bits to the byte.
            tag = 10 + sum(byte << 7 * (3 - n) for n, byte in enumerate(head[6:10]))
            file.seek(tag)
            head = file.read(HEAD_BYTES).ljust(HEAD_BYTES, b"\0")
            size = size - tag
    stated = 0
    if head.startswith((b"RIFF", b"FORM")):  # WAV and AVI, and AIFF.
        (stated,) = struct.unpack_from("<I" if head.startswith(b"RIFF") else ">I", head, 4)
    elif (at := head.find(ASF_PROPERTIES, 0, -32)) > 0:  # WMV and WMA.
        (stated,) = struct.unpack_from("<Q", head, at + 40)
    elif head[0] == 0xFF and (at := max(head.find(b"Xing", 0, 40), head.find(b"Info", 0, 40))) > 0:
        flags, _, length = struct.unpack_from(">III", head, at + 4)  # MP3.
        stated = length if flags & 3 == 3 else 0
    unknown = any(abs(stated - mark) < 4096 for mark in UNKNOWN_SIZES)
    return 1 if unknown or size <= 0 else min(1, size / stated)


def _ends_within_ogg_page(path: Path) -> bool:
    with path.open("rb") as file:
        if file.read(4) != b"OggS":
            return False
        file.seek(max(0, path.stat().st_size - OGG_PAGE_BYTES))
        page = b"OggS\0" + file.read().rpartition(b"OggS\0")[2]
    if len(page) < OGG_HEADER_BYTES:
        return True
    table_end = OGG_HEADER_BYTES + page[OGG_HEADER_BYTES - 1]
    return len(page) < table_end + sum(page[OGG_HEADER_BYTES:table_end])


def _ends_within_fragment(path: Path) -> bool:
    """True for a fragmented MP4, which states no length, whose last fragment is not whole."""
    size = path.stat().st_size
    at = 0
    kinds = list[bytes]()
    with path.open("rb") as file:
        if file.read(8)[4:] != b"ftyp":
            return False
        while at < size:
            file.seek(at)
            length, kind, long_length = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
            length = long_length if length == 1 else length
            if length < 8:  # It runs to the end of the file.
                return False
            at += length
            kinds.append(kind)
    return at > size and b"moof" in kinds[-2:]
