"""Feeds files through the same pipeline as live clips."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from lifelog.capture.clip import CLIP_NAME_DIGITS, Clip
from lifelog.capture.files import reader
from lifelog.capture.files.cut_off import CutOff, find_cut
from lifelog.capture.files.dates import changed_at
from lifelog.capture.files.decode import Extent, stated_length
from lifelog.capture.files.notes import NOTES, is_own_page, read_note
from lifelog.capture.files.reader import PHOTOS, SUFFIXES, TRANSCRIPTS, examine
from lifelog.capture.files.transcripts import has_dates, read_transcript
from lifelog.capture.segment.cutter import FindSpeech
from lifelog.domain.ids import new_id
from lifelog.errors import LifelogError, Unreadable
from lifelog.ingest.memorizer import Memorizer
from lifelog.ingest.novelty import as_continuation, compare_lines
from lifelog.vault.forget import pending
from lifelog.vault.records.backlog import Import, Task
from lifelog.vault.records.imports import TakenFile
from lifelog.vault.vault import Vault
from lifelog_models.inventory import sha256

UNSUPPORTED = "it is not video, audio, a photo, a transcript or a note of a kind that Lifelog reads"
OWN_PAGE = "Lifelog wrote it"
FORGOTTEN = "it was imported before, and then forgotten"
NOTHING_NEW = "all of its lines were imported before"


@dataclass(frozen=True)
class Outcome:
    file: str
    skipped: str | None = None  # The reason.
    failed: bool = False
    import_id: str | None = None
    forgotten: bool = False  # It was skipped for that, and `again` would take it.
    guessed_start: datetime | None = None  # It has no date, so this is when it was last changed.
    continued: bool = False  # Only what an earlier version lacked was taken.
    cut_off: CutOff | None = None


@dataclass(frozen=True)
class _Job:
    """One file's import."""

    path: Path
    file: Import
    taken: TakenFile
    dated: bool  # The owner gave its time, or an interrupted import of it has fixed that.
    again: bool
    reached: Callable[[datetime, datetime], None]  # Gets the file's start, and how far it is read.


