"""Keeps the pages of the notes folder in step with the vault."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from lifelog.domain.people import Standing
from lifelog.domain.problems import Problem
from lifelog.notes.files import PageFile, own_pages, write_page
from lifelog.notes.pages import Writer, file_stem
from lifelog.vault.records.day_versions import DayVersion, day_versions
from lifelog.vault.vault import Vault

PENDING = "Its pages may still hold what you forgot or corrected, until it can be reached."


class NotesFolder:
    def __init__(self, vault: Vault, chosen: Callable[[], str | None]) -> None:
        self._vault, self._chosen = vault, chosen
        self._lock = threading.Lock()
        self._complete_for: object = None  # The folder and the vault's version.

    def problems(self) -> list[Problem]:
        return [Problem(f"{why} {PENDING}") for why in self._vault.state.notes_pending.get()]

    def correct(self) -> None:
        """Rewrite the pages that are outdated. Those that are missing can wait for upkeep."""
        self.update(most_new=0)

    def update(self, most_new: int | None = None) -> bool:
        """Rewrite what is outdated, and add missing pages. Return True if more are missing."""
        vault = self._vault
        state = self._vault.state
        chosen = self._chosen()
        with self._lock:
            folders = state.notes_folders.get()
            version = chosen, vault.changes.version, vault.epoch, vault.people.directory
            if vault.db.read_only or not (chosen or folders) or version == self._complete_for:
                return False
            more = False
            failures = []
            for folder in dict.fromkeys([*folders, *filter(None, [chosen])]):
                try:
                    more |= self._update(Path(folder), chosen, most_new)
                except OSError as error:
                    why = str(error.strerror).lower()
                    failures.append(f"The notes folder {folder} cannot be written: {why}.")
            if failures != state.notes_pending.get():
                state.notes_pending.set(failures)
            self._complete_for = None if more or failures else version
        return more

    def _update(self, folder: Path, chosen: str | None, most_new: int | None) -> bool:
        """Update one folder.

        One that is no longer chosen is emptied, or forgetting would miss it.
        """
        known = self._vault.state.notes_folders
        signer = self._vault.imports.digest("notes")[:12]
        if str(folder) not in known.get():
            folder.mkdir(mode=0o700, exist_ok=True)
            known.set([*known.get(), str(folder)])
        next(folder.iterdir(), None)  # Raises if it is away.
        pages = list(own_pages(folder, signer))
        for page in pages:
            if page.path.suffix == ".part":
                page.path.unlink()
        update = _Update(self._vault, folder, signer, [p for p in pages if p.path.exists()])
        if str(folder) == chosen:
            return update.run(most_new)
        if not (chosen and Path(chosen).exists() and Path(chosen).samefile(folder)):
            update.empty()
        known.set([other for other in known.get() if other != str(folder)])
        return False


class _Update:
    def __init__(self, vault: Vault, folder: Path, signer: str, pages: Sequence[PageFile]) -> None:
        self._vault = vault
        self._folder = folder
        self._signer = signer
        self._pages = defaultdict[str, list[PageFile]](list)  # A page may have been copied.
        for page in pages:
            self._pages[page.subject].append(page)
        self._taken: set[str] = set()

    def empty(self) -> None:
        for pages in self._pages.values():
            for page in pages:
                self._retire(page)

    def run(self, most_new: int | None) -> bool:
        vault = self._vault
        with vault.db.lock:
            began, directory = vault.changes.version, vault.people.directory
            days = day_versions(vault)
        people = {
            person: name
            for person in directory.people
            if (name := directory.name(person))
            and directory.standing(person) in (None, Standing.OWNER)
        }
        for subject in self._pages.keys() - people.keys() - set(map(str, days)):
            for page in self._pages[subject]:
                self._retire(page)
        paths: dict[str, str] = {
            person: self._path(person, "People", name) for person, name in people.items()
        }
        paths |= {str(day): self._path(str(day), "Days", str(day)) for day in days}
        writer = Writer(vault, paths)
        for person in people:
            lines = writer.person(person, (day for day in days if person in days[day].met))
            version = vault.imports.digest("\n".join(lines))
            if self._is_outdated(person, version, paths[person]):
                self._write(
                    PageFile(self._folder / paths[person], "person", person, version), lines
                )
        missing = [day for day in sorted(days, reverse=True) if not self._pages[str(day)]]
        left = set(missing[most_new:] if most_new is not None else ())
        for day in sorted(days.keys() - left, reverse=True):
            self._write_day(day, days[day], writer, began)
        return bool(left)

    def _write_day(self, day: date, content: DayVersion, writer: Writer, began: object) -> None:
        vault = self._vault
        path = writer.paths[str(day)]
        links = [writer.paths.get(person) for person in sorted(content.met)]
        version = vault.imports.digest(f"{content.digest} {links}")
        if self._is_outdated(str(day), version, path):
            lines = writer.day(day)
            # Otherwise the lines may hold a record that the version does not vouch for.
            version = version if vault.changes.version == began else ""
            self._write(PageFile(self._folder / path, "day", str(day), version), lines)

    def _is_outdated(self, subject: str, version: str, path: str) -> bool:
        pages = self._pages[subject]
        placed = any(page.path == self._folder / path for page in pages)
        return not placed or any(page.version != version for page in pages)

    def _path(self, subject: str, part: str, name: str) -> str:
        """Return the subject's path: where its page is under this name, or else a free one."""
        stem = file_stem(name)
        for page in self._pages[subject]:
            if page.path.stem.partition(" (Lifelog")[0] == stem or page.sort == "day":
                return page.path.relative_to(self._folder).as_posix()
        return self._free_path(part, stem)

    def _free_path(self, part: str, stem: str) -> str:
        path = f"{part}/{stem}.md"
        number = 1
        while path.casefold() in self._taken or os.path.lexists(self._folder / path):
            path = f"{part}/{stem} (Lifelog{f' {number}' if number > 1 else ''}).md"
            number += 1
        self._taken.add(path.casefold())
        return path

    def _write(self, page: PageFile, lines: Sequence[str]) -> None:
        """Copies and pages under a former name go, and what the owner added to them is kept."""
        former = self._pages[page.subject]
        additions = dict.fromkeys(text for old in former if (text := old.additions()).strip())
        write_page(page, self._signer, lines, "\n".join(additions))
        for old in former:
            if old.path != page.path:
                old.path.unlink()

    def _retire(self, page: PageFile) -> None:
        """Delete a page. If the owner has added to it, that stays, in a file without the name."""
        if (additions := page.additions()).strip():
            if page.sort == "day":
                page.path.write_text(additions, "utf-8", "surrogateescape")
                return
            kept = replace(page, path=self._folder / self._free_path("People", "Your notes"))
            kept.path.parent.mkdir(exist_ok=True)
            kept.path.write_text(additions, "utf-8", "surrogateescape")
        page.path.unlink()
