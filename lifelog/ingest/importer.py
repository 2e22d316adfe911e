"""Feeds files through the same pipeline as live clips."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from lifelog.capture.cutter import FindSpeech
from lifelog.capture.files import SUFFIXES, made_at, read_clips
from lifelog.errors import Unreadable
from lifelog.ingest.memorizer import Memorizer
from lifelog.memory.ledger import Import, Ledger, Task
from lifelog_models.shelf import sha256

UNSUPPORTED = "it is not video, audio, a photo or a transcript of a kind that Lifelog reads"


@dataclass(frozen=True)
class Outcome:
    file: str
    skipped: str | None = None  # The reason.
    failed: bool = False
    import_id: str | None = None


class Importer:
    def __init__(self, ledger: Ledger, memorizer: Memorizer, find_speech: FindSpeech) -> None:
        self._ledger, self._memorizer, self._find_speech = ledger, memorizer, find_speech

    def run(
        self, paths: Sequence[Path], at: datetime | None, progress: Callable[[str], None]
    ) -> Iterator[Outcome]:
        for given in paths:
            for path in _files(given):
                if path != given and path.suffix.lower() not in SUFFIXES and path.is_file():
                    yield Outcome(str(path), UNSUPPORTED)  # A folder may well hold other things.
                    continue
                try:
                    yield self._import(path, at, progress)
                except Unreadable as error:
                    yield Outcome(str(path), str(error), failed=True)

    def _import(self, path: Path, at: datetime | None, progress: Callable[[str], None]) -> Outcome:
        digest = _digest(path)
        earlier = self._ledger.find_import(digest)
        if earlier and earlier.complete:
            return Outcome(str(path), f"already imported as {earlier.name}", import_id=digest)
        file = earlier or Import(digest, path.name, at or made_at(path))
        progress(f"Importing {path.name}")
        set_aside = 0
        for number, clip in enumerate(read_clips(path, digest, file.start, self._find_speech)):
            if number == 0:
                self._ledger.save_import(file)  # So that a resumed import keeps its time.
            else:
                progress(f"Importing {path.name}: {clip.start:%Y-%m-%d %H:%M:%S}")
            if earlier:
                self._ledger.retry(Task.MEMORIZE, [clip.id])
            set_aside += not self._memorizer.memorize(clip)
        if set_aside:
            raise Unreadable(
                f"a model failed on {set_aside} of its clips; import it again to retry"
            )
        self._ledger.save_import(replace(file, complete=True))
        return Outcome(str(path), import_id=digest)


def _files(path: Path) -> Iterator[Path]:
    """The path, or the files under it. A folder that cannot be listed is given, to be reported."""
    if not os.path.isdir(path) or not os.access(path, os.R_OK | os.X_OK):  # noqa: PTH112
        yield path
        return
    for child in sorted(path.iterdir()):
        if not child.name.startswith(".") and not (child.is_symlink() and child.is_dir()):
            yield from _files(child)


def _digest(path: Path) -> str:
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise Unreadable("it is not a file, or a folder that can be read")
        if path.suffix.lower() not in SUFFIXES:
            raise Unreadable(UNSUPPORTED)
        if not size:
            raise Unreadable("it is empty")
        return sha256(path)
    except OSError as error:
        raise Unreadable(str(error.strerror).lower()) from None
