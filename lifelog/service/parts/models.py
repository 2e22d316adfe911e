"""Lists, installs and checks the models."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.ingest.memorizer import Memorizer
from lifelog.llm.jobs import Job
from lifelog.service.diagnostics.exam import Score
from lifelog.service.diagnostics.model_check import Checkup, check_models
from lifelog.service.diagnostics.trust import Trust
from lifelog.service.progress import Progress, quiet
from lifelog.service.scheduler.background import Scheduler
from lifelog.settings.current import CurrentSettings
from lifelog.settings.file import change_settings
from lifelog_models.catalogue import catalogue
from lifelog_models.endpoint import Endpoint
from lifelog_models.models import Models
from lifelog_models.types import Role

if TYPE_CHECKING:  # It loads an HTTP client, which most runs never need.
    from lifelog_models.server.discovery import Offer


@dataclass(frozen=True)
class Stock:
    """Which models are installed, and how they did in the exam."""

    pack: str
    suited: str  # The pack for this hardware.
    megabytes: dict[str, int]  # Of each pack.
    roles: dict[Role, str | None]  # The model in each, if it is there.
    exam: dict[Job, Score]  # The papers that the models have sat.
    upgrade_megabytes: int = 0  # What `suited` would add to a `tiny` that nobody has chosen.
    only_quotes: bool = False  # It is known that the language model may not word answers.

    @property
    def missing(self) -> list[Role]:
        return [role for role, model in self.roles.items() if not model]


class ModelManager:
    def __init__(
        self,
        home: Home,
        models: Models,
        memorizer: Memorizer,
        trust: Trust,
        scheduler: Scheduler,
        settings: CurrentSettings,
    ) -> None:
        self._home = home
        self._models = models
        self._memorizer = memorizer
        self._trust = trust
        self._scheduler = scheduler
        self._settings = settings

    def reload(self) -> None:
        """Switch to the models that the settings choose and that are installed now."""
        settings = self._settings.value
        with self._memorizer.lock:  # Or a clip's prints would be filed under the new model's name.
            self._models.take(settings.inventory(self._home), settings.gpu)
        self._trust.reset()
        self._scheduler.memorizing.wake()

    def missing(self) -> list[Role]:
        return [role for role in Role if not self._models.name(role)]

    def stock(self) -> Stock:
        settings = self._settings.value
        roles = {role: self._models.name(role) for role in Role}
        inventory = settings.inventory(self._home, installing=not all(roles.values()))
        suited = settings.model_copy(update={"pack": None}).inventory(self._home, installing=True)
        unchosen = inventory.pack == "tiny" and not settings.pack
        return Stock(
            inventory.pack,
            suited.pack,
            {
                pack: replace(inventory, pack=pack).megabytes(settings.own_roles())
                for pack in catalogue().packs
            },
            roles,
            self._trust.examiner.scores(),
            suited.megabytes(settings.own_roles(), missing=True) if unchosen else 0,
            self._trust.examiner.verdict(Job.WORD) is False,
        )

    def install(self, progress: Callable[[str, int, int], None]) -> None:
        """`progress` gets a step, with its bytes so far and in all. It ends the work by raising."""
        from lifelog_models.install import install

        settings = self._settings.value
        try:
            failures = install(
                settings.inventory(self._home, installing=True), progress, settings.own_roles()
            )
        finally:
            self.reload()
        if failures:
            reason = next(iter(failures.values()))
            raise LifelogError(f"Still missing: {', '.join(failures)}. {reason}")

    def find_servers(self) -> "list[Offer]":
        """List the models of the servers that run on this machine, on their usual ports."""
        from lifelog_models.server import discovery

        return discovery.find_offers(discovery.USUAL_PORTS)

    def choose_server(self, offer: "Offer | None") -> None:
        """Try the model, and save it for the next start. None goes back to the built-in one.

        The former server's key and allowed host are dropped: they were not meant for this one.
        """
        from lifelog_models.server import discovery

        if offer:
            discovery.try_out(Endpoint(offer.url, offer.model))
        chosen = {"server.url": offer.url, "server.model": offer.model} if offer else {}
        change_settings(self._home, {"server": None, **chosen})

    def check(self, sample: Path, progress: Progress = quiet) -> Checkup:
        """Try each model in the host's workers: a second copy of them would find the GPU full."""
        return check_models(self._models, self._trust.examiner, sample, progress)

    def repeat_exam(self, progress: Progress = quiet) -> dict[Job, Score]:
        examiner = self._trust.examiner
        examiner.results(progress, again=True)
        return examiner.scores()
