"""What an owner does in their first week, each from the window."""

import json
from datetime import timedelta

import pytest
from PIL import Image

from benchmarks.support.basics import eventually
from lifelog.capture.clip import Frame
from lifelog.domain.record import Filter, Kind
from lifelog.llm.jobs import Job
from lifelog.media.audio import from_opus
from lifelog_ui.kit.pictures import Picture
from lifelog_ui.parts.cards import Card
from lifelog_ui.parts.enrolment import Enrolment
from tests.support.home_life import fact
from tests.support.making import NOON, face, files_holding, picture, talk
from tests.support.making import recording as film_file
from tests.support.scripted import pitch

WITH_NOTES = pytest.mark.parametrize("trust", [{Job.EXTRACT, Job.JUDGE}])


def speech(service):
    return [(record.who, record.text) for record in service.records.find(Filter((Kind.SPEECH,)))]


def test_1_set_up_enrol_and_get_a_cited_answer(launch, service, models, devices, empty_vault):
    service.scheduler.start()
    user, microphone = launch(empty_vault[1]), devices.microphone
    user.sees("Welcome to Lifelog", "Encrypted, on this machine alone")
    user.press("Continue")
    user.press("I agree, and I will tell the people around me")
    user.press("Continue")
    user.sees("Camera and microphone")
    user.press("Continue")
    user.sees("All of it is installed.")
    user.press("Continue")
    user.sees(empty_vault[1])
    user.press("I have kept my recovery key")
    user.press("Continue")
    user.sees("Disks fail.")
    user.press("Skip for now")
    user.type("Your name", "Tom")
    user.all(Enrolment)[0].seconds = 1
    voice = talk(models, (300, "This is my voice.")).audio
    user.press("Record 8 seconds")
    user.until(lambda: service.recording.recorder)
    user.sees("Face the camera and talk")
    microphone.hear(voice)
    user.sees("Lifelog now knows your voice.")
    assert not service.setup.has_consent()
    user.press("Continue")
    user.press("Start recording")
    user.until(lambda: service.status.read().state == "recording")
    microphone.hear(talk(models, (300, "My passport is in the desk drawer.")).audio)
    service.recording.flush()
    eventually(lambda: len(speech(service)) == 2)
    assert "desk drawer" in user.say("Where is my passport?").reply.text()
    assert user.all(Card)[0].record.who == "Tom"
    assert not user.window.sidebar.entries["setup"].isVisible()


def test_2_play_a_promise_and_ask_what_came_next(user, life, clock):
    life.hear((300, "I promise to fix the fence."), (500, "Do it before the storm."))
    clock.advance(days=1)
    assert "fix the fence" in user.say("What did I promise yesterday?").reply.text()
    user.press("Play")
    user.until(lambda: user.played)
    assert pitch(from_opus(user.played[0])) == 300
    assert "before the storm" in user.say("And what did she answer?").reply.text()
    user.press("Show in the timeline")
    transcript = user.find("Transcript")
    user.until(lambda: transcript.key == life.service.records.find(Filter((Kind.SPEECH,)))[0].id)


@WITH_NOTES
def test_3_a_deadline_now_and_before(user, living):
    living.verdicts["deadline"] = "change"
    living.say("Ana: The deadline is 5 May.", facts=[fact("The deadline is 5 May.")])
    living.say("Ana: The deadline is now 9 May.", facts=[fact("The deadline is 9 May.")], days=1)
    living.settle()
    assert "9 May" in user.say("When is the deadline now?").reply.text().splitlines()[0]
    assert "5 May" in user.say("What was it before?").reply.text()
    user.press("Memory")
    user.pick("Facts", "9 May")
    user.sees("History", "The deadline is 5 May.", "No longer holds")


def test_4_keys_are_shown_in_a_frame_or_were_not_seen(user, life, models):
    models.things[frame := picture("red")] = {"keys": (0.25, 0.25, 0.25, 0.25)}
    life.hear((300, "Nice weather today."), frames=(Frame(0, frame, True),))
    found = user.say("Where did I put my keys?")
    record, *box = found.findChild(Picture).record.split()
    assert (life.service.records.media(record), box) == (frame, ["0.2500"] * 4)
    unseen = user.say("Where did I put my umbrella?")
    assert not unseen.answer.answered and not unseen.findChild(Card)


