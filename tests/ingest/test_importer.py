import re
import shutil
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

from lifelog.domain.record import Filter, Kind
from lifelog.vault.forget.select import Selection
from lifelog_models.errors import Interrupted
from lifelog_models.types import Word
from tests.support.making import NOON, picture, recording, transcript
from tests.support.scripted import silence, tone


def test_a_folder_with_good_bad_repeated_and_other_files(tmp_path, service):
    (folder := tmp_path / "inbox" / "deeper").mkdir(parents=True)
    shutil.copy(
        transcript(folder / "a.jsonl", ("Ana", "Hello."), ("ana", "Again.")), folder / "b.jsonl"
    )
    for name, content in {
        "c.wav": b"",
        "d.pdf": b"notes",
        ".e.jpg": b"",
        "f.JPG": picture(),
    }.items():
        (folder / name).write_bytes(content)
    outcomes = service.intake.import_files([folder.parent, tmp_path / "gone.mp4"], describe=False)
    assert [(Path(o.file).name, o.skipped and o.skipped[:16], o.failed) for o in outcomes] == [
        ("a.jsonl", None, False),
        ("b.jsonl", "already imported", False),
        ("c.wav", "it is empty", True),
        ("d.pdf", "it is not video,", False),
        ("f.JPG", None, False),
        ("gone.mp4", "no such file or ", True),
    ]
    assert [person.name for person in service.people.all()] == ["Ana"]
    assert [record.source for record in service.records.find(Filter())] == [
        "a.jsonl",
        "a.jsonl",
        "f.JPG",
    ]


def test_an_interrupted_import_resumes_at_its_first_time(tmp_path, service, models):
    audio = np.concatenate([tone(300, 3), silence(30), tone(300, 3)])
    path = recording(tmp_path / "long.wav", audio)
    models.words = [[Word("First.", 0, 3)], Interrupted(), [Word("Second.", 4, 7)]]
    with pytest.raises(Interrupted):
        service.intake.import_files([path], NOON, describe=False)
    service.intake.import_files([path], None, describe=False)
    found = [(record.text, record.start - NOON) for record in service.records.find(Filter())]
    assert found == [("First.", timedelta(0)), ("Second.", timedelta(seconds=33))]


@pytest.mark.parametrize("trust", [set()])
def test_an_import_describes_its_own_clips_and_leaves_the_backlog(tmp_path, service):
    service.intake.import_files([transcript(tmp_path / "a.jsonl", ("Ana", "Old."))], describe=False)
    service.intake.import_files([transcript(tmp_path / "b.jsonl", *[("Ben", "New.")] * 20)])
    assert [record.source for record in service.records.find(Filter((Kind.EPISODE,)))] == [
        "b.jsonl"
    ] * 2
    assert service.status.read().backlog == 1


def test_a_clip_that_was_set_aside_is_reported_until_its_file_is_imported_again(
    tmp_path, service, models
):
    path = recording(tmp_path / "a.wav", tone(300, 3))
    models.words = [*[KeyError()] * 3, [Word("At last.", 0, 3)]]
    assert service.intake.import_files([path], describe=False)[0].failed
    assert "import their file again" in str(service.upkeep.run(describe=False).problems[0])
    assert not service.intake.import_files([path], describe=False)[0].failed
    assert service.status.read().problems == ()


def test_progress_is_shown_through_silence_too(tmp_path, service):
    notices, paths = [], [recording(tmp_path / "a.wav", silence(70)), tmp_path / "gone.wav"]
    service.intake.import_files(paths, NOON, False, notices.append)
    assert notices == [
        "Importing a.wav (1 of 2)",
        "Importing a.wav (1 of 2): 2026-03-02 12:00:29, 41%",
        "Importing a.wav (1 of 2): 2026-03-02 12:00:58, 83%",
    ]


def subtitles(path, *texts):
    cues = (f"{n}\n00:0{n}:00,000 --> 00:0{n}:02,000\n{text}\n" for n, text in enumerate(texts, 1))
    path.write_text("\n".join(cues))
    return path


def turns(service):
    return [f"{turn.who}: {turn.text}" for turn in service.records.find(Filter((Kind.SPEECH,)))]


