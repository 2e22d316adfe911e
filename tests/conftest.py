import os
import shutil
import sys
import time

import pytest
from hypothesis import settings as hypothesis

import bootstrap
from benchmarks.support.basics import PASSPHRASE
from benchmarks.support.command import Command
from lifelog.home import Home
from lifelog.llm.jobs import Job
from lifelog.service.service import Service
from lifelog.settings.file import change_settings
from lifelog.vault.storage.keys import KeyFile
from lifelog.vault.vault import Vault, create_vault
from tests.support.devices import Machine
from tests.support.home_life import HomeLife
from tests.support.making import Clock
from tests.support.scripted import ScriptedModels, find_tones
from tests.support.system import missing_for

# No test may reach the developer's own screen, keyring or loudspeaker.
os.environ |= {
    "QT_QPA_PLATFORM": "offscreen",
    "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
    "TZ": "Europe/Berlin",
}
time.tzset()
sys.modules.setdefault("pandas", None)  # Or DuckDB looks for it with each bound value.
hypothesis.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None
)
hypothesis.load_profile("seeded")


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        if missing := missing_for(*mark.args):
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up(bootstrap.install_line(missing))


@pytest.fixture(scope="session")
def empty_vault(tmp_path_factory):
    """A folder to copy, and its recovery key, which opens faster than a passphrase."""
    home = Home(tmp_path_factory.mktemp("empty"), tmp_path_factory.mktemp("no-models"))
    recovery_key = create_vault(home, PASSPHRASE)
    assert KeyFile.read(home.keys).slots.keys() == {"passphrase", "recovery"}
    return home.folder, recovery_key


@pytest.fixture
def home(tmp_path, empty_vault):
    return Home(shutil.copytree(empty_vault[0], tmp_path / "home"), tmp_path / "models")


@pytest.fixture
def vault(home, empty_vault):
    vault = Vault(home, empty_vault[1])
    yield vault
    vault.close()


@pytest.fixture
def models():
    return ScriptedModels()


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def trust():
    """The jobs of the scripted language model. Tests parametrize this to take some away."""
    return set(Job)


@pytest.fixture
def service(home, vault, models, clock, trust):
    settings = change_settings(home, {f"trust.{job}": job in trust for job in Job})
    service = Service(home, vault, settings, models, find_tones, clock, Machine())
    yield service
    service.close()


@pytest.fixture
def living(service, models, clock, tmp_path):
    return HomeLife(service, models, clock, tmp_path)


@pytest.fixture
def login_folder(tmp_path, monkeypatch):
    """Where login entries go, in place of the developer's own folder."""
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "user" / ".config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user" / ".local" / "share"))
    return tmp_path / "user" / ".config" / "autostart"


@pytest.fixture
def bare(tmp_path):
    """The command, with no vault and no model."""
    command = Command(tmp_path / "bare", tmp_path / "no-models")
    yield command
    command.close()


@pytest.fixture
def stored(vault):
    """Every row of every table, as one text."""
    return lambda: str([vault.db.run(f"FROM {table}") for table in vault.db.column("SHOW TABLES")])
