"""What kind of message the owner has typed. Only their own message is read for this."""

import re
from enum import StrEnum

from lifelog.llm.calls import borrows, choose, one_line
from lifelog.text.grounding import content_terms, is_grounded, only_asks
from lifelog.text.terms import plain
from lifelog_models.models import Models, Watch
from lifelog_models.types import Prompt


class Intent(StrEnum):
    QUESTION = "question"
    STATEMENT = "fact"
    CORRECTION = "correction"
    REMINDER = "reminder"
    SMALL_TALK = "chat"
    FORGET = "forget"
    PAUSE = "pause"
    CAMERA_OFF = "camera"
    OTHER_ORDER = "other"


INTENT = Prompt(
    """An owner types a message to their home's memory, which records sound and pictures. Say what \
the message is, in one word.
question: asks for something to be looked up, listed or summed up
fact: tells it something to remember
correction: says that its last answer was wrong, or has changed
reminder: asks to be reminded of something
chat: a greeting, thanks or small talk
forget: asks it to delete something from the memory
pause: asks it to stop recording or listening
camera: asks it to stop filming or watching
other: asks it to do anything else, such as call, send, buy or play""",
    examples=(
        ("The torch is under the stairs.", "fact"),
        ("List what Ravi said about the fence.", "question"),
        ("Hello there!", "chat"),
        ("No, it's 380.", "correction"),
        ("Don't let me forget to water the fern on Sunday", "reminder"),
        ("chimney sweep", "question"),
        ("Give us some privacy for a bit.", "pause"),
        ("I'm learning the cello", "fact"),
        ("Order a pizza.", "other"),
        ("great, that helps", "chat"),
        ("Wipe what Bram said about his job.", "forget"),
        ("I wonder where the ladder went.", "question"),
        ("Actually he moved it to Monday", "correction"),
        ("Don't film this.", "camera"),
        ("Tell me who visited on Friday.", "question"),
        ("Bram's birthday is on 4 May", "fact"),
    ),
)


def _correction(question: str, answer: str, message: str) -> str:
    return f"Question: {question}\nAnswer: {answer}\nCorrection: {message}"


CORRECT = Prompt(
    "The owner corrects an answer. Write what is true now, as a sentence that stands alone.",
    examples=(
        (
            _correction("Where is the torch?", "Under the stairs.", "No, it's in the shed now"),
            "The torch is in the shed.",
        ),
        (
            _correction("When does the sweep come?", "Thursday at nine.", "no, Monday at two"),
            "The sweep comes on Monday at two.",
        ),
        (_correction("Who plays chess?", "Bram.", "That's Ravi, not Bram."), "Ravi plays chess."),
    ),
    max_tokens=50,
)
# The commands that work in every pack. English only.
_PLEASE = r"(?i)^\W*(?:please,? )?"
FORGET = re.compile(rf"{_PLEASE}(?:forget|delete|erase)\b(?: about| that)?\W*(.*?)\W*$", re.S)
REMEMBER = re.compile(rf"{_PLEASE}(?:remember|note)\b(?: that\b| this:|:|,)?\s*(.*)$", re.S)
REMIND = re.compile(rf"{_PLEASE}(?:(?:can|could|will) you )?remind me\b(.*?)\??$", re.S)
SHOWING = re.compile(r"(?i)^\W*(?:this|that|here|these|those)(?: is| are|['’]s) ([^.,;!?]{1,80})")
POLITE = re.compile(rf"{_PLEASE}(?:can|could|will|would) you\b")
ASKING = re.compile(r"(?i)^\W*(?:wh(?:at|en|ere|ich|o|y)|how)\b")
REQUESTING = re.compile(r"(?i)^\W*(?:please )?(?:tell|show|list|name|find|give|summari[sz]e)\b")
PLEASANTRIES = """thanks thank you very much a lot so cheers ok okay great good fine nice cool
    lovely perfect hi hello hey there morning afternoon evening night bye goodbye that is all s"""


def is_pleasantry(text: str) -> bool:
    return set(plain(text).split()) <= set(PLEASANTRIES.split()) and bool(plain(text))


def intent_of(text: str, models: Models, watch: Watch = lambda _: None) -> Intent:
    intent = choose(models, INTENT.on(one_line(text, 600)), Intent, watch)
    asks = only_asks(text) and not POLITE.match(text)
    return Intent.QUESTION if asks and intent is not Intent.SMALL_TALK else intent


def corrected(
    question: str, answer: str, message: str, models: Models, watch: Watch = lambda _: None
) -> str | None:
    """Return the fact that a correction states. What is new in it must be the owner's words."""
    parts = [one_line(part, 300) for part in (question, answer, message)]
    text = one_line(models.complete(CORRECT.on(_correction(*parts)), watch).partition("\n")[0])
    words = content_terms(text)
    given = " ".join(parts)
    new = content_terms(message) - content_terms(f"{question} {answer}")
    invented = words - content_terms(given)
    sound = words & new and len(invented) <= 1 and is_grounded(text, given, ())
    return text if sound and not borrows(text, CORRECT, given) else None
