"""An invented day in a throw-away vault, to be explored with no device and no model."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from lifelog.dates.times import Clock, now
from lifelog.home import Home
from lifelog.sample.filling import fill
from lifelog.service.service import Service
from lifelog.settings.schema import Backups, Settings
from lifelog.vault.vault import Vault, create_vault
from lifelog_models.models import Models

QUESTIONS = (
    "Where is the spare key?",
    "When is the deadline for the report?",
    "Who was here yesterday?",
)


@contextmanager
def sample_day(real: Home, settings: Settings, clock: Clock = now) -> Iterator[Service]:
    """Open the sample day, dated yesterday. Of the real folder, only the models are used."""
    with tempfile.TemporaryDirectory(prefix="lifelog-sample-") as folder:
        home = replace(real, folder=Path(folder))
        vault = Vault(home, create_vault(home, secrets.token_hex()))
        endpoint = settings.server.endpoint() if settings.server else None
        models = Models(settings.inventory(home), settings.gpu, endpoint)
        own = settings.model_copy(update={"backup": Backups()})
        service = Service(home, vault, own, models, clock=clock)
        try:
            fill(vault, clock().date() - timedelta(1))
            yield service
        finally:
            service.close()
