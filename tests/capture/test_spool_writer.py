import tracemalloc
from datetime import timedelta, timezone

import numpy as np
import pytest

from lifelog.capture.spool import Spool
from lifelog.capture.spool_recovery import recover
from lifelog.capture.spool_writer import CROWDED_BYTES, SpoolWriter
from lifelog.crypto.sealing import new_key
from lifelog_models.types import SAMPLE_RATE
from tests.support.damage import flip
from tests.support.making import NOON, files_holding, picture
from tests.support.scripted import find_tones, pitch, silence, tone

TALK = np.concatenate([tone(300, 24), silence(1), tone(500, 30)])


@pytest.fixture
def spool(tmp_path):
    return Spool(tmp_path, new_key())


@pytest.fixture
def spool_writer(spool):
    return SpoolWriter(spool, "live", find_tones, lambda _: None, pytest.fail)


def feed(spool_writer, audio, computer=None, jpeg=None, start=NOON):
    step = SAMPLE_RATE // 2
    for first in range(0, len(audio), step):
        now = start + timedelta(seconds=(first + step) / SAMPLE_RATE)
        spool_writer.add(now, audio[first : first + step].copy())
        if computer is not None:
            spool_writer.add(now, computer[first : first + step], computer=True)
        if jpeg:
            spool_writer.add(now, jpeg)


def clips(spool):
    return [spool.get(clip) for clip in spool.waiting()]


def after_a_crash(spool):
    recover(spool, spool.unfinished(), find_tones)
    return clips(spool)


@pytest.mark.parametrize("seconds", [4, 17, 31, 31.5, 33, 50])
def test_a_crash_loses_under_four_seconds_and_doubles_nothing(
    tmp_path, spool, spool_writer, seconds
):
    feed(spool_writer, TALK[: int(seconds * SAMPLE_RATE)], jpeg=picture())
    assert not files_holding(tmp_path, b"2026-03-02", b"JFIF")
    found = after_a_crash(spool)
    audio = np.concatenate([clip.audio for clip in found])
    assert len(audio) / SAMPLE_RATE > seconds - 4
    assert np.abs(audio - TALK[: len(audio)]).max() < 1e-4
    assert found[-1].frames and {file.suffix for file in tmp_path.iterdir()} == {".clip"}


@pytest.mark.parametrize("clip_was_saved", [True, False])
def test_a_crash_in_the_middle_of_a_cut_doubles_nothing(
    tmp_path, spool, spool_writer, clip_was_saved
):
    feed(spool_writer, TALK[: 31 * SAMPLE_RATE])
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    feed(
        spool_writer, TALK[31 * SAMPLE_RATE : 32 * SAMPLE_RATE], start=NOON + timedelta(seconds=31)
    )
    for file, content in before.items():
        file.write_bytes(content)
    if not clip_was_saved:
        spool.remove(spool.waiting()[0])
    assert [clip.seconds for clip in after_a_crash(spool)] == [24.5, 5]


def test_a_damaged_or_half_written_piece_costs_only_itself(tmp_path, spool, spool_writer):
    feed(spool_writer, tone(300, 11))
    _, second, _, last = sorted(tmp_path.iterdir())
    second.write_bytes(bytes(100))
    last.rename(f"{last}.part")
    (clip,) = after_a_crash(spool)
    assert (clip.speech, len(list(tmp_path.iterdir()))) == (((0, 2.5), (5, 7.5)), 1)


def test_a_flipped_bit_in_a_clip_costs_nothing_even_under_a_new_key(tmp_path, spool, spool_writer):
    feed(spool_writer, tone(300, 5))
    (clip,) = after_a_crash(spool)
    flip(tmp_path / f"{clip.id}.clip", 1000)
    spool.rekey(new_key())
    assert np.array_equal(spool.get(clip.id).audio, clip.audio)


def test_both_sides_of_a_call_are_one_clip_cut_where_both_are_silent(spool, spool_writer):
    ours = np.concatenate([tone(300, 21), silence(7), tone(300, 7)])
    theirs = np.concatenate([silence(21), tone(500, 6), silence(8)])
    feed(spool_writer, ours, theirs)
    first, rest = after_a_crash(spool)
    assert (first.seconds, first.speech, first.computer_speech) == (27.5, ((0, 21),), ((21, 27),))
    assert (pitch(first.audio), pitch(first.computer), len(rest.computer)) == (300, 500, 0)


def test_a_clock_that_is_set_back_closes_the_clip(spool, spool_writer):
    feed(spool_writer, tone(300, 5))
    feed(spool_writer, tone(300, 4), start=NOON - timedelta(hours=1))
    spool_writer.end_run()
    assert [(clip.start.hour, clip.seconds) for clip in clips(spool)] == [(11, 4), (12, 5)]


def test_a_clip_has_the_offset_of_its_time_when_the_clocks_change(spool, spool_writer):
    feed(spool_writer, TALK[: 32 * SAMPLE_RATE])
    later = (NOON + timedelta(seconds=32)).astimezone(timezone(timedelta(hours=2)))
    feed(spool_writer, tone(500, 5), start=later)
    spool_writer.end_run()
    assert [clip.start.isoformat()[11:] for clip in clips(spool)] == [
        "12:00:00+01:00",
        "13:00:24.500000+02:00",
    ]


def test_a_crowded_spool_sheds_frames_and_keeps_all_speech(tmp_path, spool, spool_writer):
    with (tmp_path / "backlog").open("wb") as file:
        file.truncate(CROWDED_BYTES + 1)
    feed(spool_writer, tone(300, 20), jpeg=picture())
    spool_writer.end_run()
    (clip,) = clips(spool)
    assert (clip.speech, [frame.key for frame in clip.frames]) == (((0, 20),), [True, False, False])


def test_memory_stays_flat_while_nothing_takes_clips_away(spool, spool_writer):
    minute, held = np.resize(TALK[20 * SAMPLE_RATE :][: 10 * SAMPLE_RATE], 60 * SAMPLE_RATE), []
    tracemalloc.start()
    for number in range(10):
        feed(spool_writer, minute, start=NOON + timedelta(minutes=number))
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert len(spool.waiting()) >= 19
    assert max(held) < minute.nbytes
