"""Consent, the set-up, the tray and the settings."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from lifelog import autostart
from lifelog.domain.problems import Problem, Remedy
from lifelog.llm.jobs import Job
from lifelog.settings.file import change_settings
from lifelog.settings.schema import load_settings
from lifelog_models.types import Role
from lifelog_ui.kit.dialogs import PassphraseDialog
from lifelog_ui.kit.icons import STATES, state_icon
from lifelog_ui.parts.preview import Preview
from tests.support.model_servers import as_ollama, model_server
from tests.support.scripted import tone


def test_nothing_is_recorded_until_the_owner_agrees_and_has_kept_the_key(launch, service, devices):
    user = launch("THE-NEW-KEY")
    user.press("Start recording…")
    user.sees("It records everyone nearby.")
    QTest.keyClick(user.front.focusWidget(), Qt.Key.Key_Return)
    user.rests()
    assert (user.front, service.setup.has_consent(), devices.microphone.openings) == (
        user.window,
        False,
        0,
    )
    user.press("Start recording…")
    user.press("Start recording")
    user.sees("THE-NEW-KEY")
    assert not service.setup.has_consent()
    user.press("I have kept it")
    user.until(lambda: user.tray.toolTip() == "Lifelog: Recording")


def test_the_set_up_previews_without_recording_and_can_be_left_and_resumed(
    launch, service, devices
):
    devices.has_camera = True
    user = launch()
    user.press("Continue")
    assert not user.window.views["setup"].next.isEnabled() and not devices.camera_open
    user.press("I agree, and I will tell the people around me")
    user.press("Continue")
    (preview,) = user.all(Preview)
    devices.microphone.hear(tone(300, 1))
    user.until(lambda: preview.level.value() > 50 and not preview.picture.pixmap.isNull())
    assert (service.status.read().state, service._spool.waiting()) == ("stopped", [])
    user.press("Finish later")
    user.until(lambda: not (devices.camera_open or devices.microphone.open))
    user = launch()
    user.sees("Nothing is due.")
    user.press("Set up")
    user.sees("Step 3 of 8")
    user.press("Continue")
    user.press("Continue")
    user.press("Make a new key")
    user.press("I have kept it")
    user.press("Continue")
    user.press("Skip for now")
    user.sees("Introduce yourself")


def test_the_tray_pauses_resumes_and_starts_at_login(user, recording, devices, machine):
    def trigger(text):
        def shown():
            return [
                a for a in user.tray.contextMenu().actions() if a.isVisible() and a.text() == text
            ]

        user.until(shown, text)[0].trigger()

    trigger("Pause for 15 minutes")
    user.until(lambda: user.tray.toolTip() == "Lifelog: Paused until 12:15")
    assert not devices.microphone.open
    trigger("Resume")
    trigger("Start at login")
    user.until(lambda: autostart.is_on() and user.tray.toolTip() == "Lifelog: Recording")
    machine.free_gb = 0.1
    user.sees("Paused: the disk is nearly full")
    assert len(user.notified) == 1 and "Make room" in user.notified[0]


def test_the_icons_differ_in_shape():
    masks = [state_icon(state).pixmap(64).toImage().createAlphaMask() for state in STATES]
    assert [masks.count(mask) for mask in masks] == [1] * 5


def test_settings_are_saved_and_followed_and_a_bad_one_is_refused(user, recording, devices, home):
    user.press("Settings")
    user.choose("Camera", "None")
    user.until(
        lambda: devices.chosen[-1] == ("none", "default") and devices.microphone.openings > 1
    )
    user.type("Quiet hours", "11:00-13:00", enter=True)
    user.sees("Paused: quiet hours")
    before = home.settings.read_text()
    user.type("Quiet hours", "at night", enter=True)
    user.sees("is not a part of the day")
    user.until(lambda: user.find("Quiet hours").text() == "11:00-13:00")
    assert home.settings.read_text() == before
    user.tab("Privacy")
    user.press("Let assistants read my memory (MCP)")
    user.tab("Models")
    user.choose("Word answers", "Always")
    user.until(lambda: (saved := load_settings(home)).mcp and saved.trust[Job.WORD])


def test_keeping_less_is_asked_about_and_then_frees_the_disk(user, life, service, clock):
    life.hear((300, "Old words."))
    clock.now = clock.now.now().astimezone()  # Age counts from when a record was stored.
    clock.advance(days=40)
    user.press("Settings")
    user.tab("Storage")
    user.sees("in use")
    for answer, days in (("Cancel", 90), ("Keep less", 30)):
        user.find("Audio").setValue(30)
        user.find("Audio").editingFinished.emit()
        user.press(answer)
        user.rests()
        assert service.settings.retention.audio_days == user.find("Audio").value() == days
    assert service.storage.usage().audio
    service.scheduler.start(describe=False)
    user.until(lambda: not service.storage.usage().audio)


def test_missing_models_are_offered_with_size_and_progress(user, models, monkeypatch):
    def install(inventory, progress, roles):
        progress("whisper.bin", 5_000_000, 20_000_000)
        user.seen.wait()
        models.names[Role.SPEECH] = f"of the {inventory.pack} pack"
        return {}

    monkeypatch.setattr("lifelog_models.install.install", install)
    user.seen = threading.Event()
    del models.names[Role.SPEECH]
    user.press("Install them…")
    user.choose("Pack", "Standard")
    user.sees("The standard pack")
    (button,) = (b for b in user.all(QPushButton) if b.accessibleName().endswith(" GB"))
    button.click()
    user.sees("5.0 MB of 20.0 MB")
    user.seen.set()
    user.sees("of the standard pack", "All of it is installed.")
    user.sees_no("Some models are not installed")


def test_a_problem_names_its_remedy_in_the_window(user, service):
    service.scheduler.problems = lambda: [Problem("The camera is busy.", Remedy.CONNECT_DEVICE)]
    user.sees("The camera is busy. Plug it in, or choose another.")
    user.press("Open settings")
    user.find("Camera")


def test_learning_is_switched_off(user, service):
    user.press("Settings")
    user.tab("Learning")
    user.sees("0 marks")
    user.press("Learn from me")
    user.until(lambda: not service.learning.policy().learning)


def test_a_new_passphrase_must_be_typed_twice(qtbot):
    qtbot.addWidget(dialog := PassphraseDialog(None, "No keyring.", new=True))
    enabled = []
    for field, text in zip((*dialog.fields, dialog.fields[1]), ("abc", "ab", "abc"), strict=True):
        field.setText(text)
        enabled.append(dialog.yes.isEnabled())
    assert (enabled, dialog.passphrase) == ([False, False, True], "abc")


@pytest.mark.parametrize(("passed", "downloads"), [((), 1), (("welcome", "models"), 0)])
def test_the_first_window_of_a_clone_downloads_the_models(
    launch, service, models, monkeypatch, passed, downloads
):
    calls = []
    monkeypatch.setenv("LIFELOG_DOWNLOAD_MODELS", "1")
    monkeypatch.setattr(service.models, "install", calls.append)
    del models.names[Role.SPEECH]
    service.setup.finish_steps(*passed)
    launch().rests()
    assert len(calls) == downloads


def test_a_running_server_is_found_tested_and_chosen(user, home, monkeypatch):
    former = {"server.url": "http://127.0.0.1:1/v1", "server.model": "m", "server.key": "secret"}
    change_settings(home, former)
    with model_server() as server:
        monkeypatch.setattr("lifelog_models.server.discovery.USUAL_PORTS", [server.server_port])
        as_ollama(server, "small:latest", 2048)
        user.press("Settings")
        user.tab("Models")
        user.press("Find servers")
        user.press("Test and use")
        user.sees("a context of 2048 tokens")
        assert load_settings(home).server.model == "m"
        as_ollama(server, "small:latest", 8192)
        user.press("Test and use")
        user.sees("Saved.")
    chosen = load_settings(home).server
    assert (chosen.model, chosen.key) == ("small:latest", None)
    user.choose("Language model", "The built-in model")
    user.press("Test and use")
    user.until(lambda: load_settings(home).server is None)
