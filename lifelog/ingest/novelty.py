"""Works out which part of a file is new, where an earlier version of it was imported."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from lifelog.capture.clip import Line
from lifelog.capture.files.transcripts import has_dates, parse_transcript
from lifelog.errors import Unreadable
from lifelog.text.phrase import squeezed
from lifelog.vault.records.imports import Imports, Overlap, TakenFile

# Under another name, a file with fewer shared characters than this may have them by chance.
MIN_SHARED_CHARACTERS = 30
TAIL_BYTES = 2**20
MIN_TAIL_BYTES = 1024  # Less may be a header alone, which many files share.


@dataclass(frozen=True)
class Lines:
    """A transcript's lines, against those of its earlier versions."""

    digests: list[str]
    taken: set[str]
    families: list[str]  # The closest first.


def compare_lines(
    imports: Imports, file: TakenFile, path: Path, lines: Sequence[Line], start: datetime
) -> Lines:
    _add_digests_of_earlier_version(imports, path, start)
    digests = _digests(imports, lines, None if has_dates(path) else start)
    lengths = {digest: len(line.text) for digest, line in zip(digests, lines, strict=True)}

    def is_related(overlap: Overlap) -> bool:
        # Two meetings can open with the same announcement at the same second of their files.
        if lines[0].written and file.name in overlap.names:
            return True
        mostly = has_dates(path) or 2 * len(overlap.shared) > min(overlap.total, len(lines))
        characters = sum(lengths[digest] for digest in overlap.shared)
        return mostly and (file.name in overlap.names or characters >= MIN_SHARED_CHARACTERS)

    related = list(filter(is_related, imports.overlaps(file.id, digests)))
    taken = {digest for overlap in related for digest in overlap.shared}
    return Lines(digests, taken, [overlap.family for overlap in related])


def _digests(imports: Imports, lines: Sequence[Line], origin: datetime | None) -> list[str]:
    """Return a digest of each line's time and words, which no change of its speaker alters."""
    seen = Counter[str]()
    digests = []
    for line in lines:
        at = line.start.timestamp() - (origin.timestamp() if origin else 0)
        key = f"{at:.3f} {squeezed(line.text if line.written else line.text.rpartition(': ')[2])}"
        seen[key] += 1
        digests.append(imports.digest(f"{seen[key]} {key}"))
    return digests


def _add_digests_of_earlier_version(imports: Imports, path: Path, start: datetime) -> None:
    """Find the beginning of the file that the first format imported, and kept only a hash of."""
    if not (hashes := imports.without_digests(path.name)):
        return
    for sha256, content in _beginnings(path.read_bytes(), hashes):
        with suppress(Unreadable):
            lines = parse_transcript(content, path.suffix, start)
            file = imports.digest(sha256)
            digests = _digests(imports, lines, None if has_dates(path) else start)
            imports.save(TakenFile(file, imports.digest(path.name), file, sha256), [digests])


def _beginnings(content: bytes, hashes: Collection[str]) -> list[tuple[str, bytes]]:
    """Return the beginnings of the content, up to the end of a row, that have one of the hashes."""
    found = []
    running = hashlib.sha256()
    length = 0
    for row in content.splitlines(keepends=True):
        words = row.rstrip(b"\r\n")
        for part in (words, row[len(words) :]):
            running.update(part)
            length += len(part)
            if part and running.hexdigest() in hashes:
                found.append((running.hexdigest(), content[:length]))
    return found


def as_continuation(imports: Imports, file: TakenFile, path: Path, again: bool) -> TakenFile:
    """Note a recording's last bytes, and begin it where a cut-off or shorter version ended."""
    size = _written_size(path)
    file = replace(file, size=size, tail=_tail(imports, path, size))
    for earlier in imports.shorter_recordings(file.name, size):
        wanted_back = again and not earlier.import_id
        if not wanted_back and earlier.tail == _tail(imports, path, earlier.size):
            return replace(file, family=earlier.family, from_s=earlier.until_s)
    return file


def _written_size(path: Path) -> int:
    """Return the size less the zeros at the end, with which a download reserves its room."""
    size = path.stat().st_size
    with path.open("rb") as file:
        while size:
            start = file.seek(max(0, size - TAIL_BYTES))
            if written := len(file.read(size - start).rstrip(b"\0")):
                return start + written
            size = start
    return 0


def _tail(imports: Imports, path: Path, size: int) -> str:
    """Return a digest of the bytes before `size`. A recorder rewrites the header as it finishes."""
    start = max(size // 2, size - TAIL_BYTES)
    with path.open("rb") as file:
        file.seek(start)
        return imports.digest(file.read(size - start)) if size - start >= MIN_TAIL_BYTES else ""
