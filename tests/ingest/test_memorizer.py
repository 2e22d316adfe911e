from dataclasses import replace

import pytest

from lifelog.capture.spool import Spool
from lifelog.crypto.sealing import new_key
from lifelog.domain.record import Filter, Kind
from lifelog.ingest.memorizer import Memorizer
from lifelog.media.audio import from_opus
from lifelog.text.format import gist
from lifelog.vault.records.backlog import Task
from lifelog_models.errors import WorkerDied
from lifelog_models.types import Role, Word
from tests.support.making import NOON, face, film, talk
from tests.support.scripted import pitch

ANA, BEN = 300, 500


@pytest.fixture
def memorizer(vault, models):
    return Memorizer(vault, models, None)


def of(vault, kind):
    return vault.records.find(Filter((kind,)))


def test_turns_have_their_speaker_time_and_sound(vault, models, memorizer):
    memorizer.memorize(talk(models, (ANA, "Tea?"), (BEN, "Yes."), (BEN, "With milk.")))
    memorizer.memorize(talk(models, (ANA, "Here."), id="clip-1", start=NOON.replace(hour=13)))
    speech = of(vault, Kind.SPEECH)
    assert [(r.who, r.text) for r in speech] == [
        ("Person 1", "Tea?"),
        ("Person 2", "Yes. With milk."),
        ("Person 1", "Here."),
    ]
    assert [(time - NOON).seconds for time in (speech[1].start, speech[1].end)] == [4, 11]
    assert pitch(from_opus(vault.media.read(speech[1].id))) == BEN


def test_a_face_is_one_sighting_and_known_again(vault, models, memorizer):
    memorizer.memorize(film(models, [face("ana")], [], [face("ana"), face("ben", 0.7)]))
    memorizer.memorize(film(models, [face("ben")], id="film-1"))
    seen = sorted((r.who, (r.end - r.start).seconds) for r in of(vault, Kind.SIGHTING))
    assert seen == [("Person 1", 2), ("Person 2", 0), ("Person 2", 0)]
    assert len(of(vault, Kind.FRAME)) == 2


def test_faces_in_one_frame_are_never_one_person(vault, models, memorizer):
    memorizer.memorize(film(models, [face("twin", 0.1), face("twin", 0.7)]))
    assert len({record.people for record in of(vault, Kind.SIGHTING)}) == 2


def test_prints_of_another_model_are_not_compared(vault, models, memorizer):
    memorizer.memorize(film(models, [face("ana")]))
    models.names[Role.FACES] = "another"
    memorizer.memorize(film(models, [face("ana")], id="film-1"))
    assert len(vault.people.all()) == 2


def test_a_clip_counts_once(vault, models, memorizer):
    clip = talk(models, (ANA, "Once."))
    assert memorizer.memorize(clip) and memorizer.memorize(clip)
    assert len(of(vault, Kind.SPEECH)) == len(vault.backlog.waiting(Task.DESCRIBE)) == 1


def test_a_failure_while_storing_leaves_nothing(home, vault, models, memorizer):
    home.media.write_text("a file where the folder should be")
    with pytest.raises(OSError):
        memorizer.memorize(talk(models, (ANA, "Lost?")))
    assert (vault.records.find(Filter()), vault.people.all()) == ([], [])
    assert not vault.backlog.has_clip("clip-0")


def test_a_clip_that_kills_the_worker_is_set_aside_and_the_next_goes_on(
    tmp_path, vault, models, memorizer
):
    spool = Spool(tmp_path, new_key())
    spool.put(talk(models, (ANA, "Poison.")))
    poison = models.words.pop()
    models.words += [WorkerDied()] * 4
    spool.put(talk(models, (BEN, "Fine."), id="clip-1"))
    memorizer.drain(spool)
    assert [record.text for record in of(vault, Kind.SPEECH)] == ["Fine."]
    assert spool.waiting() == vault.backlog.set_aside(Task.MEMORIZE) == ["clip-0"]
    models.words.append(poison)
    vault.backlog.retry(Task.MEMORIZE, ["clip-0"])
    memorizer.drain(spool)
    assert (len(of(vault, Kind.SPEECH)), spool.waiting()) == (2, [])