class Importer:
    def __init__(
        self,
        vault: Vault,
        memorizer: Memorizer,
        find_speech: FindSpeech,
        disk_is_low: Callable[[], bool],
    ) -> None:
        self._vault = vault
        self._memorizer = memorizer
        self._find_speech = find_speech
        self._backlog = vault.backlog
        self._imports = vault.imports
        self._disk_is_low = disk_is_low

    def run(
        self,
        paths: Sequence[Path],
        at: datetime | None,
        progress: Callable[[str], None],
        again: bool = False,
    ) -> list[Outcome]:
        """Import what is new in the files. With `again`, also what was forgotten of them."""
        files = [(path, path != given) for given in paths for path in _files(given)]
        outcomes = []
        with self._running() as run:
            for number, (path, in_folder) in enumerate(files, 1):
                if in_folder and path.suffix.lower() not in SUFFIXES and path.is_file():
                    outcomes.append(Outcome(str(path), UNSUPPORTED))  # A folder may hold anything.
                    continue
                count = f" ({number} of {len(files)})" if len(files) > 1 else ""
                doing = f"Importing {path.name}{count}"
                try:
                    outcomes.append(self._import(run, path, at, again, doing, progress))
                except Unreadable as error:
                    outcomes.append(Outcome(str(path), str(error), failed=True))
        return outcomes

    @contextmanager
    def _running(self) -> Iterator[str]:
        """Make the import known, so that a forgetting meanwhile covers the rest of it."""
        run = new_id()
        with self._vault.db.lock:
            self._imports.running[run] = None
        try:
            yield run
        finally:
            with self._vault.db.lock:
                del self._imports.running[run]
        pending.drop_finished(self._vault)

    def _import(
        self,
        run: str,
        path: Path,
        at: datetime | None,
        again: bool,
        doing: str,
        progress: Callable[[str], None],
    ) -> Outcome:
        seconds, digest = _examined(path)
        if is_own_page(path):
            return Outcome(str(path), OWN_PAGE)
        earlier, taken = self._backlog.find_import(digest), self._imports.find(digest)
        if earlier and earlier.complete and not again:
            return Outcome(str(path), f"already imported as {earlier.name}", import_id=digest)
        if taken and not taken.import_id and not again:
            return Outcome(str(path), FORGOTTEN, forgotten=True)
        with self._vault.transaction():
            self._imports.running[run] = digest
            pending.extend(self._vault, run, digest)

        def reached(start: datetime, when: datetime) -> None:
            share = f", {min((when - start).total_seconds() / seconds, 1):.0%}" if seconds else ""
            progress(f"{doing}: {when:%Y-%m-%d %H:%M:%S}{share}")

        progress(doing)
        given = earlier.start if earlier else at
        start = given or reader.made_at(path)
        file = Import(
            digest, path.name, start or changed_at(path), bool(earlier and earlier.complete)
        )
        key = self._imports.digest(digest)
        name = self._imports.digest(path.name)
        if not (taken and taken.import_id):
            taken = TakenFile(key, name, taken.family if taken else key, digest)
        job = _Job(path, file, taken, bool(given), again, reached)
        is_transcript = path.suffix.lower() in TRANSCRIPTS | NOTES
        outcome = self._transcript(job) if is_transcript else self._media(job)
        if start or has_dates(path) or outcome.skipped or outcome.continued:
            return outcome
        return replace(outcome, guessed_start=file.start)

    def _as_version(self, job: _Job, taken: TakenFile) -> _Job:
        """Give a file that has grown the start of its first version, since its own has moved."""
        start = None if job.dated else self._imports.start_of(taken.family)
        return replace(job, taken=taken, file=replace(job.file, start=start or job.file.start))

    def _transcript(self, job: _Job) -> Outcome:
        path = job.path
        imports = self._imports
        start = job.file.start
        known = cache(self._vault.people.is_speaker)
        is_note = path.suffix.lower() in NOTES
        lines = read_note(path, start) if is_note else read_transcript(path, start, known)
        compared = compare_lines(imports, job.taken, path, lines, start)
        if compared.families and job.taken.family == job.taken.id:
            version = replace(job.taken, family=compared.families[0])
            # What is added to a note is of the day on which it was added.
            job = replace(job, taken=version) if is_note else self._as_version(job, version)
        if job.file.start != start and not has_dates(path):
            lines = read_transcript(path, job.file.start, known)
        new = wanted = [digest not in compared.taken for digest in compared.digests]
        name = job.file.id[:CLIP_NAME_DIGITS]
        if job.again:
            left = imports.stored_lines(compared.families, job.file.id)
            noted = "\n".join(text for _, text in left) if is_note else ""
            wanted = [(one.start, one.text) not in left and one.text not in noted for one in lines]
        if job.file.complete:  # Its clips of the first time keep their ids.
            name = f"{name}.{new_id()}"
        if not any(wanted):
            return Outcome(str(path), NOTHING_NEW)
        parts = reader.in_clips(lines)

        def clips() -> Iterator[Clip]:
            for number, part in enumerate(parts):
                if some := [lines[n] for n in part if wanted[n]]:
                    if number:
                        job.reached(job.file.start, some[0].start)
                    clip = reader.transcript_clip(f"{name}-{number}", path.name, some)
                    yield replace(clip, import_id=job.file.id, family=job.taken.family)

        self._memorize(job, clips(), [[compared.digests[n] for n in p if new[n]] for p in parts])
        self._finish(job.file, job.taken)
        return Outcome(str(path), import_id=job.file.id, continued=not all(wanted))

    def _media(self, job: _Job) -> Outcome:
        path = job.path
        extent = Extent()
        is_photo = job.path.suffix.lower() in PHOTOS
        if not (is_photo or job.taken.size or job.file.complete):
            job = self._as_version(job, as_continuation(self._imports, job.taken, path, job.again))
        file = job.file
        from_s = job.taken.from_s
        if file.complete:
            self._imports.reopen_emptied_clips(file.id)
        reached = partial(job.reached, file.start)
        self._memorize(
            job,
            reader.read_clips(
                path, file.id, file.start, self._find_speech, reached, from_s, extent
            ),
        )
        read_s = max(extent.sound, extent.picture)
        cut = None if is_photo else find_cut(path, read_s, stated_length(path))
        until_s = max(from_s, extent.sound or extent.picture)
        self._finish(file, replace(job.taken, until_s=until_s, cut_off=bool(cut)))
        return Outcome(str(path), import_id=file.id, continued=bool(from_s), cut_off=cut)

    def _memorize(
        self, job: _Job, clips: Iterator[Clip], lines: Sequence[Sequence[str]] = ()
    ) -> None:
        set_aside = 0
        for number, clip in enumerate(clips):
            if self._disk_is_low():
                raise LifelogError("The disk is nearly full. Make room, and import again to go on.")
            if number == 0:
                with self._vault.transaction():  # So that a resumed import keeps its time.
                    self._backlog.save_import(job.file)
                    self._imports.save(job.taken, lines)
                    failed = self._backlog.set_aside(Task.MEMORIZE)
            if clip.id in failed:
                self._backlog.retry(Task.MEMORIZE, [clip.id])
            set_aside += not self._memorizer.memorize(clip)
        if set_aside:
            raise Unreadable(
                f"a model failed on {set_aside} of its clips; import it again to retry"
            )

    def _finish(self, file: Import, taken: TakenFile) -> None:
        with self._vault.transaction():
            begun = self._backlog.find_import(file.id)
            self._backlog.save_import(replace(file, complete=True))
            self._imports.save(taken)
            if begun and not begun.name:  # All that it had given was forgotten meanwhile.
                self._imports.drop_emptied([file.id])


def _files(path: Path) -> Iterator[Path]:
    """Yield the path, or the files under it. A folder that cannot be listed is yielded itself."""
    if not os.path.isdir(path) or not os.access(path, os.R_OK | os.X_OK):  # noqa: PTH112
        yield path
        return
    for child in sorted(path.iterdir()):
        if not child.name.startswith(".") and not (child.is_symlink() and child.is_dir()):
            yield from _files(child)


def _examined(path: Path) -> tuple[float | None, str]:
    """Return the file's length in seconds if it has one, and its SHA-256."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise Unreadable("it is not a file, or a folder that can be read")
        if path.suffix.lower() not in SUFFIXES:
            raise Unreadable(UNSUPPORTED)
        if not size:
            raise Unreadable("it is empty")
        return examine(path), sha256(path)
    except OSError as error:
        raise Unreadable(str(error.strerror).lower()) from None
