"""Reads a question about where a thing is. It has to work without a language model."""

import re
from dataclasses import dataclass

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
MOST_WORDS = 3


@dataclass(frozen=True)
class Asked:
    name: str
    by_sight: bool  # It asks what was seen. "Where is the wedding?" may be about no thing at all.


def asked_thing(question: str) -> Asked | None:
    for pattern in (_SEEN, _LAST_SEEN, _WHERE):
        if (found := pattern.fullmatch(question.strip())) and (
            len(found["name"].split()) <= MOST_WORDS
        ):
            return Asked(found["name"].lower(), pattern is not _WHERE)
    return None


def question_about(name: str) -> str:
    return f"Where did I last see the {name}?"
