"""Makes a sentence of a short answer. Asked for one at once, the model pads, and errs more."""

import re
from collections.abc import Collection
from datetime import datetime

from lifelog.dates.absolute import how_long_ago
from lifelog.llm.calls import one_line
from lifelog.text.grounding import content_terms, is_grounded, without_guessed_currency
from lifelog.text.terms import plain
from lifelog_models.models import Models, Watch
from lifelog_models.types import Prompt

MOST_WORDS = 8  # A longer answer reads well as it is.
FULL_DATE = re.compile(r"[^\W\d] \d{4}\.?$")  # So does this, and "on" can make a day of a week.
DENIAL = re.compile(r"(?i)\b(no|not|never|cannot|nobody|nothing)\b|n['’]t\b")
PLACING = r"\b(?:at|behind|by|in|on|under) (?:the |an? )"
HOW_LONG_AGO = re.compile(r"(?i)\bhow (long|many \w+) ago\b")


def _given(question: str, answer: str) -> str:
    return f"Question: {question}\nAnswer: {answer}"


_EXAMPLES = (
    ("Where is the torch?", "Shed.", "The torch is in the shed."),
    ("What does the fence cost?", "380.", "The fence costs 380."),
    ("Who teaches Bram?", "Mr Sato.", "Mr Sato teaches Bram."),
    ("When is my flight?", "The 4th.", "Your flight is on the 4th."),
    (
        "What hobbies does Odile have?",
        "Pottery and chess.",
        "Odile's hobbies are pottery and chess.",
    ),
    ("Why does Odile like pottery?", "It calms her down.", "It calms her down."),
    ("When did Ravi go sailing?", "Friday.", "Ravi went sailing on Friday."),
    ("Can Bram drive?", "No.", "No, Bram cannot drive."),
    ("What did we decide to paint the gate with?", "Tar.", "You decided to paint it with tar."),
)
SENTENCE = Prompt(
    "Say the answer as one short sentence. Use only the words of the question and the answer.",
    examples=tuple((_given(question, answer), said) for question, answer, said in _EXAMPLES),
    max_tokens=50,
)


def with_time_since(question: str, answer: str, now: datetime) -> str:
    """Add the time since a date, where that is asked for. The model gives only the date."""
    date = answer.rstrip(".")
    ago = HOW_LONG_AGO.search(question) and how_long_ago(date, now)
    return f"{ago.capitalize()} ({date})." if ago else answer


def with_preposition(question: str, answer: str, evidence: str) -> str:
    """Give a place as it was said. "Safe." would become "The passports are safe"."""
    said = re.search(rf"(?i){PLACING}(?={re.escape(answer.rstrip('.'))}\b)", evidence)
    if not said or not question.lower().startswith("where"):
        return answer
    place = evidence[said.start() : said.end() + len(answer.rstrip("."))]
    return f"{place[0].upper()}{place[1:]}."


def as_sentence(
    question: str, answer: str, people: Collection[str], models: Models, watch: Watch
) -> str:
    """Return the answer as a sentence, or as it is if that sentence would say anything else."""
    if len(answer.split()) > MOST_WORDS or FULL_DATE.search(answer):
        return answer
    given = _given(one_line(question, 300), answer)
    reply = models.complete(SENTENCE.on(given), watch).partition("\n")[0]
    sentence = one_line(without_guessed_currency(reply, given))
    faithful = is_grounded(sentence, given, people) and _says_the_same(question, answer, sentence)
    return sentence if faithful else answer


def _says_the_same(question: str, answer: str, sentence: str) -> bool:
    asked, wanted, said = map(content_terms, (question, answer, sentence))
    # One word may take the place of the question's, as "went" does for "go".
    spare = min(1, len(asked - said))
    denied, denies = (bool(DENIAL.search(text)) for text in (answer, sentence))
    return (
        sentence.endswith((".", "。", '."', ".”"))  # Else it was cut off, or asks back.
        and {word for word in plain(answer).split() if content_terms(word)}
        <= set(plain(sentence).split())
        and len(said - asked - wanted - content_terms("not cannot")) <= spare
        and denies == (denied or bool(DENIAL.search(question)))
    )
