"""What a request to forget selects, and that its preview says just that."""

import random
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import pytest

from lifelog.dates.times import now
from lifelog.domain.record import Filter, Kind, Record, reference
from lifelog.errors import LifelogError
from lifelog.media.images import read_photo
from lifelog.vault.forget.select import Selection
from tests.support.home_life import fact
from tests.support.making import NOON, face, picture, said, transcript


@pytest.fixture
def trust():
    return set()


def texts(records):
    return [record.text for record in records]


def test_words_are_whole_words_and_may_run_on_into_the_next_turn(service, tmp_path):
    lines = [
        ("Ana", "It is under the flower"),
        ("Ben", "Mhm."),
        ("Ana", "pot by the door."),
        ("Ben", "What a flower."),
        ("Ana", "Pot luck, then."),
        ("Ben", "The flower pottery is shut."),
    ]
    service.intake.import_files(
        [transcript(tmp_path / "potluck-dinner.jsonl", *lines)], describe=False
    )

    def chosen(words, doubtful=False):
        preview = service.forgetting.preview(Selection(matching=words, doubtful=doubtful))
        return [
            [texts(service.records.find(Filter())).index(r.text) for r in some]
            for some in (preview.shown, preview.shown_doubtful)
        ]

    assert chosen("flower pot") == [[0, 2], [3, 4]]
    assert chosen("flower pot", doubtful=True) == [[0, 2, 3, 4], []]
    assert chosen("flow") == [[], [0, 3, 5]]
    assert chosen("pot") == [[2, 4], []]
    assert chosen("jsonl") == [[], []]
    assert chosen("potluck") == [[0, 1, 2, 3, 4, 5], []]


def test_a_person_takes_the_facts_and_questions_that_name_them(service, living, stored):
    service.chat.remember("Nora Lind has gout.")
    living.say("Nora Lind: Hello.", "Rose: Hi.")
    service.people.add_alias("Nora Lind", "Mum")
    kept = ["Nora Weiss is my dentist.", "I planted a rose.", "We met Lind."]
    for text in ("nora is in debt.", "Mum smokes.", "Rose has asthma.", *kept):
        service.chat.remember(text)
    service.chat.ask("Is Nora pregnant?")
    service.learning.feedback("Nora's scan", [living.fact("dentist").id], [])
    preview = service.forgetting.preview(Selection(person="Mum"))
    assert set(texts(preview.shown_doubtful)) == {"We met Lind."}
    assert service.forgetting.forget(Selection(person="Mum")) == preview.receipt
    service.forgetting.exclude("Rose")
    assert list(living.facts()) == kept
    assert not any(word in stored() for word in ("gout", "debt", "smokes", "pregnant", "scan"))


def test_a_namesakes_fact_that_the_first_format_linked_to_them_stays(service, living, vault):
    (turn,) = living.say("Tim: Hello.")
    message = Record(
        kind=Kind.MESSAGE, start=NOON, end=NOON, text="Tim Weiss sings.", source="chat"
    )
    text = f"{reference(turn.people[0])} Weiss sings."
    vault.records.add(
        [
            message,
            replace(message, id=said("").id, kind=Kind.FACT, text=text, evidence=(message.id,)),
        ]
    )
    assert service.forgetting.forget(Selection(person="Tim")).doubtful == 2
    assert (list(living.facts()), service.storage.verify()) == (["Tim Weiss sings."], [])


def test_a_time_takes_the_feedback_and_the_wordings_given_in_it(service, living, stored):
    first, second = living.say("Ana: The gate sticks.", "Ben: The bell is loud.")
    service.records.edit(first.id, "The gate jams.")
    since = now()
    service.records.edit(first.id, "The gate hides a walrus.")
    service.records.edit(second.id, "The bell is a walrus.")
    service.people.rename("Ana", "Ana Walrus")
    service.people.add_alias("Ben", "Walrus")
    service.learning.feedback("my walrus", [first.id], [])
    service.chat.remember("I own a walrus.", at=NOON)
    until = now()
    service.records.edit(second.id, "The bell is quiet.")
    living.settle()
    preview = service.forgetting.preview(selection := Selection(since=since, until=until))
    assert service.forgetting.forget(selection) == preview.receipt
    assert (preview.receipt.since, preview.receipt.until, preview.receipt.edits) == (
        since,
        until,
        4,
    )
    left = [f"{turn.who}: {turn.text}" for turn in living.of(Kind.SPEECH)]
    assert left == ["Ana: The gate jams.", "Ben: The bell is quiet."]
    assert "walrus" not in stored().lower() and service.storage.verify() == []


