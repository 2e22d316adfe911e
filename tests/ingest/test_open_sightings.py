from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from lifelog.capture.clip import Clip, Frame
from lifelog.domain.record import Filter, Kind
from lifelog.ingest.memorizer import Memorizer
from lifelog.ingest.vision.face_tracks import see
from lifelog.media.images import to_jpeg
from lifelog.vault.records.backlog import Task
from tests.support.making import NOON, face, film
from tests.support.scripted import blend

ANA, BEN = face("ana", 0.1), face("ben", 0.7)


@pytest.fixture
def watch(vault, models):
    """Clips of one run, three seconds each, as the gate hands them on."""
    memorizer, clips = Memorizer(vault, models, None), []

    def watch(*looks, after_s=1, run="run"):
        start = clips[-1].time(2 + after_s) if clips else NOON
        clip = film(models, *(looks * 3)[:3], id=f"{run}-{len(clips)}", start=start)
        if clips:
            frames = tuple(replace(frame, key=False) for frame in clip.frames)
            clip = replace(clip, frames=frames, follows=clips[-1].time(2))
        clips.append(clip)
        assert memorizer.memorize(clip)

    return watch


def stretches(vault):
    found = vault.records.find(Filter((Kind.SIGHTING,)))
    return [(r.who, (r.start - NOON).seconds, (r.end - r.start).seconds) for r in found]


def test_whoever_stays_is_one_sighting_and_is_described_once(vault, watch):
    for _ in range(10):
        watch([ANA, BEN])
    assert sorted(stretches(vault)) == [("Person 1", 0, 29), ("Person 2", 0, 29)]
    assert len(vault.records.find(Filter((Kind.FRAME,)))) == 1
    assert vault.backlog.waiting(Task.DESCRIBE) == ["run-0"]


def test_a_newcomer_gets_a_sighting_a_frame_and_a_description(vault, watch):
    watch([ANA])
    watch([ANA], [ANA, BEN], [ANA, BEN])
    assert stretches(vault) == [("Person 1", 0, 5), ("Person 2", 4, 1)]
    assert (
        len(vault.records.find(Filter((Kind.FRAME,))))
        == len(vault.backlog.waiting(Task.DESCRIBE))
        == 2
    )


def test_sitting_still_for_an_hour_is_presence_and_an_empty_room_is_not(vault, watch):
    watch([ANA])
    watch([ANA], after_s=3600)
    watch([])
    watch([ANA], after_s=3600)
    assert [(who, length) for who, _, length in stretches(vault)] == [
        ("Person 1", 3604),
        ("Person 1", 2),
    ]


def test_looking_away_for_a_minute_ends_nothing(vault, watch):
    watch([ANA])
    watch([])
    watch([ANA], after_s=60)
    assert stretches(vault) == [("Person 1", 0, 67)]


def test_a_turned_head_is_no_stranger_but_another_face_in_the_chair_is(vault, watch):
    watch([ANA])
    watch([face(blend(ana=0.5, aside=0.87), 0.1)])
    watch([face("ben", 0.1)])
    assert stretches(vault) == [("Person 1", 0, 5), ("Person 2", 6, 2)]


def test_another_run_begins_another_sighting(vault, watch):
    watch([ANA])
    watch([ANA], run="after-a-pause")
    assert [who for who, _, _ in stretches(vault)] == ["Person 1"] * 2


def test_a_sighting_that_was_deleted_is_begun_anew(vault, watch):
    watch([ANA])
    vault.db.run("DELETE FROM records WHERE kind = 'sighting'")
    watch([ANA])
    assert stretches(vault) == [("Person 1", 3, 2)]


def test_who_stays_in_place_is_recognised_now_and_then_so_a_swap_still_shows(models):
    noise = np.random.default_rng(0).integers(0, 255, (30, 60, 80), np.uint8)  # So it is no photo.
    frames = tuple(Frame(at, to_jpeg(Image.fromarray(view))) for at, view in enumerate(noise))
    models.faces = {frame.jpeg: [ANA if frame.at < 10 else face("ben", 0.1)] for frame in frames}
    find, printed = models.find_faces, []
    models.find_faces = lambda jpeg: printed.append(jpeg) or find(jpeg)
    tracks = see(Clip(id="run-1", source="live", start=NOON, frames=frames, follows=NOON), models)
    assert sorted((t.times[0], t.times[-1]) for t in tracks) == [(0, 14), (16, 28)]
    assert len(printed) == 4
