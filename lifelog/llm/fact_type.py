"""Asks the language model for a fact's type, and for the two things that it links."""

from lifelog.domain.categories import FactType
from lifelog.llm.calls import chances, one_line
from lifelog.text.terms import plain
from lifelog_models.models import Models
from lifelog_models.types import Prompt

LINKING = (FactType.PLACE, FactType.RELATION)
REMARK = "remark"
TYPE = Prompt(
    """Sort notes from a household's talk. Reply with one word.
promise: someone will do a task
plan: a coming event, visit, trip or appointment
decision: something was chosen
place: where a thing is kept, or who has it
rule: a routine or a dose
relation: who someone is to someone else
preference: what someone likes or dislikes
trait: someone's job, health, hobby or home
detail: a price, a number or other news
remark: a passing comment, a reaction or a joke, of no use next week""",
    examples=(
        ("Odile will send Ravi the photos tonight.", "promise"),
        ("The sweep comes on Thursday at nine.", "plan"),
        ("Bram thinks that the tea is too hot.", REMARK),
        ("Ravi put the tax folder in the attic.", "place"),
        ("The man now wants 300 euros.", "detail"),
        ("Odile and Ravi chose the oak floor.", "decision"),
        ("Odile will dig a moat and keep crocodiles.", REMARK),
        ("Ravi is learning the cello.", "trait"),
        ("The fern gets a cup of water every Sunday.", "rule"),
        ("Odile's cousin is called Bram.", "relation"),
        ("Ravi agrees that it is a pity.", REMARK),
        ("Ravi cannot stand olives.", "preference"),
        ("Bram sold the van last week.", "detail"),
        ("Ravi will fix the tap.", "promise"),
    ),
)
MIN_REMARK = 0.5
LINK = Prompt(
    "Split each note into its two ends and the link between them, in the note's own words.",
    examples=(
        ("The tax folder is in the attic now.", "tax folder | is in | attic"),
        ("Odile's cousin is called Bram.", "Bram | cousin of | Odile"),
        ("Ravi left the torch under the stairs.", "torch | is under | stairs"),
        ("Mr Sato is Ravi's piano tuner.", "Mr Sato | piano tuner of | Ravi"),
    ),
    max_tokens=30,
)


def type_of(text: str, models: Models) -> FactType | None:
    """Return None for a passing remark."""
    found = chances(models, TYPE.on(one_line(text)), [*FactType, REMARK])
    return None if found[REMARK] >= MIN_REMARK else max(FactType, key=lambda kind: found[kind])


def link_of(text: str, models: Models) -> tuple[str, str, str] | None:
    """Return subject, link and object, if the fact itself names both ends."""
    match [part.strip(" .") for part in models.complete(LINK.on(one_line(text))).split("|")]:
        case [subject, link, other] if link and plain(subject) != plain(other):
            if all(plain(end) and plain(end) in plain(text) for end in (subject, other)):
                return subject, one_line(link, 40), other
    return None