def test_without_face_and_voice_models_the_rest_goes_on(vault, models, memorizer):
    del models.names[Role.FACES], models.names[Role.VOICES]
    frames = film(models, [face("ana")]).frames
    memorizer.memorize(replace(talk(models, (ANA, "Still heard.")), frames=frames))
    records = vault.records.find(Filter())
    assert [(r.kind, r.text, r.people) for r in records] == [
        ("speech", "Still heard.", ()),
        ("frame", "", ()),
    ]


def test_speech_from_before_its_model_is_transcribed_afterwards(vault, models, memorizer):
    model = models.names.pop(Role.SPEECH)
    memorizer.memorize(talk(models, (ANA, "unheard")))
    (kept,) = of(vault, Kind.SPEECH)
    assert (kept.text, vault.indexes.words(["late"], 5, Filter())) == ("", [])
    models.names[Role.SPEECH], models.words = model, [[Word(" Better late.", 0, 3)]]
    for _ in range(2):
        memorizer.catch_up()
    assert of(vault, Kind.SPEECH)[0].text == "Better late."
    assert vault.indexes.words(["late"], 5, Filter()) == [kept.id]


def test_unclear_speech_is_a_turn_that_only_another_model_tries_again(vault, models, memorizer):
    clip = talk(models, (ANA, "Tea?"), (BEN, "mumbled"))
    del models.words[0][1]
    memorizer.memorize(clip)
    _, unclear = of(vault, Kind.SPEECH)
    assert (gist(unclear), pitch(from_opus(vault.media.read(unclear.id)))) == (
        "Person 2: (unclear)",
        BEN,
    )
    models.words = [[Word(" Yes, please.", 0, 3)]]
    memorizer.catch_up()
    assert of(vault, Kind.SPEECH)[1].unclear
    models.names[Role.SPEECH] = "better"
    memorizer.catch_up()
    assert [record.text for record in of(vault, Kind.SPEECH)] == ["Tea?", "Yes, please."]


@pytest.mark.parametrize(
    ("turns", "heard", "kept"),
    [(1, [], []), (2, [], ["Someone"]), (1, [Word("", 0, 3)], ["Person 1"])],
    ids=["a sneeze", "long, but maybe no talk", "talk that loops"],
)
def test_a_clip_without_words(vault, models, memorizer, turns, heard, kept):
    clip = talk(models, *[(ANA, "-")] * turns)
    models.words = [heard]
    memorizer.memorize(clip)
    assert [record.who for record in of(vault, Kind.SPEECH)] == kept


def test_without_the_segmentation_model_speakers_are_still_told_apart(vault, models, memorizer):
    del models.names[Role.TURNS]
    memorizer.memorize(talk(models, (ANA, "Tea?"), (BEN, "Yes."), (ANA, "Here.")))
    assert [record.who for record in of(vault, Kind.SPEECH)] == ["Person 1", "Person 2", "Person 1"]


def test_a_record_that_keeps_failing_is_set_aside_and_holds_up_no_other(vault, models, memorizer):
    model = models.names.pop(Role.SPEECH)
    memorizer.memorize(talk(models, (ANA, "-"), (BEN, "-")))
    models.names[Role.SPEECH] = model
    models.words = [WorkerDied(), [Word("Fine.", 0, 3)], WorkerDied(), WorkerDied()]
    for _ in range(4):
        memorizer.catch_up()
    fine, poison = of(vault, Kind.SPEECH)
    assert (fine.text, vault.backlog.set_aside(Task.WORDS)) == ("Fine.", [poison.id])


def call(models, ours, theirs):
    """A clip with both the microphone and the computer's own audio."""
    near, far = talk(models, *ours), talk(models, *theirs)
    return replace(near, computer=far.audio, computer_speech=far.speech)


def test_the_computers_side_is_marked_and_its_echo_is_not_stored_twice(vault, models, memorizer):
    ours = [(BEN, "can you hear me"), (ANA, "Yes, I can hear you."), (ANA, "Can you hear me?")]
    memorizer.memorize(call(models, ours, [(BEN, "Can you hear me?")]))
    speech = of(vault, Kind.SPEECH)
    assert [(r.text, r.category, r.source) for r in speech] == [
        ("Can you hear me?", "computer", "live"),
        ("Yes, I can hear you. Can you hear me?", None, "live"),
    ]
    assert [pitch(from_opus(vault.media.read(r.id))) for r in speech] == [BEN, ANA]
    assert speech[0].people != speech[1].people
