"""The part of the service that forgets, hands the owner their data, and changes the keys."""

from dataclasses import replace
from pathlib import Path

from lifelog.errors import LifelogError
from lifelog.memory import forgetting
from lifelog.memory.backup import write_backup
from lifelog.memory.export import Exported, export
from lifelog.memory.forgetting import Preview, Receipt
from lifelog.memory.keys import KeyFile
from lifelog.memory.selection import Selection
from lifelog.memory.soundness import faults
from lifelog.service.core import Core
from lifelog.service.protocol import Progress, offered, quiet


class PrivacyService(Core):
    @offered
    def preview_forgetting(self, selection: Selection, progress: Progress = quiet) -> Preview:
        clips = self._unmemorized(selection, progress)
        preview = forgetting.preview(self._vault, selection)
        return replace(preview, receipt=replace(preview.receipt, clips=len(clips)))

    @offered
    def forget(self, selection: Selection, progress: Progress = quiet) -> Receipt:
        """It is gone from every view when this returns, and from the file after an erasure."""
        clips = self._unmemorized(selection, progress)
        return replace(forgetting.forget(self._vault, selection), clips=len(clips))

    @offered
    def exclude(self, person: str, progress: Progress = quiet) -> Receipt:
        self._unmemorized(Selection(person=person), progress)
        return forgetting.exclude(self._vault, person)

    @offered
    def finish_erasure(self, progress: Progress = quiet) -> None:
        if self._vault.state.get("erasure_pending"):
            progress("Erasing: the vault is rewritten under a new key")
            self._vault.rewrite()

    @offered
    def export(
        self, folder: Path, person: str | None = None, progress: Progress = quiet
    ) -> Exported:
        return export(self._vault, folder, person, progress)

    @offered
    def backup(self, file: Path, progress: Progress = quiet) -> list[str]:
        """Returns what opens it."""
        write_backup(self._vault, file, progress)
        return sorted(self._vault.keys.portable().slots)

    @offered
    def verify(self, progress: Progress = quiet) -> list[str]:
        return faults(self._vault, progress)

    @offered
    def set_passphrase(self, passphrase: str) -> list[str]:
        if not passphrase:
            raise LifelogError(
                "The new passphrase is empty. Type it, or give it on standard input."
            )
        return self._relock(self._vault.keys.locked_by(passphrase))

    @offered
    def use_keyring(self) -> list[str]:
        return self._relock(self._vault.keys.locked_by(None))

    @offered
    def new_recovery_key(self) -> str:
        keys, recovery_key = self._vault.keys.with_new_recovery_key()
        self._relock(keys)
        return recovery_key

    def _relock(self, keys: KeyFile) -> list[str]:
        """By a rewrite, so that the former secret and a copy of keys.json open nothing newer."""
        self._vault.rewrite(keys)
        return sorted(keys.slots)

    def _unmemorized(self, selection: Selection, progress: Progress) -> list[str]:
        selection.check()
        return []
