"""Reads a question about a thing that may have been seen. It needs no language model."""

import re
from dataclasses import dataclass
from enum import Enum, auto

_THING = r"(?:(?:the|my|our|your|an?|that|those|\w+['’]s) )?(?P<name>[^\W_][\w' -]{0,40}?)"
_END = r"(?: (?:last|now|again|anywhere|lately|recently|gone|go|got to))*[?.! ]*"
_SEEN = re.compile(
    rf"(?i)(?:(?:where|when) did (?:i|we|you) (?:last )?see|(?:have|did) you seen?) {_THING}{_END}"
)
_LAST_SEEN = re.compile(rf"(?i)(?:where|when) w(?:as|ere) {_THING} (?:last )?seen{_END}")
_WHERE = re.compile(
    rf"(?i)where(?:['’]s| is| are| was| were| (?:did|have) \w+ (?:last )?(?:put|leave|left))"
    rf" {_THING}{_END}"
)
_SURROUNDINGS = r"(?: (?:on|in|of|at|by|beside|next to|near|behind|under|that|which) .*|[?.! ]*)"
_COLOUR = re.compile(
    rf"(?i)wh(?:at|ich) (?:colou?r (?:is|was|are|were)|(?:is|was) the colou?r of)"
    rf" {_THING}{_SURROUNDINGS}"
)
_COMPANY = re.compile(
    r"(?i)who was (?:t?here|around|present|(?:at )?home|(?:in|at) the \w+) (?:when|while)"
    rf" (?:you (?:last )?saw )?{_THING}(?: (?:was|were)\b.*|[?.! ]*)"
)
MOST_WORDS = 3


class About(Enum):
    PLACE = auto()
    COLOUR = auto()
    COMPANY = auto()  # Who was there when it was seen.


@dataclass(frozen=True)
class Asked:
    name: str
    by_sight: bool  # It asks what was seen. "Where is the wedding?" may be about no thing at all.
    about: About = About.PLACE


def asked_thing(question: str) -> Asked | None:
    for pattern in (_SEEN, _LAST_SEEN, _WHERE, _COLOUR, _COMPANY):
        if (found := pattern.fullmatch(question.strip())) and (
            len(found["name"].split()) <= MOST_WORDS
        ):
            about = {_COLOUR: About.COLOUR, _COMPANY: About.COMPANY}.get(pattern, About.PLACE)
            return Asked(found["name"].lower(), pattern in (_SEEN, _LAST_SEEN), about)
    return None


def question_about(name: str) -> str:
    return f"Where did I last see the {name}?"
