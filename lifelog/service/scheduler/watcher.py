"""Imports what arrives in the watched folders."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from lifelog.capture.files.notes import is_export
from lifelog.capture.files.reader import SUFFIXES
from lifelog.domain.problems import Problem
from lifelog.ingest.importer import Importer
from lifelog.service.progress import Progress
from lifelog.settings.current import CurrentSettings
from lifelog.vault.copies.export import UNFINISHED
from lifelog.vault.vault import Vault

STILL_S = 2  # The least time for which a file must stay as it is.


class Watcher:
    def __init__(self, vault: Vault, importer: Importer, settings: CurrentSettings) -> None:
        self._vault = vault
        self._importer = importer
        self._settings = settings
        self._lock = threading.Lock()
        self._first_seen: dict[str, float] = {}  # By each waiting file's digest.
        self._reports: list[Problem] = []
        self.wait: Callable[[float], None] = time.sleep
        self.timer: Callable[[], float] = time.monotonic

    def take_reports(self) -> list[Problem]:
        """Return a problem for each file that could not be imported, each only once."""
        reports = self._reports
        self._reports = []
        return reports

    def import_now(self, progress: Progress) -> list[str]:
        """Look twice, a moment apart, and import what has not changed between."""
        imports = self.import_settled(progress)
        if self._first_seen:
            self.wait(STILL_S)
            imports += self.import_settled(progress)
        return imports

    def import_settled(self, progress: Progress) -> list[str]:
        """Import the new files that are as they were at an earlier look. Return the imports."""
        imports = []
        with self._lock:
            found = dict(self._files())
            tried = self._vault.imports.watched() if found else set()
            now = self.timer()
            earlier = self._first_seen
            self._first_seen = {d: earlier.get(d, now) for d in found if d not in tried}
            for digest, seen_at in list(self._first_seen.items()):
                if now - seen_at >= STILL_S and self._digest(found[digest]) == digest:
                    (outcome,) = self._importer.run([found[digest]], None, progress)
                    if outcome.failed:
                        why = f"{outcome.file} was not imported: {outcome.skipped}."
                        self._reports.append(Problem(why))
                    elif outcome.import_id and not outcome.skipped:
                        imports.append(outcome.import_id)
                    self._vault.imports.add_watched(digest)
                    del self._first_seen[digest]
        return imports

    def problems(self) -> list[Problem]:
        folders = self._settings.value.import_folders
        missing = (folder for folder in folders if not os.access(folder, os.R_OK | os.X_OK))
        return [Problem(f"The watched folder {folder} cannot be read.") for folder in missing]

    def _files(self) -> Iterator[tuple[str, Path]]:
        home = self._vault.home
        own = {UNFINISHED, str(home.folder.resolve()), str(home.models.resolve())}
        for folder in self._settings.value.import_folders:
            for parent, folders, names in os.walk(Path(folder).resolve()):
                if own & {parent, Path(parent).name} or is_export(Path(parent)):
                    folders.clear()
                    continue
                folders[:] = sorted(name for name in folders if not name.startswith("."))
                for path in (Path(parent, name) for name in sorted(names)):
                    wanted = path.suffix.lower() in SUFFIXES and not path.name.startswith(".")
                    if wanted and (digest := self._digest(path)):
                        yield digest, path

    def _digest(self, path: Path) -> str | None:
        """Return None for a file that is gone, or still empty."""
        with suppress(OSError):
            if (status := path.stat()).st_size:
                state = f"{status.st_size} {status.st_mtime_ns} {status.st_mode}"
                return self._vault.imports.digest(os.fsencode(f"{path} {state}"))
        return None
