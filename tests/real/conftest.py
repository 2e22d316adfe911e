"""End to end, with the real tiny pack."""

import numpy as np
import pytest

from benchmarks.support.command import Command
from lifelog.capture.clip import Sound
from lifelog.capture.files.decode import read_recording
from lifelog.cli.commands.demo import SAMPLE
from lifelog.home import Home
from lifelog_models.inventory import Inventory
from lifelog_models.models import Models
from tests.support.copies import install_for_tests


@pytest.fixture(scope="session")
def inventory(pytestconfig):
    folder = Home.from_environment().models
    with pytestconfig.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        install_for_tests(folder)
    return Inventory(folder, "tiny", {})


@pytest.fixture
def models(inventory):
    models = Models(inventory)
    yield models
    models.close()


@pytest.fixture
def lifelog(tmp_path, inventory):
    command = Command(tmp_path / "real", inventory.folder)
    yield command
    command.close()


@pytest.fixture(scope="session")
def conversation():
    """The demo's sound: a woman, a man, the woman, the man, the woman."""
    return np.concatenate(
        [item.audio for item in read_recording(SAMPLE) if isinstance(item, Sound)]
    )
