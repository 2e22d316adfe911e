"""The app as its owner meets it: a real vault and service, scripted models and devices."""

import time
from dataclasses import dataclass, field

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from lifelog.errors import DeviceError
from lifelog.llm.jobs import Job
from lifelog.service.service import Service
from lifelog.settings.file import change_settings
from lifelog_ui.context import AppContext
from lifelog_ui.controls import Controls
from lifelog_ui.kit.theme import follow_system
from lifelog_ui.tasks import Tasks
from lifelog_ui.tray import Tray
from lifelog_ui.window import Window
from tests.people.conftest import life  # noqa: F401
from tests.support.devices import Machine, Microphone
from tests.support.making import picture
from tests.support.scripted import find_tones
from tests.support.user import User, until


@dataclass
class Devices:
    microphone: Microphone
    camera_open: bool = False
    has_camera: bool = False
    chosen: list = field(default_factory=list)

    def __call__(self, camera, microphone, _):
        self.chosen.append((camera, microphone))
        sound = {"microphone": lambda: self.microphone()}
        return sound | ({"camera": self._film} if self.has_camera else {})

    def _film(self):
        self.camera_open, jpeg = True, picture("green")
        try:
            while self.has_camera:
                time.sleep(0.05)
                yield jpeg
            raise DeviceError("The camera is busy.")
        finally:
            self.camera_open = False


@pytest.fixture(scope="session", autouse=True)
def themed(qapp):
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    follow_system(qapp)


@pytest.fixture(autouse=True)
def login_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture
def trust():
    return set()


@pytest.fixture
def machine():
    return Machine()


@pytest.fixture
def devices(clock):
    return Devices(Microphone(clock))


@pytest.fixture
def service(home, vault, models, clock, trust, machine, devices):
    settings = change_settings(home, {f"trust.{job}": job in trust for job in Job})
    service = Service(home, vault, settings, models, find_tones, clock, machine)
    service.devices.open_feeds = devices
    yield service
    service.close()


@pytest.fixture
def launch(qtbot, service):
    """Called again, it stands for the next start. `played` has what the loudspeaker got."""
    running = []

    def close():
        for user in running:
            user.controls.end()
            user.window.close()
            user.rests()
            user.window.context.deleteLater()
            user.window.deleteLater()
        running.clear()
        until(lambda: True)

    def launch(recovery_key=None):
        close()
        context = AppContext(service, Tasks())
        context.recovery_key, controls = recovery_key, Controls(context)
        running.append(user := User(Window(context, controls)))
        user.controls, user.tray = controls, Tray(controls, user.window)
        user.played, user.notified = [], []
        context.player.loudspeaker = lambda opus, _: user.played.append(opus)
        user.tray.showMessage = lambda title, text, _: user.notified.append(f"{title}: {text}")
        user.window.present()
        controls.begin()
        user.rests()
        return user

    yield launch
    close()


@pytest.fixture
def user(service, launch):
    """Past the set-up, and not recording."""
    service.setup.finish_steps("ready")
    return launch()


@pytest.fixture
def recording(user):
    user.press("Start recording…")
    user.press("Start recording")
    user.until(lambda: user.window.state.headline.text() == "Recording")
