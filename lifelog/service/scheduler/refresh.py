"""Brings what is stored up to date, after new clips and after the owner's corrections."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from lifelog.dates.stretches import EARLIEST
from lifelog.dates.times import Clock
from lifelog.ingest.memorizer import Memorizer
from lifelog.notes.folder import NotesFolder
from lifelog.people.regroup import expire_strangers, regroup
from lifelog.settings.current import CurrentSettings
from lifelog.upkeep import summaries
from lifelog.vault.forget.erasure import erase_excluded
from lifelog.vault.index.embed import AT_ONCE, embed_missing
from lifelog.vault.vault import Vault
from lifelog_models.models import Models

CATCH_UP_S = 10  # Spent on stored records at a time, while live clips or an import wait.


class Refresher:
    def __init__(
        self,
        vault: Vault,
        models: Models,
        memorizer: Memorizer,
        notes: NotesFolder,
        settings: CurrentSettings,
        clock: Clock,
    ) -> None:
        self._vault = vault
        self._models = models
        self._memorizer = memorizer
        self._notes = notes
        self._settings = settings
        self._clock = clock
        self._lock = threading.Lock()

    def refresh(self, since: datetime | None = None) -> None:
        """Catch up, cluster and embed. Clustering needs new prints, so an idle room is free."""
        vault, models = self._vault, self._models
        with self._lock:
            now = self._clock()
            self._memorizer.catch_up(None if since == EARLIEST else CATCH_UP_S)
            erase_excluded(vault)
            last = vault.state.regrouped_at.get()
            # A time that lies ahead was noted by a clock that has since been put back.
            fresh = min(last, since or last) if last and last <= now else None
            if grown := vault.prints.grown_since(fresh):
                regroup(vault, models, grown)
                vault.state.regrouped_at.set(now)
            expire_strangers(vault, now - timedelta(self._settings.value.stranger_days))
            embed_missing(vault, models, None if since else AT_ONCE)

    @contextmanager
    def correcting(self, people: bool = True) -> Iterator[None]:
        """Wrap a correction, and then update the clusters, summaries, notes and embeddings."""
        yield
        if people:
            regroup(self._vault, self._models, self._vault.edits.take_reprinted())
        summaries.repair(self._vault)
        self._notes.correct()
        embed_missing(self._vault, self._models, AT_ONCE)