def test_a_question_leaves_its_steps_and_those_of_its_follow_ups(service, living, stored):
    living.say("Ana: The plumber comes at noon.", "Ben: The plumber is late.")
    first = service.chat.ask("Is the plumber coming before my walrus scan?")
    service.chat.ask("And is it on Ben's list?", first.conversation)
    service.chat.ask("When does the plumber come?", first.conversation)
    assert stored().count("walrus") == 3
    service.forgetting.forget(Selection(ids=(living.of(Kind.MESSAGE)[0].id,)))
    assert "walrus" not in stored() and len(living.of(Kind.MESSAGE)) == 5


def test_a_photo_takes_its_sighting_face_and_print(service, vault, home, models, tmp_path):
    (photo := tmp_path / "a.jpg").write_bytes(picture())
    models.faces[read_photo(photo)[0]] = [face("guest")]
    service.intake.import_files([photo], describe=False)
    service.chat.remember("This is my bike.", image=photo)
    (frame, _), (message,) = (
        service.records.find(Filter((kind,)))[::-1] for kind in (Kind.FRAME, Kind.MESSAGE)
    )
    service.forgetting.forget(Selection(ids=(frame.id, message.id)))
    assert (service.records.find(Filter()), service.people.all(), vault.db.run("FROM prints")) == (
        [],
        [],
        [],
    )
    assert list(home.media.glob("*/*")) == []


@pytest.mark.parametrize("trust", [{"extract"}])
@pytest.mark.parametrize("seed", range(2))
def test_a_preview_equals_its_run_and_nothing_else_changes(service, living, vault, stored, seed):
    dice, words, names = random.Random(seed), ("apple", "brick", "cloud"), ("Ana", "Ben", "Cy")

    def text():
        return f"{dice.choice((*names, 'Jo'))} has {dice.choice(words)} {dice.randrange(99)}."

    def any_of(*kinds):
        return dice.choice(service.records.find(Filter(kinds)) or [said("")])

    def talk():
        line = text()
        living.say(
            f"{dice.choice(names)}: {text()}",
            f"{dice.choice(names)}: {line}",
            facts=[fact(line, evidence=[2])],
        )

    def state():
        # A fact that stays may lose evidence, and a message the records that it cited.
        held = {r.id: (r.kind, r.text, r.media) for r in service.records.find(Filter())}
        return held, {mark.id for mark in vault.feedback.marks()}

    actions = [
        talk,
        talk,
        living.settle,
        lambda: service.chat.remember(text()),
        lambda: service.learning.rate(service.chat.ask(text()).id, True),
        lambda: service.learning.feedback(text(), [any_of(Kind.SPEECH).id], []),
        lambda: service.records.edit(any_of(Kind.SPEECH, Kind.FACT).id, text()),
    ]
    selections = [
        lambda: Selection(ids=(any_of().id,)),
        lambda: Selection(matching=dice.choice(words)),
        lambda: Selection(person=any_of(Kind.SPEECH).who, excluding=bool(seed)),
        lambda: Selection(since=(at := any_of().start), until=at + timedelta(minutes=1)),
        lambda: Selection(everything=True),
    ]
    for choose in selections:
        talk()
        for action in dice.sample(actions, 5):
            with suppress(LifelogError):
                action()
        selection, rows, (records, marks) = choose(), stored(), state()
        preview = service.forgetting.preview(selection)
        assert stored() == rows
        assert service.forgetting.forget(selection) == preview.receipt
        shown, (left, marks_left) = {record.id for record in preview.shown}, state()
        assert left == {key: record for key, record in records.items() if key not in shown}
        assert len(marks - marks_left) == preview.receipt.feedback
    assert service.storage.verify() == []


def test_words_do_not_select_what_lifelog_itself_notes_about_a_record(service, vault):
    vault.records.add([said("The key is in the shed.", ref="42"), said("Hello.", ref="kestrel-1")])
    answer = service.chat.ask("Where is the key?")
    assert answer.quoted and service.chat.conversation(answer.conversation, 1)[0].answer.quoted

    def chosen(words):
        preview = service.forgetting.preview(Selection(matching=words))
        return texts(preview.shown), texts(preview.shown_doubtful)

    assert chosen("quote") == ([], [])
    assert chosen("42") == ([], ["The key is in the shed."])
    assert chosen("kestrel") == (["Hello."], [])
