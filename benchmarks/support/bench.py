"""What the benchmarks share: a vault of their own with the configured models, and tables."""

import sys
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from lifelog.home import Home
from lifelog.service.service import Service
from lifelog.settings.schema import Backups, load_settings
from lifelog.vault.vault import Vault, create_vault, vault_exists
from lifelog_models.models import Models

PASSPHRASE = "benchmark"
sys.modules.setdefault(
    "pandas", None
)  # As in the command: DuckDB would look for it again and again.


@contextmanager
def opened(folder, remembering=False, **settings):
    """With `remembering`, a search that is repeated does not run the models again."""
    real = Home.from_environment()
    settings = settings | {"backup": Backups()}
    chosen = load_settings(real).model_copy(update=settings)
    home = replace(real, folder=folder)
    if not vault_exists(home):
        create_vault(home, PASSPHRASE)
    vault = Vault(home, PASSPHRASE)
    models = Models(chosen.inventory(home), chosen.gpu, chosen.server and chosen.server.endpoint())
    if remembering:
        rerank = models.rerank
        logit = cache(lambda query, passage: rerank(query, [passage])[0])
        models.rerank = lambda query, passages: [logit(query, passage) for passage in passages]
    service = Service(home, vault, chosen, models)
    try:
        yield service, vault, models
    finally:
        service.close()


def table(heading, rows):
    for row in (heading, ["---"] * len(heading), *rows):
        print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in row), "|")
    print(flush=True)
