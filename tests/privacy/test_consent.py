"""Excluding people, the stricter mode, and forgetting what is not yet memorized."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from benchmarks.support.basics import eventually
from lifelog.domain.record import Filter, Kind, Record
from lifelog.errors import LifelogError, Unreadable
from lifelog.ingest.memorizer import Memorizer
from lifelog.media.audio import from_opus
from lifelog.service.rekey import spool_of
from lifelog.service.service import Service
from lifelog.vault.forget.select import Selection
from lifelog_models.types import Role, Word
from tests.support.devices import Machine, Microphone
from tests.support.making import NOON, face, film, recording, said, talk, transcript
from tests.support.scripted import find_tones, silence, tone


@pytest.fixture
def trust():
    return set()


def words(service):
    return [record.text for record in service.records.find(Filter((Kind.SPEECH,)))]


def test_an_excluded_person_is_erased_and_left_out_until_they_are_forgotten(
    tmp_path, service, vault, models, stored
):
    memorizer = Memorizer(vault, models, None)

    def visit(n):
        memorizer.memorize(talk(models, (300, "Private."), (500, "Public."), id=f"talk-{n}"))
        memorizer.memorize(film(models, [face("guest")], [face("host")], id=f"film-{n}"))

    visit(0)
    vault.records.add([said("Mm.", at=NOON + timedelta(seconds=3.2))])
    service.people.rename("Person 1", "Gus")
    service.people.merge("Gus", "Person 3")
    service.upkeep.run()
    assert service.forgetting.exclude("Gus").kinds["speech"] == 2
    visit(1)
    service.intake.import_files(
        [transcript(tmp_path / "a.jsonl", ("GUS", "Private."), ("Ana", "Yes."))]
    )
    assert sorted(words(service)) == ["Public.", "Public.", "Yes."] and "Private" not in stored()
    assert [r.who for r in service.records.find(Filter((Kind.FRAME, Kind.SIGHTING)))] == [
        "Person 4"
    ]
    for _ in range(3):
        with pytest.raises(LifelogError):
            service.edits.undo()
    service.forgetting.forget(Selection(everything=True))
    assert [(p.name, p.standing, p.faces, p.voices) for p in service.people.all()] == [
        ("Gus", "excluded", 1, 1)
    ]
    service.forgetting.forget(Selection(person="Gus"))
    visit(2)
    assert "Private." in words(service) and service.storage.verify() == []


def test_a_fragment_beside_an_excluded_voice_goes_with_it(service, vault, models):
    memorizer = Memorizer(vault, models, None)
    memorizer.memorize(talk(models, (300, "Hello.")))
    service.forgetting.exclude("Person 1")
    sounds = [tone(300, 3), silence(1), tone(700, 0.3), silence(3.7)]
    audio = np.concatenate([*sounds, tone(500, 3), *sounds[1:]])
    clip = replace(talk(models, (300, "-"), id="clip-1"), audio=audio)
    clip = replace(clip, speech=tuple(find_tones(audio)))
    turns = [("Private.", 0, 3), ("Mm.", 4, 4.2), ("Public.", 8, 11), ("Aha.", 12, 12.2)]
    models.words = [[Word(*turn) for turn in turns]]
    memorizer.memorize(clip)
    assert words(service) == ["Public.", "Aha."]


def test_an_excluded_voice_is_in_no_sound_that_is_kept(service, vault, models):
    memorizer = Memorizer(vault, models, None)
    memorizer.memorize(talk(models, (300, "Hello.")))
    service.forgetting.exclude("Person 1")
    # They hold the floor, then talk over a louder guest, and at last mumble.
    theirs = np.r_[tone(300, 3), silence(2), tone(300, 1, 0.2), silence(2), tone(300, 3)]
    audio = theirs + np.r_[silence(3), tone(500, 5), silence(3)]
    clip = replace(talk(models, (300, "-"), id="clip-1"), audio=audio, speech=((0, 11),))
    (window,) = models.segment(audio)
    window.speakers[250:300, 0] = 1
    models.segment = lambda _: [window]
    said = [("Private.", 0, 3), ("Public", 3, 5), (" secret", 5, 6), (" talk.", 6, 8)]
    models.words = [[Word(*word) for word in said]]
    memorizer.memorize(clip)
    (kept,) = service.records.find(Filter((Kind.SPEECH,)))
    sound = from_opus(service.records.media(kept.id))
    power = np.abs(np.fft.rfft(sound)) ** 2
    near = [
        power[np.abs(np.fft.rfftfreq(len(sound), 1 / 16_000) - f) < 5].sum() for f in (300, 500)
    ]
    assert kept.text == "Public talk." and near[0] < 1e-4 * near[1]


def test_the_stricter_mode_keeps_only_those_who_were_enrolled(
    tmp_path, home, service, vault, models, clock
):
    settings = service.settings.model_copy(update={"approved_only": True})
    strict = Service(home, vault, settings, models, find_tones, clock, Machine())
    models.words = [[Word("I agree.", 0, 3)]]
    assert (
        strict.intake.enrol(
            "Gus", [recording(tmp_path / "gus.wav", tone(300, 3))], guest=True
        ).standing
        == "known"
    )
    clip = talk(models, (300, "Mine."), (500, "Not approved."))
    spool_of(vault).put(replace(clip, frames=film(models, [face("stranger")]).frames))
    strict.intake.import_files(
        [transcript(tmp_path / "a.jsonl", ("Gus", "Typed."), ("Ana", "No."))], None, False
    )
    assert sorted(record.text for record in strict.records.find(Filter())) == [
        "I agree.",
        "Mine.",
        "Typed.",
    ]


def test_forgetting_a_time_reaches_the_spool_and_the_open_clip(service, vault, models, clock):
    spool = spool_of(vault)
    for n, seconds in enumerate((-900, -604, -300)):
        start = NOON + timedelta(seconds=seconds)
        spool.put(
            talk(
                models,
                (300, f"Early {n}."),
                (0, "-"),
                (500, f"Late {n}."),
                id=f"a-{n}",
                start=start,
            )
        )
    models.words = [models.words[1], models.words[0]]  # The clip on the edge is looked into first.
    for script in models.words:
        del script[2]
    service.devices.record({"microphone": (microphone := Microphone(clock))})
    eventually(lambda: service.status.read().state == "recording")
    microphone.hear(tone(300, 3))
    receipt = service.forgetting.forget(Selection(since=NOON - timedelta(minutes=10)))
    assert (receipt.records, receipt.clips, spool.waiting()) == (1, 2, ["a-0"])
    service.forgetting.finish_erasure()
    with pytest.raises(Unreadable):
        spool.get("a-0")  # The key that could read the deleted clips is no longer the spool's.
    service.recording.stop()
    service.upkeep.run(describe=False)
    assert words(service) == ["Early 0.", "Late 0.", "Early 1."]


def test_forgetting_words_looks_into_the_spool(service, vault, models):
    spool_of(vault).put(talk(models, (300, "Marzipan."), (500, "Hello.")))
    assert service.forgetting.forget(Selection(matching="marzipan")).records == 1
    assert (words(service), spool_of(vault).waiting()) == (["Hello."], [])


def test_a_long_stay_loses_only_the_forgotten_part_and_still_leads_to_its_frames(service, vault):
    def at(minutes):
        return NOON + timedelta(minutes=minutes)

    ana = vault.people.add("Ana")
    stay = Record(kind=Kind.SIGHTING, start=NOON, end=at(120), source="a.mp4", people=(ana,))
    frames = [
        Record(kind=Kind.FRAME, start=at(m), end=at(m), source="a.mp4", clip=str(m))
        for m in (121, 200)
    ]
    for frame in frames:
        vault.backlog.add_clip(frame.clip, "file", frame.start - timedelta(minutes=2), frame.end)
    vault.records.add([stay, *frames])
    service.upkeep.run()
    assert service.forgetting.forget(Selection(since=at(30), until=at(60))).shortened == 1
    service.upkeep.run()
    assert (
        "Ana was there for 1 h 30 min"
        in service.records.find(Filter((Kind.SUMMARY,), category="day"))[0].text
    )
    service.forgetting.exclude("Ana")
    assert service.records.find(Filter((Kind.FRAME,))) == frames[1:]


def test_a_change_of_passphrase_also_replaces_the_spools_key(service, vault, models):
    former = spool_of(vault)
    former.put(talk(models, (300, "Hello.")))
    service.storage.set_passphrase("another")
    assert spool_of(vault).get("clip-0")
    with pytest.raises(Unreadable):
        former.get("clip-0")


def test_an_erasure_that_fails_holds_up_no_clip(service, vault, models):
    def fail(*_):
        raise LifelogError("The disk is full.")

    service.forgetting.forget(Selection(ids=(service.chat.remember("Marzipan.").id,)))
    spool_of(vault).put(talk(models, (300, "Hello.")))
    vault.rewrite = fail
    service.scheduler.start(describe=False)
    eventually(lambda: "The disk is full." in str(service.status.read().problems))
    assert (
        eventually(lambda: words(service)) == ["Hello."] and service.status.read().erasure_pending
    )


def test_an_excluded_person_stays_out_under_any_label(tmp_path, service, stored):
    service.intake.import_files([transcript(tmp_path / "a.jsonl", ("Gus Wören", "Hello."))])
    service.forgetting.exclude("gus woren")
    labels = ("Gus Wören (he/him)", "Woren, Gus (Guest)", "Dr. Gus Wören", "Gus Wören's iPhone")
    lines = [(label, "Private.") for label in labels]
    lines += [(None, "Private, too."), ("Gus Other", "One."), (None, "Gus Wören: Private.")]
    cues = ("Two.", "Three.", "Gus Wören: Private", "and more private.", "Ana Lima: Four.")
    (subtitles := tmp_path / "c.srt").write_text(
        "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{c}\n\n" for n, c in enumerate(cues, 1))
    )
    service.intake.import_files([transcript(tmp_path / "b.jsonl", *lines), subtitles])
    assert words(service) == ["One.", "Two.", "Three.", "Four."] and "rivate" not in stored()
    assert not service.forgetting.preview(
        Selection(person="Gus Wören", excluding=True)
    ).receipt.ends_exclusion
    assert service.forgetting.preview(Selection(person="Gus Wören")).receipt.ends_exclusion


def test_clips_that_no_model_can_read_wait_and_lose_the_words_later(service, vault, models, stored):
    spool = spool_of(vault)
    spool.put(talk(models, (300, "Marzipan."), (500, "Hello.")))
    models.words[:0] = [KeyError()] * 3
    receipt = service.forgetting.forget(Selection(matching="marzipan"))
    assert (receipt.clips, receipt.unchecked, spool.waiting()) == (0, 1, ["clip-0"])
    assert "marzipan" not in stored().lower()
    service.upkeep.run(describe=False)
    assert (words(service), vault.db.run("FROM pending_forgets")) == (["Hello."], [])


def test_a_forgotten_voice_leaves_the_clips_that_were_waiting(service, vault, models):
    Memorizer(vault, models, None).memorize(talk(models, (300, "Hello."), id="first-0"))
    spool_of(vault).put(talk(models, (300, "Private."), (500, "Public.")))
    models.words[:0] = [KeyError()] * 3
    service.forgetting.forget(Selection(person="Person 1"))
    service.upkeep.run(describe=False)
    assert (words(service), len(service.people.all())) == (["Public."], 1)


def test_speech_kept_as_sound_loses_the_words_when_it_is_transcribed(service, vault, models):
    name = models.names.pop(Role.SPEECH)
    Memorizer(vault, models, None).memorize(talk(models, (300, "Marzipan.")))
    assert service.forgetting.forget(Selection(matching="marzipan")).unchecked == 1
    models.names[Role.SPEECH] = name
    service.upkeep.run(describe=False)
    assert (words(service), models.words) == ([], [])