def test_5_a_meeting_that_never_was_differs_from_a_paused_hour(user, recording, service, clock):
    user.menu("Pause", "Pause for an hour")
    user.sees("Paused until 13:00")
    clock.advance(minutes=59)
    user.press("Resume")
    user.until(lambda: user.window.state.headline.text() == "Recording")
    never = user.say("What was decided at the budget meeting?").reply.text()
    paused = user.say("What happened today between 12:10 and 12:50?").reply.text()
    assert "not recording" in paused and "paused" in paused and "not recording" not in never


def test_6_everyone_who_came_by_is_listed(user, living, clock):
    names = ["Ana", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus"]
    clock.advance(days=1)
    living.say(*(f"{name}: Hello there." for name in names))
    clock.advance(days=2)
    answer = user.say("Who came by on Tuesday, and for how long?").reply.text()
    assert [line.partition(" was there for ")[0] for line in answer.splitlines()] == names
    user.press("Timeline")
    user.sees("Who was there", *(f"{name} was there for" for name in names))


@WITH_NOTES
def test_7_the_evening_digest_and_its_promises(user, living, clock):
    living.say("Ana: I will water the ferns.", facts=[fact("Ana will water the ferns.", "promise")])
    user.press("Settings")
    user.choose("Evening digest", "20:00")
    user.until(lambda: living.service.settings.evening_digest)
    assert not user.notified
    clock.advance(hours=8)
    user.until(lambda: user.notified)
    user.tray.messageClicked.emit()
    user.press("Done: Ana will water the ferns.")
    user.sees_no("Open promises")
    assert living.facts() == {"Ana will water the ferns.": ("done", 1)}
    user.controls.poll()
    user.rests()
    assert len(user.notified) == 1 and "ferns" not in user.notified[0]


def test_8_a_stranger_is_named_once(user, life):
    life.hear((300, "The parcel is here."))
    user.press("People")
    user.sees("Person 1", "Stranger")
    user.pick("People")
    user.press("Name…")
    user.type("Their name", "Sam", enter=True)
    user.find("Rename…")
    life.hear((300, "I am out of sight."))
    user.press("Timeline")
    user.pick("Conversations", "Sam")
    user.sees("Sam, The parcel is here.", "Sam, I am out of sight.")


def test_9_split_merge_and_undo(user, life):
    seen = [life.see(face("ana"), day=day)[0] for day in (0, 1)]
    life.service.people.rename("Person 1", "Ana")
    user.press("People")
    user.pick("People")
    user.tab("Faces")
    user.pick("Faces")
    user.press("Split off")
    user.sees("Split off as a new person.")
    user.rests()
    assert life.who(*seen) == ["Ana", "Person 2"]
    user.menu("More about them", "Merge with…")
    user.pick("The same person", "Person 2")
    user.press("Merge")
    user.sees("Merged into one person.")
    assert life.who(*seen) == ["Ana", "Ana"]
    user.press("Undo")
    user.until(lambda: life.who(*seen) == ["Ana", "Person 2"])
    user.sees("Undone: the merge.")
    user.press("All people")
    user.pick("People", "Ana")
    user.pick("Faces")
    user.press("Not them")
    user.sees("Not seen yet")


@WITH_NOTES
def test_10_a_correction_and_the_television_change_answers(user, living):
    living.say("Ana: The tickets cost fifty euros.")
    nuts = [fact("Host is allergic to nuts.")]
    living.say("Host: I am allergic to nuts.", facts=nuts)
    user.press("Timeline")
    user.pick("Conversations", "Ana")
    user.pick("Transcript", "fifty")
    user.press("Correct…")
    user.type("What was said", "The tickets cost fifteen euros.")
    user.press("Save")
    user.sees("Corrected.")
    answer = user.say("What do the tickets cost?").reply.text()
    assert "fifteen" in answer and "fifty" not in answer
    before = user.say("Who is allergic to nuts?").answer
    user.press("People")
    user.pick("People", "Host")
    user.until(lambda: "Host" in user.texts())
    user.menu("More about them", "This is the television")
    user.sees("Host (television)")
    after = user.say("Who is allergic to nuts?").answer
    assert [any(c.kind is Kind.FACT for c in a.citations) for a in (before, after)] == [True, False]
    assert "television" in after.answer


def test_11_a_call_a_headset_sleep_and_a_game(user, devices, service, clock, machine, models):
    devices.has_camera = True
    service.scheduler.start()
    user.press("Start recording…")
    user.press("Start recording")
    user.sees("Microphone, camera")
    user.press("Turn the camera off")
    user.sees("The camera is off")
    user.until(lambda: user.controls.status.devices == ("microphone",))
    assert (devices.camera_open, user.notified) == (False, [])
    devices.microphone.plugged_in = False
    user.sees("The microphone is unplugged.")
    assert user.notified == ["Lifelog has a problem: The microphone is unplugged."]
    devices.microphone.plugged_in = True
    user.sees_no("unplugged")
    clock.advance(hours=8)
    user.press("Timeline")
    user.sees("The machine was asleep.", "The camera was switched off.")
    machine.gaming = True
    devices.microphone.hear(talk(models, (300, "Cover me.")).audio)
    service.recording.flush()
    user.sees("1 clip is waiting: the GPU is busy")


def test_12_the_last_minutes_go_with_the_clips_that_wait(
    user, recording, life, service, devices, models, clock, home
):
    life.hear((300, "This was long ago."), day=-1)
    life.hear((300, "The safe code is zebra."))
    user.say("What is the safe code?")
    clock.advance(seconds=5)
    devices.microphone.hear(talk(models, (300, "Another secret.")).audio)
    user.menu("More", "Forget the last", "15 minutes…")
    user.sees("The safe code is zebra.", "1 waiting clip")
    user.press("Forget for good")
    user.sees("Forgotten")
    user.rests()
    assert not user.shows("zebra") and not user.shows("safe code")
    assert speech(service) == [("Person 1", "This was long ago.")]
    assert (service.status.read().erasure_pending, service._spool.waiting()) == (False, [])


def test_13_a_guest_says_no(user, life, tmp_path):
    life.hear((300, "Welcome in."), (500, "I would rather not be recorded."))
    life.service.people.rename("Person 2", "Gus")
    user.press("People")
    user.pick("People", "Gus")
    user.tab("Voice")
    user.sees("I would rather not be recorded.")
    (folder := tmp_path / "for Gus").mkdir()
    user.menu("More about them", "Export what is held…")
    user.give_file(folder)
    user.sees("not encrypted")
    assert files_holding(folder, b"rather not") and not files_holding(folder, b"Welcome")
    user.menu("More about them", "Exclude…")
    user.press("Erase and exclude")
    user.sees("Excluded")
    user.rests()
    life.hear((500, "I am back."))
    assert not [text for _, text in speech(life.service) if text != "Welcome in."]
    assert not user.shows("rather not")


def test_14_a_video_is_dropped_in_and_all_is_exported(user, models, service, tmp_path):
    """Restoring on a new machine is in test_shell.py."""
    sound, images = talk(models, (300, "Look at the waves.")).audio, [Image.new("RGB", (64, 48))]
    made = (NOON - timedelta(30)).isoformat()
    video = film_file(tmp_path / "beach.mkv", sound, images * 20, creation_time=made)
    (broken := tmp_path / "broken.mp4").write_text("no video")
    user.press("Timeline")
    user.sees("Nothing was recorded on this day")
    assert not user.drop(user.window.views["timeline"], "https://example.org/clip.mp4")
    assert user.drop(user.window.views["timeline"], video, broken)
    user.sees("broken.mp4", "1 file was imported.")
    user.press("Close")
    user.pick("Conversations", "beach.mkv")
    user.sees("Look at the waves.")
    user.press("Settings")
    user.tab("Privacy")
    user.press("Export…")
    user.give_file(tmp_path)
    user.sees("not encrypted", "lifelog-export")
    (file,) = tmp_path.glob("lifelog-export-*/records.jsonl")
    exported = {json.loads(line)["id"] for line in file.read_text().splitlines()}
    assert exported == {record.id for record in service.records.find(Filter())}
