"""The language model's choices: what kind of question this is, and what a follow-up means."""

from enum import StrEnum

from lifelog.llm.calls import chances, one_line
from lifelog.text.grounding import content_terms
from lifelog_models.models import Models, Watch
from lifelog_models.types import Prompt


class Want(StrEnum):
    FIND = "find"
    EARLIER = "history"
    VISITORS = "visitors"
    LAST_MET = "seen"
    SUMMARY = "summary"
    PROMISES = "tasks"
    MENTIONS = "count"


ROUTE = Prompt(
    """Say how a question to a household's memory is looked up. Reply with one word.
visitors: who was in the house at some time, or for how long
seen: when someone was last in the house
summary: an overview of a day or a conversation, with no particular topic
tasks: what someone has promised or has to do
count: how often something was talked about
history: how something was before it changed, or by how much it changed
find: any other question""",
    examples=(
        ("Where is the torch?", "find"),
        ("Who dropped in on Monday?", "visitors"),
        ("When did Ravi last go swimming?", "find"),
        ("When did I last see Bram?", "seen"),
        ("What was the old price of the fence?", "history"),
        ("Give me a recap of this morning.", "summary"),
        ("What did Odile say about the fence yesterday?", "find"),
        ("What has Ravi agreed to do?", "tasks"),
        ("Who came to tune the piano on Friday?", "find"),
        ("How many times have we talked about the attic?", "count"),
        ("What does Odile do to relax?", "find"),
        ("List all the people who were around last week.", "visitors"),
        ("How many cats does Bram have?", "find"),
        ("How much cheaper is it now?", "history"),
        ("What is on my to-do list?", "tasks"),
        ("When did Odile visit the museum?", "find"),
    ),
)
MIN_CHANCE = 0.6  # A search does for most questions, so anything else has to be clear.
MIN_CHANCES = {Want.EARLIER: 0.5, Want.PROMISES: 0.2}  # The model is slow to choose these.


def _exchange(question: str, answer: str, follow_up: str) -> str:
    return f"Question: {question}\nAnswer: {answer}\nNext question: {follow_up}"


COMPLETE = Prompt(
    "Rewrite the next question so that it makes sense alone. Do not answer it.",
    examples=(
        (
            _exchange("Where is the torch?", "In the shed.", "And the ladder?"),
            "Where is the ladder?",
        ),
        (
            _exchange("Who teaches Bram?", "Mr Sato.", "Where does he live?"),
            "Where does Mr Sato live?",
        ),
        (
            _exchange("What does the fence cost?", "380 euros.", "What was it before?"),
            "What did the fence cost before?",
        ),
        (
            _exchange("Who plays chess?", "Ravi.", "Is it going to snow on Friday?"),
            "Is it going to snow on Friday?",
        ),
    ),
    max_tokens=40,
)


def route(question: str, models: Models, watch: Watch = lambda _: None) -> Want:
    found = chances(models, ROUTE.on(one_line(question, 400)), Want, watch)
    clear = (want for want in Want if found[want] >= MIN_CHANCES.get(want, MIN_CHANCE))
    return next((want for want in clear if want is not Want.FIND), Want.FIND)


def completed(
    question: str, answer: str, follow_up: str, models: Models, watch: Watch = lambda _: None
) -> str | None:
    """Return the follow-up as a question of its own, unless the model has changed its matter."""
    parts = [one_line(part, 300) for part in (question, answer, follow_up)]
    text = one_line(models.complete(COMPLETE.on(_exchange(*parts)), watch).partition("\n")[0])
    words = content_terms(text)
    given = content_terms(" ".join(parts))
    kept = content_terms(follow_up) <= words
    return text if words and kept and len(words - given) <= 1 else None
