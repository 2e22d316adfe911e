"""Erases what was forgotten from the vault and from its copies, and makes the scheduled backups."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from lifelog.capture.spool import Spool
from lifelog.dates.times import Clock
from lifelog.domain.problems import Problem
from lifelog.errors import Cancelled, LifelogError, problem_of
from lifelog.service.progress import Progress, quiet
from lifelog.service.rekey import renew_keys
from lifelog.settings.schema import Backups
from lifelog.text.format import counted
from lifelog.vault.copies.backup import earlier_of, scheduled_file, write_backup
from lifelog.vault.copies.replacing import erase_replaced_vaults
from lifelog.vault.storage.keys import KeyFile
from lifelog.vault.storage.state import ScheduledBackup
from lifelog.vault.vault import Vault

TRY_AGAIN = timedelta(minutes=30)  # After a failure, as for want of room.
# A drive that is plugged in now and then is no fault, until a backup is this much overdue.
GRACE = timedelta(days=7)


class Safekeeping:
    def __init__(
        self, vault: Vault, spool: Spool, schedule: Callable[[], Backups], clock: Clock
    ) -> None:
        self._vault = vault
        self._spool = spool
        self._schedule = schedule
        self._clock = clock
        self.forgetting = threading.Lock()  # Held while records and waiting clips are deleted.
        self._failed_at: dict[Callable[[Progress], bool], datetime] = {}

    def tend(self) -> None:
        """Do all that is due, less what has failed a short while ago."""
        for job in (self._erase, self._back_up_if_due):
            now = self._clock()
            failed_at = self._failed_at.get(job)
            if not failed_at or abs(now - failed_at) > TRY_AGAIN:
                self._failed_at[job] = now
                with self._vault.db.copying:
                    if job(quiet):
                        self._failed_at.pop(job, None)

    def try_again(self) -> None:
        self._failed_at.clear()

    def finish(self, progress: Progress) -> None:
        """Do all that is due. If the scheduled backup fails, `problems` tells."""
        with self._vault.db.copying:
            self._erase(progress)
            self._back_up_if_due(progress)

    def change_keys(self, change: Callable[[KeyFile], KeyFile]) -> list[str]:
        """Rewrite the vault, so that the former secret opens nothing that Lifelog keeps."""
        vault = self._vault
        with vault.db.copying:
            self._renew(change(vault.keys))
            vault.state.replaced_outdated.set(True)
            self.finish(quiet)
        return sorted(vault.keys.slots)

    def backed_up_at(self) -> datetime | None:
        return self._last().at

    def problems(self) -> list[Problem]:
        last = self._last()
        folder = self._schedule().folder
        if not folder:
            return []
        if not last.failure:
            lacks = f"The scheduled backup lacks what is damaged: {counted(last.lacks or {})}."
            return [Problem(lacks)] if last.lacks else []
        failure = Problem(last.failure, last.remedy)
        if self._is_outdated(last):
            outdated = "The scheduled backup is from before you last forgot or changed keys."
            return [failure.introduced(outdated)]
        if last.at and not Path(folder).is_dir() and not self._is_due(last, GRACE):
            return []
        return [failure.introduced("The scheduled backup has failed.")]

    def out_of_reach(self) -> list[Problem]:
        """Return a problem for each backup in a former folder that could not be deleted yet."""
        still = "may still hold what you forgot. It is deleted once its folder can be reached."
        return [
            Problem(f"The former backup {file} {still}")
            for file in self._vault.state.former_backups.get()
        ]

    def _erase(self, progress: Progress) -> bool:
        vault = self._vault
        try:
            if vault.state.replaced_outdated.get():  # First, since that makes room.
                erase_replaced_vaults(vault.home)
                vault.state.replaced_outdated.set(False)
        finally:
            if vault.state.erasure_pending.get():
                progress("Erasing: the vault is rewritten under a new key")
                self._renew(None)
        return True

    def _renew(self, keys: KeyFile | None) -> None:
        with self.forgetting:  # A forgetting under way ends first, and a later one stays pending.
            since = self._vault.epoch
        renew_keys(self._vault, self._spool, keys, since)

    def _back_up_if_due(self, progress: Progress) -> bool:
        vault = self._vault
        last = self._last()
        if not (folder := self._schedule().folder):
            return True
        file = scheduled_file(Path(folder), vault.keys)
        stamp = self._stamp()
        outdated = self._is_outdated(last)
        former = Path(last.file or file)
        if not (outdated or former != file or self._is_due(last) or not file.exists()):
            self._delete_former(file)
            return True
        try:
            done = write_backup(vault, file, progress, portable=False)
        except (LifelogError, OSError) as error:
            if isinstance(error, Cancelled):
                raise
            problem = problem_of(error)
            vault.state.scheduled_backup.set(
                replace(last, failure=problem.cause, remedy=problem.remedy)
            )
            return False
        if outdated or not done.earlier:
            with suppress(OSError):
                earlier_of(file).unlink()
        self._delete_former(file, str(former))
        noted = ScheduledBackup(str(file), self._clock(), stamp, lacks=done.unreadable)
        vault.state.scheduled_backup.set(noted)
        return True

    def _delete_former(self, present: Path, *more: str) -> None:
        """Delete the backups in former folders. One on a drive that is away goes on its return."""
        noted = self._vault.state.former_backups.get()
        left = {*noted, *more}
        for file in map(Path, tuple(left)):
            with suppress(OSError):
                if not file.parent.samefile(present.parent):  # Two paths may lead to one folder.
                    earlier_of(file).unlink(missing_ok=True)
                    file.unlink(missing_ok=True)
                left.remove(str(file))
        if sorted(left) != noted:
            self._vault.state.former_backups.set(sorted(left))

    def _last(self) -> ScheduledBackup:
        return self._vault.state.scheduled_backup.get()

    def _is_due(self, last: ScheduledBackup, grace: timedelta = timedelta()) -> bool:
        if not last.at:
            return True
        age = abs(self._clock() - last.at)
        return age >= timedelta(self._schedule().days) + grace

    def _is_outdated(self, last: ScheduledBackup) -> bool:
        return last.stamp not in (None, self._stamp())

    def _stamp(self) -> str:
        """Return a text that changes with each forgetting and each change of a secret."""
        publics = b"".join(sorted(slot.public for slot in self._vault.keys.slots.values()))
        return f"{self._vault.state.last_forgetting.get()} {hashlib.sha256(publics).hexdigest()}"
