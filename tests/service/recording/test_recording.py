import shutil
import threading
import time

from benchmarks.support.basics import eventually
from lifelog.domain.problems import Problem
from lifelog.domain.record import Filter, Kind
from lifelog.errors import DeviceError
from lifelog_models.types import Word
from tests.support.devices import Microphone
from tests.support.making import NOON, picture
from tests.support.scripted import silence, tone


def speech(service):
    return [
        (r.text, (r.start - NOON).total_seconds())
        for r in service.records.find(Filter((Kind.SPEECH,)))
    ]


def test_clips_are_memorized_while_recording_goes_on(service, models, microphone):
    service.scheduler.start()
    models.words = [[Word("Hello.", 5, 8)]]
    for audio in (silence(5), tone(300, 3), silence(60)):
        microphone.hear(audio)
    (episode,) = eventually(lambda: service.records.find(Filter((Kind.EPISODE,))))
    assert (speech(service), episode.source) == ([("Hello.", 5)], "live")
    assert (service.status.read().state, service.status.read().backlog) == ("recording", 0)


def test_a_lost_device_is_reported_reopened_and_a_gap(service, clock, microphone, reaches, gaps):
    microphone.plugged_in = False
    reaches("degraded")
    assert service.status.read().problems == (Problem("The microphone is unplugged."),)
    clock.advance(seconds=40)
    assert eventually(gaps) == [("The microphone was not working.", 40)]  # While it lasts.
    clock.advance(seconds=20)
    microphone.plugged_in = True
    reaches("recording")
    assert gaps() == [("The microphone was not working.", 60)]


def test_a_busy_camera_leaves_the_microphone_recording(service, models, clock, microphone):
    def busy():
        raise DeviceError("The camera is busy.")
        yield

    service.recording.stop()
    service.devices.record({"microphone": microphone, "camera": busy})
    eventually(lambda: service.status.read().problems == (Problem("The camera is busy."),))
    microphone.hear(tone(300, 3))
    assert (service.status.read().state, service.status.read().devices) == (
        "degraded",
        ("microphone",),
    )
    assert service.devices.pause().backlog == 1


def test_a_camera_that_hangs_is_reported_within_ten_seconds(service, microphone):
    def hanging():
        yield picture()
        while True:
            time.sleep(0.01)
            yield None

    service.recording.stop()
    service.devices.record({"microphone": microphone, "camera": hanging})
    eventually(lambda: "camera" in service.status.read().devices)
    microphone.hear(silence(10))
    assert service.status.read().problems == (
        Problem("The camera does not respond. Plug it in again."),
    )


def test_a_camera_that_is_slow_to_open_is_a_gap_and_only_later_a_problem(service, microphone, gaps):
    def opening():
        while True:
            time.sleep(0.01)
            yield None

    service.recording.stop()
    service.devices.record({"microphone": microphone, "camera": opening})
    microphone.hear(silence(12))
    recorder = service.recording.recorder
    assert (recorder.problems(), recorder.starting()) == ([], True)
    assert recorder.working() == ("microphone",)
    microphone.hear(silence(20))
    assert recorder.problems() == [Problem("The camera does not respond. Plug it in again.")]
    assert ("The camera was not working.", 32) in gaps()


def test_sleep_closes_the_clip_is_a_gap_and_reopens_the_device(
    service, models, clock, microphone, gaps
):
    microphone.hear(tone(300, 3))
    clock.advance(hours=8)
    eventually(lambda: microphone.openings == 2)
    microphone.hear(tone(300, 2))
    service.recording.flush()
    models.words = [[Word("Before.", 0, 3)], [Word("After.", 0, 2)]]
    service.upkeep.run(describe=False)
    assert speech(service) == [("Before.", 0), ("After.", 3 + 8 * 3600)]
    assert gaps() == [("The machine was asleep.", 8 * 3600)]


def test_the_time_between_two_runs_is_a_gap(service, clock, microphone, gaps):
    service.recording.stop()
    clock.advance(hours=8)
    service.devices.record({"microphone": microphone})
    assert gaps() == [("Lifelog was not running.", 8 * 3600)]


def test_a_flush_leaves_whole_clips_and_no_gap(home, service, microphone, gaps):
    microphone.hear(tone(300, 10))
    eventually(lambda: list(home.spool.glob("*.piece")))
    service.recording.flush()
    assert [file.suffix for file in home.spool.iterdir()] == [".clip"]
    microphone.hear(tone(300, 2))
    assert (service.devices.pause().backlog, microphone.openings, gaps()) == (2, 1, [])


def test_the_next_run_finishes_what_a_crash_has_left(
    tmp_path, home, service, start_service, vault, models, clock, microphone, gaps
):
    microphone.hear(tone(300, 14))
    eventually(lambda: len(list(home.spool.glob("*.piece"))) == 5)
    left = shutil.copytree(home.spool, tmp_path / "left")
    service.recording.stop()
    shutil.rmtree(home.spool)
    left.rename(home.spool)
    vault.state.recorded_until.set(NOON)
    clock.advance(seconds=60)
    again = start_service()
    again.devices.record({"microphone": microphone})
    again.recording.stop()
    models.words = [[Word("Kept.", 0, 12)]]
    again.upkeep.run(describe=False)
    assert (speech(again), list(home.spool.iterdir())) == ([("Kept.", 0)], [])
    assert gaps() == [("Lifelog was not running.", 61.5)]


def test_clips_that_cannot_be_saved_are_not_shown_as_recording(
    home, service, microphone, reaches, gaps
):
    home.spool.write_text("a file where the folder should be")
    microphone.hear(tone(300, 35))
    ((reason, seconds),) = eventually(gaps)
    assert (reason, round(seconds)) == ("Clips could not be saved.", 20)
    assert service.status.read().problems[0].cause.startswith("Clips are not being saved.")
    home.spool.unlink()
    microphone.hear(tone(300, 30))
    reaches("recording")


def test_recording_that_is_asked_for_during_a_sample_outlasts_it(service, clock, reaches):
    feeds = {"microphone": Microphone(clock)}
    service.recording.sample(feeds, 0, lambda _: service.devices.record(feeds), threading.Event())
    reaches("recording")
