"""What all parts of the service share."""

from dataclasses import replace
from pathlib import Path

from lifelog.home import Home
from lifelog.ingest.describer import Describer
from lifelog.jobs import Job
from lifelog.memory.record import Filter
from lifelog.memory.vault import Vault
from lifelog.recall.search import Finder
from lifelog.service.checkup import Checkup, check_models
from lifelog.service.exam import Examiner
from lifelog.service.protocol import Progress, offered, quiet
from lifelog.service.tending import Tender
from lifelog.settings import Settings
from lifelog.times import Clock
from lifelog.upkeep.revision import Reviser
from lifelog_models.models import Models


class Core:
    _tender: Tender

    def __init__(
        self, home: Home, vault: Vault, settings: Settings, models: Models, clock: Clock
    ) -> None:
        self.settings = settings
        self._home, self._vault, self._models, self._clock = home, vault, models, clock
        self._examiner = Examiner(models, home.models, settings.trust)
        self._describer = Describer(
            vault, models, lambda: self._examiner.trusted(Job.DESCRIBE, Job.EXTRACT)
        )

        self._finder = Finder(vault, models, clock)
        self._reviser = Reviser(vault, models, lambda: bool(self._examiner.trusted(Job.JUDGE)))

    @offered
    def check_models(self, sample: Path, progress: Progress = quiet) -> Checkup:
        """In the owner's own workers: a second copy of the models would find the GPU full."""
        return check_models(self._models, self._examiner, sample, progress)

    def _resolved(self, where: Filter) -> Filter:
        person = where.person and self._vault.people.find(where.person)
        return replace(where, person=person)
