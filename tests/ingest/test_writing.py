import cmath
from datetime import timedelta

import pytest

from lifelog.dates.times import now
from lifelog.domain.record import Filter, Format, Kind
from lifelog.ingest.memorizer import Memorizer
from lifelog.ingest.writing.layout import Block, blocks_of
from lifelog.ingest.writing.recogniser import SCREEN_CHANGES
from lifelog.vault.forget import expire, pending
from lifelog.vault.forget.select import Selection
from lifelog_models.errors import ModelError
from lifelog_models.types import Role
from tests.support.showing import lettering, view, watch

NOTE, POSTER = lettering("Gate code 4471"), lettering("Visit Norway", 10, 20)


def found(vault, kind):
    return vault.records.find(Filter((kind,)))


def texts(vault):
    return [record.text for record in found(vault, Kind.WRITING)]


@pytest.mark.parametrize("degrees", [0, 12, -12])
def test_a_receipt_is_read_by_rows_and_apart_from_a_poster(degrees):
    turn = cmath.rect(1, degrees * cmath.pi / 180)
    places = {"9.10": (260, 124), "Milk": (100, 100), "Total": (100, 124), "1.20": (260, 100)}
    lines = [lettering(text, *at, width=40, turn=turn) for text, at in places.items()]
    blocks = blocks_of([*lines, lettering("Visit Norway", 0, 0, turn=turn)])
    assert sorted(block.text for block in blocks) == ["Milk 1.20\nTotal 9.10", "Visit Norway"]


@pytest.mark.parametrize(
    ("text", "new"),
    [
        ("Dentist Friday 10:30", False),
        ("Dentlst Friday 10:30", False),
        ("Friday 10:30", False),
        ("Dentist Friday 11:30", True),
        ("Dentist Friday 10:30\nBring the card", True),
        ("14:35", False),
    ],
)
def test_writing_is_new_unless_it_is_another_reading_of_the_same(text, new):
    assert Block(text, (0, 0, 1, 1)).is_new({"Dentist Friday 10:30"}) is new


def test_a_note_that_is_held_up_is_read_once_from_its_sharpest_frame(vault, models):
    empty, blurred, sharp = view(models), view(models, NOTE, blur=1), view(models, NOTE)
    watch(vault, models, empty, blurred, sharp, blurred, empty)
    (writing,) = found(vault, Kind.WRITING)
    assert (writing.text, writing.box) == (NOTE.text, pytest.approx(NOTE.box))
    assert vault.media.read(writing.evidence[0]) == sharp
    assert len(found(vault, Kind.FRAME)) == 2


def test_a_poster_is_stored_once_and_its_words_take_every_picture_of_it(service, vault, models):
    for minute in range(3):
        watch(vault, models, view(models, POSTER, shade=minute), minute=minute)
    watch(vault, models, view(models), minute=3)
    assert texts(vault) == [POSTER.text]
    service.forgetting.forget(Selection(matching="norway"))
    assert (texts(vault), len(found(vault, Kind.FRAME))) == ([], 1)


def test_forgetting_one_picture_of_a_poster_leaves_the_others(service, vault, models):
    for minute in range(2):
        watch(vault, models, view(models, POSTER, shade=minute), minute=minute)
    first, second = found(vault, Kind.FRAME)
    service.forgetting.forget(Selection(ids=(first.id,)))
    assert (texts(vault), found(vault, Kind.FRAME)) == ([], [second])


@pytest.mark.parametrize("way", ["id", "words", "corrected words"])
def test_forgetting_writing_takes_its_picture(service, vault, models, stored, way):
    watch(vault, models, view(models, NOTE))
    (writing,) = found(vault, Kind.WRITING)
    assert service.records.edit(writing.id, "Door code 4477").text == "Door code 4477"
    words = {"words": "4471", "corrected words": "4477"}.get(way)
    service.forgetting.forget(Selection(() if words else (writing.id,), matching=words))
    assert found(vault, Kind.FRAME) == []
    assert "code 447" not in stored()


