from datetime import timedelta

import pytest

from lifelog.memory.record import Filter, Kind
from lifelog.service.recording import Recording
from lifelog_models.values import Word
from tests.support.devices import Microphone
from tests.support.making import NOON, eventually
from tests.support.scripted import find_tones, silence, tone


@pytest.fixture
def microphone(service, clock):
    microphone = Microphone(clock)
    service.record({"microphone": microphone})
    reaches(service, "recording")
    return microphone


def reaches(service, state):
    eventually(lambda: service.status().state == state)


def gaps(service):
    return [
        (gap.text, (gap.end - gap.start).total_seconds())
        for gap in service.log(Filter((Kind.GAP,)))
    ]


@pytest.mark.parametrize("trust", [set()])
def test_clips_are_memorized_while_recording_goes_on(service, models, microphone):
    service.work_in_background()
    models.words = [[Word("Hello.", 5, 8)]]
    for audio in (silence(5), tone(300, 3), silence(60)):
        microphone.hear(audio)
    eventually(lambda: service.log(Filter((Kind.EPISODE,))))
    (speech,) = service.log(Filter((Kind.SPEECH,)))
    assert (speech.source, speech.start - NOON) == ("live", timedelta(seconds=5))
    assert (service.status().state, service.status().backlog) == ("recording", 0)


def test_a_pause_releases_the_device_keeps_the_clip_and_becomes_a_gap(service, clock, microphone):
    microphone.hear(tone(300, 3))
    status = service.pause()
    assert (status.state, status.backlog, microphone.open) == ("paused", 1, False)
    clock.advance(minutes=10)
    service.resume()
    reaches(service, "recording")
    assert gaps(service) == [("Lifelog was paused.", 600)]


def test_a_timed_pause_ends_by_the_walls_clock(service, clock, microphone):
    assert service.pause(timedelta(minutes=30)).paused_until == NOON + timedelta(minutes=30)
    clock.advance(minutes=31)
    reaches(service, "recording")


def test_a_pause_survives_a_restart(service, vault, clock, microphone):
    service.pause()
    service.recording.stop()
    again = Recording(vault, print, find_tones, clock)
    again.start({"microphone": microphone})
    assert (again.paused, again.recorder) == (True, None)
    again.stop()


def test_a_lost_device_is_reported_reopened_and_a_gap(service, clock, microphone):
    microphone.plugged_in = False
    reaches(service, "degraded")
    assert service.status().problems == ("The microphone is unplugged.",)
    clock.advance(seconds=40)
    microphone.plugged_in = True
    reaches(service, "recording")
    assert eventually(lambda: gaps(service)) == [("The microphone was not working.", 40)]


def test_the_time_between_two_runs_is_a_gap(service, clock, microphone):
    service.recording.stop()
    clock.advance(hours=8)
    service.record({"microphone": microphone})
    assert gaps(service) == [("Lifelog was not running.", 8 * 3600)]


def test_clips_that_cannot_be_saved_are_not_shown_as_recording(home, service, microphone):
    home.spool.write_text("a file where the folder should be")
    microphone.hear(tone(300, 35))
    reaches(service, "degraded")
    assert service.status().problems[0].startswith("Clips are not being saved.")
    home.spool.unlink()
    microphone.hear(tone(300, 5))
    service.recording.stop()
    assert [(reason, round(seconds)) for reason, seconds in gaps(service)] == [
        ("Clips could not be saved.", 20)
    ]
