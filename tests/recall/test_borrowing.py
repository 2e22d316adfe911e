import pytest

from lifelog.llm.calls import borrows
from lifelog.recall.answer.wording.generate import ANSWER
from lifelog.recall.chat.intent import CORRECT, corrected


@pytest.mark.parametrize(
    ("reply", "given", "borrowed"),
    [
        ("Rowing and birdwatching.", "Ana: I love rowing.", True),
        ("Rowing and birdwatching.", "Ana: I love rowing, and Birdwatching too.", False),
        ("300 euros.", "Ana: It was €300.", False),
        ("On 11 May.", "Ana: On the eleventh of May.", False),
    ],
)
def test_an_examples_word_needs_evidence(reply, given, borrowed):
    assert borrows(reply, ANSWER, given) is borrowed


def test_a_correction_takes_no_word_from_the_examples(models):
    exchange = ("Where is the key?", "In the car.", "No, in the kitchen.")
    models.on(CORRECT, "The key is in the kitchen shed.", "The key is in the kitchen.")
    assert corrected(*exchange, models) is None
    assert corrected(*exchange, models) == "The key is in the kitchen."
