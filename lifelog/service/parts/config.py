"""Changes the settings, and applies each change to the running service."""

import threading
from collections.abc import Mapping
from typing import Any

from lifelog.ingest.memorizer import Memorizer
from lifelog.service.diagnostics.trust import Trust
from lifelog.service.parts.models import ModelManager
from lifelog.service.recording.devices import Devices
from lifelog.service.scheduler.background import Scheduler
from lifelog.settings.current import CurrentSettings
from lifelog.settings.file import DEVICES, change_settings
from lifelog.settings.schema import Settings, load_settings
from lifelog.vault.vault import Vault


class Config:
    def __init__(
        self,
        vault: Vault,
        settings: CurrentSettings,
        memorizer: Memorizer,
        trust: Trust,
        models: ModelManager,
        scheduler: Scheduler,
        devices: Devices,
    ) -> None:
        self._vault = vault
        self._settings = settings
        self._memorizer = memorizer
        self._trust = trust
        self._models = models
        self._scheduler = scheduler
        self._devices = devices
        self._changing = threading.RLock()

    def change(self, changes: Mapping[str, Any]) -> Settings:
        """Write the changes to the settings file, and apply them."""
        with self._changing:
            self.apply(change_settings(self._vault.home, changes))
        return self._settings.value

    def reload(self) -> bool:
        """Apply the settings file. Return False if a change has to wait for the next start."""
        with self._changing:
            self.apply(wanted := load_settings(self._vault.home))
        return wanted == self._settings.value

    def apply(self, new: Settings) -> None:
        """Put these settings in force, except for the server. The file is not written."""
        old = self._settings.value
        new = self._settings.value = new.model_copy(update={"server": old.server})

        def changed(*names: str) -> bool:
            return any(getattr(old, name) != getattr(new, name) for name in names)

        self._memorizer.follow(new.language, new.vocabulary, new.approved_only, new.read_writing)
        if changed("pack", "gpu", "models"):
            self._models.reload()
        elif changed("trust"):
            self._trust.reset()
        if changed("retention"):
            self._vault.state.retained_at.clear()
            self._scheduler.memorizing.wake()
        if changed("backup"):
            self._scheduler.retry_backup()
        if changed("notes_folder", "import_folders", "calendars"):
            self._scheduler.watching.wake()
        self._devices.apply_settings(reopen=changed(*DEVICES))
