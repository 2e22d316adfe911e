import threading
import time
from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMessageBox, QPushButton
from shiboken6 import isValid

from lifelog.capture.clip import Frame
from lifelog.errors import LifelogError, Locked
from lifelog.ingest.memorizer import Memorizer
from lifelog.jobs import Job
from lifelog.memory.record import Filter, Kind
from lifelog.memory.selection import Selection
from lifelog.service.owner import Access, Owner
from lifelog_ui.controls import Controls
from lifelog_ui.dialogs import ForgetDialog, PassphraseDialog
from lifelog_ui.evidence import Card
from lifelog_ui.exchange import Exchange
from lifelog_ui.icons import state_icon
from lifelog_ui.shell import Shell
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
    states = ("recording", "paused", "degraded", "stopped", "locked")
    masks = [state_icon(state).pixmap(64).toImage().createAlphaMask() for state in states]
    assert [masks.count(mask) for mask in masks] == [1] * len(states)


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

    service.chat = fail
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


def press(window, text):
    (button,) = (b for b in window.findChildren(QPushButton) if b.text() == text)
    button.click()


def test_a_statement_is_remembered_and_undone(until, window, service):
    ask(window, "The gate sticks in winter.")
    until(window.chat.send.isEnabled)
    assert window.findChild(Exchange).reply.text() == "Remembered: The gate sticks in winter."
    press(window, "Undo")
    until(lambda: window.findChild(Exchange).reply.text() == "Undone.")
    assert service.log(Filter((Kind.FACT,))) == []


def test_an_answer_is_rated_and_forgetting_asks_first_and_clears_the_screen(until, window, service):
    service.remember("The gate sticks.")
    ask(window, "What sticks?")
    until(window.chat.send.isEnabled)
    press(window, "Right")
    until(lambda: service.policy().signals)
    ask(window, "Forget the gate.")
    until(window.chat.send.isEnabled)
    press(window, "Show what would go…")
    until(lambda: window.findChild(ForgetDialog))
    assert service.log(Filter((Kind.FACT,)))
    window.findChild(ForgetDialog).yes.click()
    until(lambda: not window.findChild(Exchange) and not service.status().erasure_pending)
    assert service.log(Filter((Kind.FACT,))) == []


@pytest.mark.parametrize("trust", [{Job.WORD}])
def test_an_answer_shows_as_it_is_written_and_can_be_stopped(until, window, service, models):
    def complete(_, watch):
        while True:
            watch('{"thought": "", "evidence": [1], "answer": "It sticks in win')
            time.sleep(0.01)

    service.remember("The gate sticks in winter.")
    models.complete = complete
    ask(window, "When does the gate stick?")
    until(lambda: window.findChild(Exchange).reply.text() == "It sticks in")
    window.chat.stop.click()
    until(lambda: window.findChild(Exchange).reply.text() == "Stopped.")


def test_locking_takes_the_window_away_until_the_secret_is_given(until, home, empty_vault):
    owner, tasks = Owner(home, Access(empty_vault[1]), "app"), Tasks()
    shell = Shell(owner, tasks, print)
    owner.on_lock_change = partial(tasks.post, shell, shell.rebuild)
    shell.rebuild()
    first = shell.window
    first.lock.click()
    for secret in ("wrong", empty_vault[1]):
        until(lambda: shell.unlocking and shell.unlocking.isVisible() and not isValid(first))
        shell.unlocking.fields[0].setText(secret)
        shell.unlocking.yes.click()
    until(lambda: shell.window)
    assert not owner.locked
    owner.lock()
    until(lambda: not shell.window)
    shell.unlocking.hide()
    owner.close()


def test_what_a_command_forgets_leaves_the_screen(until, window, controls, service):
    service.remember("The gate sticks.")
    ask(window, "What sticks?")
    until(lambda: window.findChild(Card))
    service.forget(Selection(matching="gate"))
    controls.changed.emit(service.status())
    until(lambda: not window.findChild(Card))
