from datetime import timedelta

import numpy as np
import pytest
from PySide6.QtWidgets import QCheckBox

from lifelog.domain.record import Filter, Kind
from lifelog.llm.jobs import Job
from lifelog.vault.forget.select import Selection
from lifelog_models.types import Word
from lifelog_ui.quick.shortcut import GlobalShortcut
from tests.support.calendars import calendar, meeting
from tests.support.home_life import fact
from tests.support.making import NOON, files_holding, transcript
from tests.support.scripted import silence, tone
from tests.support.user import User


def test_a_reminder_is_added_notifies_and_is_snoozed_moved_and_ticked_off(user, service, clock):
    user.sees("Nothing is due.")
    user.press("Add a reminder…")
    user.type("What to do", "Call the <b>vet</b>")
    user.type("When", "01/02/2026")
    user.sees("can be day-month or month-day")
    user.type("When", "3pm")
    user.sees("Due: Today, 15:00")
    user.press("Save")
    user.sees("Due today", "Call the <b>vet</b>")
    clock.advance(hours=3)
    user.sees("Overdue", "A reminder is due.")
    assert user.notified == ["Reminder: A reminder is due."]
    user.menu("More about Call the <b>vet</b>", "Remind me in an hour")
    user.sees("Snoozed until Today, 16:00")
    user.menu("More about Call the <b>vet</b>", "Edit, or give another date…")
    user.type("When", "tomorrow")
    user.sees("Due: Tomorrow")
    user.press("Save")
    user.sees("Coming")
    user.press("Memory")
    user.sees("Promise · Due: Tomorrow")
    user.press("Today")
    user.find("Done: Call the <b>vet</b>", QCheckBox).click()
    user.sees("Nothing is due.")


def test_a_notification_has_words_only_if_allowed_and_unlocked(user, service, clock, machine):
    service.config.change({"reminder_words": True})
    for hours, text in ((1, "Feed <the> cat"), (2, "Buy a ring")):
        service.agenda.add(text, NOON + timedelta(hours=hours))
    clock.advance(hours=1)
    user.until(lambda: user.notified)
    machine.screen_locked = True
    clock.advance(hours=1)
    user.until(lambda: len(user.notified) == 2)
    assert user.notified == ["Reminder: Feed &lt;the&gt; cat", "Reminder: A reminder is due."]


@pytest.mark.parametrize("trust", [set(Job)])
def test_today_has_yesterday_the_calendar_and_promises_with_their_evidence(
    user, living, service, clock, tmp_path
):
    drill = fact("Ana will bring the drill.", "promise")
    living.say("Ana: I will bring the drill.", "Ben: The shelf is crooked.", facts=[drill])
    living.say("Ben: Good morning.", days=1)
    event = meeting("Shelf day", "20260303T160000", "20260303T170000", guests=["Ana"])
    user.press("Settings")
    user.tab("Folders")
    user.press("Add a calendar…")
    user.give_file(calendar(tmp_path / "home.ics", event))
    user.find("Remove")
    user.press("Today")
    user.sees("Shelf day", "Ana last said this", "Promised by others", "Overheard")
    user.sees("Who was here", "Yesterday", "crooked")
    user.press("Accept")
    user.sees_no("Overheard")
    user.rests()
    user.press("Show the evidence")
    user.sees("From the calendar home.ics", "With Ana")
    user.press("Close")
    user.press("Show the evidence", nth=1)
    user.sees("Ana, I will bring the drill.")
    service.forgetting.forget(Selection(person="Ana"))
    user.press("Today")
    user.sees_no("drill")


def test_the_box_asks_in_chat_and_chat_suggests_what_it_can_answer(user, service):
    service.agenda.add("Pay the rent", NOON + timedelta(1))
    user.type("Ask about anything I saw or heard", "What do I have to do tomorrow?", enter=True)
    user.sees("Pay the rent. Due Tuesday 3 March 2026 at 12:00.")
    user.press("New conversation")
    user.find("What do I have to do tomorrow?")


def test_folders_are_chosen_and_the_notes_say_that_they_are_plain(user, service, tmp_path):
    for name in ("inbox", "notes"):
        (tmp_path / name).mkdir()
    transcript(tmp_path / "inbox/call.jsonl", ("Ana", "The numbat is asleep."))
    (tmp_path / "inbox/bad.vtt").write_text("?")
    user.press("Settings")
    user.tab("Folders")
    user.press("Add a folder…")
    user.give_file(tmp_path / "inbox")
    user.find("Remove")
    user.press("Choose a folder…")
    user.give_file(tmp_path / "notes")
    user.sees("The pages are plain text.")
    user.press("Write the pages")
    user.find("Turn off")
    service.scheduler.start(describe=False)
    user.until(
        lambda: service.scheduler.watching.wake() or files_holding(tmp_path / "notes", b"numbat")
    )
    user.sees("bad.vtt was not imported")
    assert len(user.notified) == 1 and "bad.vtt" not in user.notified[0]


def test_the_shortcut_opens_a_popup_that_keeps_a_note_and_answers(user, service):
    grabbed, window = {}, user.window

    def grab(held, key, pressed):
        grabbed["+".join([*held, key])] = pressed
        return None if key == "X" else grabbed.clear

    shortcut = GlobalShortcut(window.context, grab)
    shortcut.pressed.connect(window.context.popup_wanted)
    window.hide()
    grabbed["Ctrl+Alt+K"]()
    window.popup.context = window.context
    asker = User(window.popup)
    asker.type("Ask, or write a note", "The ladder is in the loft.")
    asker.press("Keep as a note")
    asker.sees("Remembered: The ladder is in the loft.")
    asker.type("Ask, or write a note", "Where is the ladder?", enter=True)
    asker.sees("Quoted word for word")
    assert not window.isVisible()
    asker.press("Open in Chat")
    user.sees("Where is the ladder?")
    window.quick_ask()
    assert not asker.shows("loft")
    window.popup.close()
    window.context.configure({"shortcut": "alt + super + x"})
    user.until(lambda: shortcut.problem)
    assert list(grabbed) == ["Alt+Meta+X"]


def test_just_heard_shows_each_utterance_and_stores_and_costs_nothing(
    user, recording, service, devices, models
):
    listeners = service.recording.monitor._listeners
    assert not listeners
    user.press("Just heard")
    user.until(lambda: listeners)
    models.words = [[Word(" Mind", 0, 1), Word(" the gap.", 1, 2)]]
    devices.microphone.hear(np.concatenate([tone(300, 2), silence(2)]))
    user.sees("Mind the gap.")
    assert not service.records.find(Filter((Kind.SPEECH,))) and not service.people.all()
    user.press("Just heard")
    user.until(lambda: not listeners)
    user.press("Just heard")
    assert not user.shows("Mind the gap.")
    user.press("Just heard")
