import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from lifelog.domain.record import Filter, Kind
from lifelog.errors import LifelogError
from lifelog.llm.jobs import Job
from lifelog_ui.chat.exchange import Exchange
from lifelog_ui.parts.cards import Card
from tests.support.making import picture, talk
from tests.support.scripted import silence

ENTRY = "Ask, or tell me something"


@pytest.fixture
def user(user):
    user.press("Chat")
    return user


@pytest.mark.parametrize("trust", [{Job.WORD}])
def test_an_answer_shows_as_it_is_written_and_can_be_stopped(user, service, models):
    def complete(_, watch):
        while True:
            watch("It sticks in win")
            time.sleep(0.01)

    service.chat.remember("The gate sticks in winter.")
    models.complete = complete
    user.type(ENTRY, "When does the gate stick?", enter=True)
    user.until(lambda: "It sticks in" in user.texts() and user.all(Card))
    user.press("Stop")
    user.sees("Stopped.")
    assert "It sticks in" not in user.texts() and not service.chat.conversations()


@pytest.mark.parametrize("trust", [set()])
def test_a_model_that_only_quotes_says_so_and_offers_to_remember(user, service):
    user.sees("I can only quote")
    assert not user.say("The gate sticks in winter.").answer.changes
    user.press("Remember it")
    user.sees("Remembered: The gate sticks in winter.")
    user.say("When does the gate stick?")
    user.sees("Quoted word for word")


def test_a_failure_is_shown_and_the_question_kept(user, service):
    def fail(*_):
        raise LifelogError("The disk is full.")

    service.chat.send = fail
    assert user.say("Anything?").problem.text() == "The disk is full."
    assert user.find(ENTRY).text() == "Anything?"


def test_a_stated_fact_is_cited_once_with_its_steps_and_rated(user, service):
    service.chat.remember("The bins go out on Tuesday.")
    user.say("When do the bins go out?")
    texts = [label.text() for label in user.all(Card)[0].findChildren(QLabel)]
    assert "You told me" in texts[1]
    assert sum("The bins go out on Tuesday." in text for text in user.texts()) == 1
    assert not user.shows("Searched for")
    user.press("1 search step")
    user.sees("Searched for “When do the bins go out?”")
    user.press("Wrong")
    user.until(lambda: service.learning.policy().signals)
    assert user.find("Wrong").isChecked() and not user.find("Right").isChecked()


def test_an_earlier_conversation_is_read_in_parts_followed_up_and_undone(user, service):
    first = service.chat.send("Remember: The gate sticks in winter.")
    for number in range(6):
        service.chat.ask(f"What is in box {number}?", first.conversation)
    user.pick("Earlier conversations", "Remember: The gate")
    user.sees("box 0", "box 5")
    assert len(user.all(Exchange)) == 6
    user.press("Show earlier messages")
    user.sees("Remembered: The gate sticks in winter.")
    assert user.say("What sticks?").answer.conversation == first.conversation
    user.press("Undo")
    user.sees("Undone.")
    assert service.records.find(Filter((Kind.FACT,))) == []


def test_a_dropped_photo_goes_with_the_message(user, service, tmp_path):
    (photo := tmp_path / "bike.jpg").write_bytes(picture("blue"))
    assert user.drop(user.window.views["chat"], photo)
    (change,) = user.say("This is my bike.").answer.changes
    assert [r.kind for r in service.records.get(change.fact.evidence)] == [Kind.MESSAGE, Kind.FRAME]


@pytest.mark.parametrize("words", ["Where is the ladder?", "Forget everything."])
def test_only_a_spoken_question_is_sent_and_neither_is_recorded(
    user, recording, service, devices, models, words
):
    user.press("Ask by voice")
    user.until(lambda: service.recording.monitor._followers)
    devices.microphone.hear(talk(models, (300, words)).audio)
    devices.microphone.hear(silence(1))
    user.find("Ask by voice")
    user.rests()
    asked = words.endswith("?")
    assert [chat.text for chat in service.chat.conversations()] == [words] * asked
    assert user.find(ENTRY).text() == words * (not asked)
    service.recording.flush()
    assert service._spool.waiting() == []


def test_forgetting_from_chat_asks_first_and_a_stray_enter_says_no(user, service):
    service.chat.remember("The gate sticks.")
    user.say("Forget the gate.")
    user.press("Show what would go…")
    user.find("Forget for good")
    QTest.keyClick(user.front.focusWidget(), Qt.Key.Key_Return)
    user.rests()
    assert user.front is user.window and service.records.find(Filter((Kind.FACT,)))
    user.press("Show what would go…")
    user.press("Forget for good")
    user.sees("Forgotten")
    user.rests()
    assert not user.shows("gate") and service.records.find(Filter((Kind.FACT,))) == []


def test_a_conversation_is_forgotten_but_not_what_it_cited(user, life, service):
    life.hear((300, "The gate sticks."))
    user.say("What sticks?")
    user.press("Forget conversation…")
    user.press("Forget for good")
    user.sees("Forgotten: 2 records", "Ask about anything")
    assert [record.kind for record in service.records.find(Filter())] == [Kind.SPEECH]
