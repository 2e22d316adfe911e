from datetime import timedelta

import pytest

from lifelog.domain.record import Filter, Kind
from lifelog.recall.things.asking import asked_thing
from lifelog.vault.forget.select import Selection
from lifelog_models.types import Role
from tests.support.making import NOON, picture, said
from tests.support.showing import room, watch

DESK, SOFA = (0, 0.5, 0.5, 0.5), (0.6, 0.5, 0.4, 0.5)
ON_DESK, ON_SOFA = (0.125, 0.5, 0.125, 0.125), (0.75, 0.5, 0.125, 0.125)


def frames(vault):
    return [frame for frame in vault.records.find(Filter((Kind.FRAME,))) if "run" in frame.clip]


@pytest.fixture
def trust():
    return set()


@pytest.fixture
def show(vault, models):
    del models.names[Role.PICTURES]
    return lambda minute, **things: room(vault, models, minute, desk=DESK, sofa=SOFA, **things)


@pytest.mark.parametrize(
    ("question", "name", "by_sight"),
    [
        ("Where did I last see my car keys?", "car keys", True),
        ("have you seen the Torch anywhere", "torch", True),
        ("When was Ana's scarf last seen?", "scarf", True),
        ("Where's my wallet?", "wallet", False),
        ("Where did Ben leave the torch?", "torch", False),
        ("Where is the thing that Ana spoke of?", None, None),
        ("What is the torch for?", None, None),
    ],
)
def test_a_question_about_a_thing_is_read(question, name, by_sight):
    asked = asked_thing(question)
    assert ((asked.name, asked.by_sight) if asked else (None, None)) == (name, by_sight)


def test_the_answer_has_the_last_picture_its_box_and_the_place(service, show):
    show(-30, torch=ON_DESK)
    show(-20, torch=ON_SOFA)
    answer = service.chat.ask("Where did I last see my torch?")
    assert answer.answer.startswith("I last saw the torch on the sofa, on Monday 2 March")
    (again,) = service.chat.conversation(answer.conversation, 1)
    for frame in (*answer.citations, *again.answer.citations):
        assert (frame.start, frame.box) == (NOON - timedelta(minutes=20), ON_SOFA)


def test_what_was_never_seen_shows_no_picture(service, show):
    show(-30, torch=ON_DESK)
    answer = service.chat.ask("Where did I last see the kite?")
    assert (answer.answered, answer.citations) == (False, ())


def test_a_thing_appears_moves_and_goes_but_not_behind_a_person(service, show):
    show(-60)
    show(-50, torch=ON_DESK)
    show(-40, person=(0, 0, 0.4, 1))
    show(-30, torch=ON_DESK)
    show(-20, torch=ON_SOFA)
    show(-10)
    events = [(e.change, e.place, e.frame.start.minute) for e in service.things.history("torch")]
    assert events == [
        ("gone", "on the sofa", 50),
        ("moved", "on the sofa", 40),
        ("appeared", "on the desk", 10),
    ]
    assert "no longer there" in service.chat.ask("Where is the torch?").answer


@pytest.mark.parametrize(("minute", "first"), [(-40, "I last saw"), (-10, "Someone said")])
def test_what_was_said_and_what_was_seen_come_the_later_first(service, vault, show, minute, first):
    show(-20, torch=ON_DESK)
    vault.records.add([said("The torch is in the safe.", at=NOON + timedelta(minutes=minute))])
    answer = service.chat.ask("Where is the torch?")
    assert answer.answer.startswith(first)
    assert "on the desk" in answer.answer and "in the safe" in answer.answer
    assert {record.kind for record in answer.citations} == {Kind.FRAME, Kind.SPEECH}


def test_what_is_not_it_is_passed_over_wherever_it_recurs(service, show):
    for minute in (-30, -20):
        show(minute, torch=ON_DESK, cup=ON_SOFA)
    torch, cup = sorted(service.things.all(), key=lambda thing: thing.name, reverse=True)
    service.things.deny("the torch", torch.frame.id)
    assert (service.things.all(), service.things.find("torch")) == ([cup], [])


def test_forgetting_a_thing_takes_its_pictures_alone(service, vault, show, stored):
    show(-30, torch=ON_DESK)
    show(-20, cup=ON_DESK)
    service.chat.ask("Where is the cup?")
    service.forgetting.forget(Selection(ids=tuple(service.things.pictures("torch"))))
    assert len(frames(vault)) == 1
    assert "torch" not in stored()


def test_without_the_model_the_rest_goes_on(service, vault, models, show):
    del models.names[Role.THINGS]
    show(-30, torch=ON_DESK)
    assert len(frames(vault)) == 1
    assert service.things.all() == []
    assert any("things model" in str(problem) for problem in service.status.read().problems)


@pytest.mark.parametrize("trust", [set()])
def test_a_thing_is_found_by_the_name_that_the_owner_gave_it(service, vault, models):
    del models.names[Role.PICTURES]
    room(vault, models, -30, bag=(0.1, 0.1, 0.2, 0.2), cup=(0.6, 0.6, 0.1, 0.1))
    assert not service.things.find("old faithful")
    service.things.give_name("bag", "Old Faithful")
    room(vault, models, -20, bag=(0.5, 0.1, 0.2, 0.2))
    answer = service.chat.ask("Where did I last see old faithful?")
    frame = next(record for record in answer.citations if record.kind == "frame")
    assert frame.box == pytest.approx((0.5, 0.1, 0.2, 0.2))
    assert [thing.name for thing in service.things.all()] == ["old faithful", "cup"]


@pytest.mark.parametrize("trust", [set()])
def test_a_things_colour_and_who_was_there_come_from_its_last_picture(service, vault, models):
    del models.names[Role.PICTURES]
    jpeg = picture("#2050c0", patch=(0, 0, 80, 120))
    models.things[jpeg] = {"kettle": (0.5, 0, 0.5, 1), "hat": (0, 0, 0.5, 1)}
    watch(vault, models, jpeg, minute=-30)
    vault.records.add([said("Tea?", vault.people.named("Ana"), NOON - timedelta(minutes=29))])
    vault.records.add([said("Home!", vault.people.named("Ben"), NOON - timedelta(minutes=5))])
    assert service.chat.ask("What colour is the kettle by the door?").answer.endswith("blue.")
    assert service.chat.ask("What was the color of my hat?").answer.endswith("black.")
    assert service.chat.ask("Who was here when you saw the hat?").answer.endswith("with Ana there.")
    assert not service.chat.ask("What colour is the piano?").answered
