"""What the window and the icon show stays true while other things go on."""

import threading
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLabel, QPushButton

from lifelog.domain.record import Filter, Kind
from lifelog.vault.forget.select import Selection
from lifelog_models.types import Role
from lifelog_ui.parts.cards import Card
from lifelog_ui.parts.forgetting import ForgetDialog
from lifelog_ui.parts.preview import Preview
from lifelog_ui.timeline.view import TimelineView
from tests.support.making import NOON, face, transcript


@contextmanager
def busy(vault):
    """As during an erasure."""
    with vault.db.lock:
        yield


def test_the_icon_and_the_holds_do_not_wait_for_the_vault(
    user, recording, vault, clock, machine, devices
):
    user.controls.pauses[0].trigger()
    user.sees("Paused until")
    user.rests()
    with busy(vault):
        clock.advance(minutes=16)
        user.until(lambda: user.tray.toolTip() == "Lifelog: Recording")
        machine.free_gb = 0.1
        user.until(lambda: "Paused: the disk is nearly full" in user.tray.toolTip())
        assert not devices.microphone.open


def test_a_pause_ends_a_preview_for_good_and_blanks_it(user, recording, devices):
    devices.has_camera = True
    user.press("Settings")
    user.press("Test the devices")
    (preview,) = user.all(Preview)
    user.until(lambda: not preview.picture.pixmap.isNull())
    user.controls.pauses[2].trigger()
    user.sees("has released the camera", "has released the microphone")
    user.rests()
    assert preview.picture.pixmap.isNull() and not (devices.camera_open or devices.microphone.open)


def test_forgetting_closes_a_dialog_that_holds_the_words(user, service):
    service.chat.remember("The safe code is 4711.")
    user.press("Memory")
    user.press("Edit…")
    assert user.front is not user.window
    service.forgetting.forget(Selection(everything=True))
    user.until(lambda: user.front is user.window)


def test_undo_takes_back_only_what_it_names_and_does_not_repeat(user, service):
    fact = service.chat.remember("The gate sticks.")
    user.press("Memory")
    user.press("Pin")
    user.sees("Pinned.")
    service.records.edit(fact.id, "The door sticks.")
    user.press("Undo")
    user.sees("nothing was undone")
    (kept,) = service.records.find(Filter((Kind.FACT,)))
    assert (kept.text, kept.pinned) == ("The door sticks.", True)
    own = [keys for keys in user.window.findChildren(QShortcut) if keys.parent() is user.window]
    assert own and not any(keys.autoRepeat() for keys in own)


def test_the_set_up_and_the_settings_show_one_download(launch, service):
    def install(progress):
        progress("whisper.bin", 5_000_000, 20_000_000)
        go.wait()

    def offers():
        return [b for b in user.all(QPushButton) if b.accessibleName().startswith("Download")]

    stock, go = replace(service.models.stock(), roles=dict.fromkeys(Role)), threading.Event()
    service.models.stock, service.models.install = lambda: stock, install
    service.setup.finish_steps("welcome", "consent", "devices")
    user = launch()
    try:
        user.until(offers)[0].click()
        user.window.go("settings", "models")
        user.sees("Writes down speech", "5.0 MB of 20.0 MB")
        assert user.find("Stop") and not offers()
    finally:
        go.set()
    user.until(offers)


def test_cards_and_search_results_follow_a_correction(user, life, service):
    def on_cards():
        return " ".join(w.text() for card in user.all(Card) for w in card.findChildren(QLabel))

    life.hear((300, "The gate code is 4711."))
    (turn,) = service.records.find(Filter((Kind.SPEECH,)))
    user.press("Timeline")
    user.type("Search all days", "gate")
    user.sees("4711")
    user.say("What is the gate code?")
    assert user.shows("4711") and "Person 1" in on_cards()
    service.records.edit(turn.id, "The gate code is private.")
    user.until(lambda: "private" in on_cards() and "4711" not in on_cards())
    user.press("Timeline")
    user.sees("The gate code is private.")


def test_a_stretch_is_forgotten_on_a_day_with_nothing_to_draw(user, service):
    service.chat.remember("The safe code is 4711.")
    user.press("Timeline")
    user.sees("Nothing was recorded on this day")
    user.window.views["timeline"]._begin_sweep()
    user.press("Forget this stretch…")
    user.sees("4711")


def test_a_search_takes_the_latest_days_first_and_the_rest_once_they_are_read(user, life, service):
    life.hear((300, "The old gate sticks."), day=-3)
    life.hear((300, "The new gate sticks."))
    service.search.indexed_since = lambda: NOON.replace(hour=0)
    user.press("Timeline")
    user.type("Search all days", "gate")
    user.sees("new gate", "Earlier days are still being read")
    assert not user.shows("old gate")
    service.search.indexed_since = lambda: None
    user.sees("old gate", " results")


def test_portraits_and_last_meetings_follow_new_and_forgotten_records(life, service):
    assert service.people.acquaintances() == []
    for day in (0, 1):
        life.see(face("ana"), day=day)
        (ana,) = service.people.acquaintances()
        assert ana.portrait and (ana.last_met.date() - NOON.date()).days == day
    first, second = service.records.find(Filter((Kind.SIGHTING,)))
    service.forgetting.forget(Selection(ids=(second.id,)))
    (ana,) = service.people.acquaintances()
    assert (ana.portrait, ana.last_met) == (first.id, first.end)


def test_doubtful_records_are_shown_apart_and_go_only_when_ticked(user, service):
    for text in ("The garden is wet.", "The gardener is late."):
        service.chat.remember(text)
    dialog = ForgetDialog(user.window.context, user.window, Selection(matching="garden"), "Forget?")
    user.until(dialog.take_doubtful.isVisible)
    assert dialog.take_doubtful.text() == "Also forget 2 records that may be meant"
    assert not any("gardener" in str(row) for row in dialog.rows.rows)
    dialog.take_doubtful.click()
    user.sees("4 records")
    user.press("Forget for good")
    user.until(lambda: not service.records.find(Filter()))


def test_a_forgotten_file_is_imported_again_only_when_asked_for(user, service, tmp_path):
    file = transcript(tmp_path / "a.jsonl", ("Ana", "Marzipan."))
    service.intake.import_files([file], describe=False)
    service.forgetting.forget(Selection(matching="marzipan"))
    user.press("Timeline")
    user.drop(user.all(TimelineView)[0], file)
    user.sees("it was imported before, and then forgotten")
    user.press("Bring back what was forgotten")
    user.until(lambda: service.records.find(Filter((Kind.SPEECH,))))