def test_words_that_were_forgotten_while_their_clip_waited_do_not_come(vault, models, stored):
    pending.defer(vault, Selection(matching="gate code"), ["run-0"], now())
    watch(vault, models, view(models), view(models, NOTE))
    assert len(found(vault, Kind.FRAME)) == 1
    assert "Gate" not in stored()


def test_the_words_outlast_their_picture(service, vault, models):
    watch(vault, models, view(models, NOTE))
    expire.expire_media(vault, Format.JPEG, now() + timedelta(1))
    (writing,) = service.search.records("gate code", 1, Filter())
    assert (writing.text, service.records.evidence(writing).picture) == (NOTE.text, None)
    assert vault.db.run("FROM frame_words") == vault.db.run("FROM frame_regions") == []


def test_a_screen_is_left_alone_and_a_note_elsewhere_is_not(vault, models):
    for minute in range(SCREEN_CHANGES + 3):
        line = lettering(f"Subtitle {minute}", 10, 20)
        watch(vault, models, view(models), view(models, line), minute=minute)
    watch(vault, models, view(models), view(models, NOTE), minute=30)
    assert texts(vault)[SCREEN_CHANGES:] == [NOTE.text]


def test_nothing_is_read_while_that_is_off(service, vault, models):
    service.config.change({"read_writing": False})
    watch(vault, models, view(models, POSTER), view(models, NOTE), reads_writing=False)
    service.upkeep.run(describe=False)
    assert (texts(vault), len(found(vault, Kind.FRAME))) == ([], 1)


def test_stored_frames_are_caught_up_once_the_models_are_there(vault, models):
    names = {role: models.names.pop(role) for role in (Role.WRITING, Role.THINGS)}
    for minute in range(2):
        watch(vault, models, view(models, POSTER, shade=minute), minute=minute)
    assert texts(vault) == []
    models.names |= names
    Memorizer(vault, models, None).catch_up()
    assert texts(vault) == [POSTER.text]
    assert vault.db.value("SELECT count(*) FROM frame_regions") == 2


@pytest.mark.parametrize("trust", [set()])
def test_an_answer_quotes_a_note_and_shows_its_picture(service, vault, models):
    watch(vault, models, view(models, NOTE))
    answer = service.chat.ask("What is the gate code?")
    assert answer.answer.startswith("I read “Gate code 4471”")
    evidence = service.records.evidence(answer.citations[0])
    assert (evidence.picture, evidence.box) == (
        answer.citations[0].evidence[0],
        pytest.approx(NOTE.box),
    )


@pytest.mark.parametrize("method", ["read_writing", "find_things"])
def test_a_failing_model_costs_the_clip_nothing_and_is_tried_again(vault, models, method):
    def fail(_):
        raise ModelError("It failed.")

    setattr(models, method, fail)
    watch(vault, models, view(models, POSTER))
    delattr(models, method)
    Memorizer(vault, models, None).catch_up()
    assert (texts(vault), len(vault.db.run("FROM frame_regions"))) == ([POSTER.text], 1)


def test_words_forgotten_before_their_picture_is_read_take_it_then(service, vault, models, stored):
    for minute, text in ((-9, "Gate code 4471"), (-5, "Buy more milk")):
        watch(vault, models, view(models, lettering(text)), minute=minute, reads_writing=False)
    assert service.forgetting.forget(Selection(matching="4471")).unchecked == 1
    assert "4471" not in str(vault.db.run("SELECT request FROM pending_forgets"))
    watch(vault, models, view(models, lettering("Order 4471")), minute=-1, reads_writing=False)
    service.upkeep.run(describe=False)
    kept = service.records.find(Filter((Kind.WRITING,)))
    assert [record.text for record in kept] == ["Buy more milk", "Order 4471"]
    assert len(service.records.find(Filter((Kind.FRAME,)))) == 2
    assert "Gate" not in stored() and not vault.db.run("FROM pending_forgets")
