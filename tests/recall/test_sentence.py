import pytest

from lifelog.recall.answer.steer import ROUTE
from lifelog.recall.answer.wording.generate import ANSWER, CONFIRM
from lifelog.recall.answer.wording.sentence import (
    SENTENCE,
    as_sentence,
    with_preposition,
    with_time_since,
)
from lifelog.service.progress import quiet
from lifelog_models.errors import WorkerDied
from tests.support.making import NOON


@pytest.mark.parametrize(
    ("question", "answer", "sentence", "kept"),
    [
        ("Where is my key?", "Glovebox.", "Your key is in the glovebox.", True),
        ("Where did Ana go?", "Oslo.", "Ana went to Oslo.", True),
        ("Can Ana swim?", "No.", "No, Ana cannot swim.", True),
        ("What doesn't Ana eat?", "Eggs.", "Ana doesn't eat eggs.", True),
        ("What doesn't Ana eat?", "Eggs.", "Ana eats eggs.", False),
        ("Can Ana swim?", "No.", "Ana can swim.", False),
        ("Can Ana swim?", "Yes.", "Ana cannot swim.", False),
        ("What did Ana buy?", "Eggs and tea.", "Ana bought eggs.", False),
        ("Where is the key?", "Glovebox.", "The key is in the locked glovebox.", False),
        ("Where did Ana go?", "Oslo.", "Ben went to Oslo.", False),
        ("What is the rent?", "710.", "The rent is 700.", False),
        ("What is the rent?", "710.", "Is the rent 710?", False),
        ("What is the rent?", "710.", "", False),
        ("What did Ana join?", "The university.", "Ana joined the universe.", False),
        ("When did Ana go?", "The week of 2 March 2026.", "Ana went on 2 March 2026.", False),
    ],
)
def test_a_sentence_is_kept_only_if_it_says_the_same(models, question, answer, sentence, kept):
    models.on(SENTENCE, sentence)
    said = as_sentence(question, answer, ("Ana", "Ben"), models, quiet)
    assert said == (sentence if kept else answer)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [("The café closes at 10:30.", "The café closes at 10:30."), (WorkerDied(), "10:30.")],
)
def test_the_owner_gets_the_sentence_or_else_the_short_answer(service, models, sentence, expected):
    for prompt, reply in {ROUTE: "find", ANSWER: "10:30.", CONFIRM: "yes"}.items():
        models.on(prompt, reply)
    models.on(SENTENCE, sentence)
    reply = service.chat.ask("When does the café close?")
    assert (reply.answer, reply.quoted) == (expected, False)


def test_a_date_becomes_the_time_since_only_where_that_is_asked_for():
    assert (
        with_time_since("How long ago did we move?", "2021.", NOON) == "About 5 years ago (2021)."
    )
    assert with_time_since("When did we move?", "2021.", NOON) == "2021."


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Where are the stamps?", "Kitchen.", "In the kitchen."),
        ("Where are the stamps?", "In the kitchen.", "In the kitchen."),
        ("Where are the stamps?", "Kit.", "Kit."),
        ("Which room is cold?", "Kitchen.", "Kitchen."),
    ],
)
def test_a_place_gets_the_preposition_that_it_was_said_with(question, answer, expected):
    assert with_preposition(question, answer, "Ana: They are in the kitchen now.") == expected