@pytest.mark.parametrize("name", ["notes.srt", "notes.jsonl"])
def test_a_grown_transcript_adds_only_its_new_lines(tmp_path, service, name):
    def take(count, at=None, again=False):
        path, some = tmp_path / name, ["Yes.", "The walrus is ill.", "Yes.", "Later."][:count]
        if name.endswith("srt"):
            subtitles(path, *(f"Speaker 1: {text}" for text in some))
        else:
            transcript(path, *(("Speaker 1", text) for text in some))
        return service.intake.import_files([path], at, False, again=again)[0]

    take(2, NOON)
    service.forgetting.forget(Selection(matching="walrus"))
    assert take(4).continued
    assert turns(service) == ["Speaker 1: Yes.", "Speaker 1: Yes.", "Speaker 1: Later."]
    assert {record.start.date() for record in service.records.find(Filter())} == {NOON.date()}
    assert "imported before" in take(3).skipped and len(service.people.all()) == 1
    take(4, again=True)
    assert take(4, again=True).skipped
    assert [turn[11:15] for turn in turns(service)] == ["Yes.", "The ", "Yes.", "Late"]


def test_a_transcript_that_the_first_format_imported_may_grow_too(tmp_path, service, vault):
    service.intake.import_files([subtitles(tmp_path / "a.srt", "One.", "Two.")], NOON, False)
    vault.db.run("DELETE FROM taken_files; DELETE FROM taken_lines")
    service.intake.import_files(
        [subtitles(tmp_path / "a.srt", "One.", "Two.", "Three.")], None, False
    )
    assert turns(service) == ["Someone: One.", "Someone: Two.", "Someone: Three."]


def test_two_meetings_that_open_alike_keep_their_lines_and_their_speakers(tmp_path, service):
    opening = "Speaker 1: This meeting is being recorded and transcribed."
    for name, rest in (("a.srt", "Rent."), ("b.srt", "Tax.")):
        path = subtitles(tmp_path / name, opening, f"Speaker 2: {rest}", f"Speaker 1: {rest}")
        service.intake.import_files([path], NOON, False)
    first = next(turn for turn in service.records.find(Filter()) if turn.source == "a.srt")
    assert (len(service.people.all()), service.people.suggestions()) == (4, [])
    assert service.forgetting.exclude(first.people[0]).records == 2
    service.intake.import_files([subtitles(tmp_path / "c.srt", "Speaker 1: Fish.")], NOON, False)
    assert sum(turn.startswith("Speaker 1") for turn in turns(service)) == 3


def test_a_cut_off_recording_says_so_and_is_completed_without_doubles(tmp_path, service, models):
    path = recording(tmp_path / "a.wav", np.concatenate([tone(300, 3), silence(9), tone(500, 3)]))
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 3])
    models.words = [[Word("First.", 0, 3)], [Word("Second.", 7, 10)]]
    (cut,) = service.intake.import_files([path], NOON, False)
    assert (round(cut.cut_off.at_s), round(cut.cut_off.missing_s)) == (5, 10)
    (renamed := tmp_path / "b.wav").write_bytes(whole)
    (rest,) = service.intake.import_files([renamed], None, False)
    assert (rest.continued, rest.cut_off, rest.guessed_start) == (True, None, None)
    found = [
        (r.text, round((r.start - NOON).total_seconds())) for r in service.records.find(Filter())
    ]
    assert found == [("First.", 0), ("Second.", 12)]


@pytest.mark.parametrize(
    "selection",
    [Selection(matching="walruses"), Selection(person="Gus"), Selection(since=NOON - timedelta(1))],
    ids=["words", "person", "time"],
)
def test_forgetting_during_an_import_covers_the_rest(tmp_path, service, clock, stored, selection):
    earlier = NOON - timedelta(2)
    lines = [("Gus", "A walrus.")] * 17
    files = [
        transcript(tmp_path / "a.jsonl", *lines),
        transcript(tmp_path / "b.jsonl", ("Gus (Guest)", "The walrus again.")),
        transcript(tmp_path / "c.jsonl", ("Ana", "Kept."), start=earlier),
    ]
    clock.advance(hours=1)

    def forget_midway(doing):
        if "a.jsonl (1 of 3):" in doing:
            assert service.forgetting.forget(selection).unchecked == 1

    service.intake.import_files(files, None, False, forget_midway)
    assert turns(service) == ["Ana: Kept."] and not re.search("walrus|Gus|a.jsonl", stored())
    assert service._vault.db.run("FROM pending_forgets") == []
