import threading
from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMessageBox, QPushButton

from lifelog.capture.clip import Frame
from lifelog.errors import LifelogError, Locked
from lifelog.ingest.memorizer import Memorizer
from lifelog_ui.chat import Exchange
from lifelog_ui.controls import Controls
from lifelog_ui.dialogs import PassphraseDialog
from lifelog_ui.evidence import Card
from lifelog_ui.icons import state_icon
from lifelog_ui.tasks import Tasks
from lifelog_ui.tray import Tray
from lifelog_ui.window import Window
from tests.support.devices import Microphone
from tests.support.making import picture, talk


@pytest.fixture
def trust():
    return set()


@pytest.fixture
def microphone(service, clock):
    microphone = Microphone(clock)
    service.record = partial(service.record, {"microphone": microphone})
    return microphone


@pytest.fixture
def controls(qapp, service, microphone):
    tasks = Tasks()
    controls = Controls(service, tasks)
    controls.tasks = tasks
    yield controls
    controls.end()


@pytest.fixture
def window(qtbot, service, controls):
    window = Window(service, controls, controls.tasks)
    qtbot.addWidget(window)
    window.present()
    return window


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)


def ask(window, question):
    window.chat.entry.setText(question)
    window.chat.entry.returnPressed.emit()


def test_nothing_is_recorded_until_the_owner_agrees(
    qtbot, until, window, controls, service, microphone
):
    controls.begin()
    until(window.consent.isVisible)
    qtbot.keyClick(window.consent, Qt.Key.Key_Return)
    assert (window.consent.isVisible(), service.has_consent(), microphone.open) == (
        False,
        False,
        False,
    )
    window.toggle.click()
    until(window.consent.isVisible)
    window.consent.yes.click()
    until(lambda: window.state.text() == "Recording")
    assert service.has_consent() and microphone.open


def test_tray_and_window_follow_the_state(until, window, controls, service, microphone):
    tray = Tray(controls, window)
    service.give_consent()
    controls.begin()
    until(lambda: tray.toolTip() == "Lifelog: Recording")
    actions = {action.text(): action for action in tray.contextMenu().actions()}
    assert actions.keys() >= {"Recording", "Ask…", "Pause", "Quit"}
    actions["Pause for an hour"].trigger()
    until(lambda: window.state.text() == "Paused until 13:00")
    assert (microphone.open, window.toggle.text()) == (False, "Resume")
    microphone.plugged_in = False
    window.toggle.click()
    until(lambda: "The microphone is unplugged." in tray.toolTip())
    assert window.state.text() == "Cannot record yet"
    assert window.problems.text() == "The microphone is unplugged."


def test_the_icons_differ_in_shape(qapp):
    states = ("recording", "paused", "degraded", "stopped")
    masks = [state_icon(state).pixmap(64).toImage().createAlphaMask() for state in states]
    assert [masks.count(mask) for mask in masks] == [1, 1, 1, 1]


def test_an_answer_shows_its_evidence_as_plain_text(until, window, vault, models):
    words = "The <b>key</b> is under the <img src=mat>."
    clip = talk(models, (300, words), frames=(Frame(0, picture(), True),))
    Memorizer(vault, models, None).memorize(clip)
    ask(window, "Where is the <i>key</i>? Under the mat?")
    until(lambda: window.findChild(Card))
    card = window.findChild(Card)
    labels = card.findChildren(QLabel)
    assert {"Person 1", words} <= {label.text() for label in labels}
    assert sum(not label.pixmap().isNull() for label in labels) == 1
    assert card.findChild(QPushButton).text() == "Play"
    texts = [label for label in window.findChildren(QLabel) if label.text()]
    assert {label.textFormat() for label in texts} == {Qt.TextFormat.PlainText}


def test_a_fact_shows_what_it_stands_on(until, window, service):
    service.remember("The bins go out on Tuesday.")
    ask(window, "When do the bins go out?")
    until(lambda: window.findChild(Card))
    assert window.findChild(Card).findChild(Card).findChild(QLabel).text() == "You said"


def test_a_failure_is_shown_and_the_question_kept(until, window, service):
    threads = []

    def fail(*_):
        threads.append(threading.current_thread())
        raise LifelogError("The disk is full.")

    service.ask = fail
    ask(window, "Anything?")
    until(window.chat.send.isEnabled)
    assert window.findChild(Exchange).reply.text() == "The disk is full."
    assert window.chat.entry.text() == "Anything?"
    assert threading.main_thread() not in threads
    assert not window.findChild(QMessageBox)


def test_a_new_passphrase_must_be_typed_twice(qtbot):
    dialog = PassphraseDialog(Locked("No keyring."), new=True)
    qtbot.addWidget(dialog)
    enabled = []
    for field, text in zip((*dialog.fields, dialog.fields[1]), ("abc", "ab", "abc"), strict=True):
        field.setText(text)
        enabled.append(dialog.yes.isEnabled())
    assert (enabled, dialog.passphrase) == ([False, False, True], "abc")
