from contextlib import closing

import pytest

from benchmarks.support.basics import PASSPHRASE
from lifelog.home import Home
from lifelog.vault.forget.select import Selection
from lifelog.vault.index import lazy, nearest, saved, words
from lifelog.vault.vault import create_vault
from tests.formats.make import live, serve
from tests.support.damage import Sample
from tests.support.scripted import ScriptedModels


@pytest.fixture(scope="session")
def lived_in(tmp_path_factory):
    """After its backup, "marzipan" was forgotten. Tests take a copy."""
    folder, models = tmp_path_factory.mktemp("lived-in"), ScriptedModels()
    home = Home(folder / "home", folder)
    key = create_vault(home, PASSPHRASE)
    with closing(serve(home, models)) as service:
        live(service, models, folder)
        service.learning.feedback(
            "marzipan gate", [service.chat.remember("The bins are green.").id], []
        )
        service.chat.remember("The code is marzipan.")
        service.storage.backup(folder / "backup.lifelog")
        waiting = [service._spool.get(clip) for clip in service._spool.waiting()]
        for clip in waiting:
            service._spool.remove(clip.id)
        service.forgetting.forget(Selection(matching="marzipan"))
        service.forgetting.finish_erasure()
        for clip in waiting:
            service._spool.put(clip)
    return Sample(home, key, folder / "backup.lifelog")


@pytest.fixture
def small_blocks(monkeypatch):
    for module in (lazy, nearest, saved, words):
        monkeypatch.setattr(module, "BLOCK", 8)


@pytest.fixture
def sample(lived_in, tmp_path):
    return lived_in.copy(tmp_path / "sample")
