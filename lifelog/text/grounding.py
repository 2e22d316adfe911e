"""Whether what a model wrote stands in its evidence."""

import re
from collections.abc import Iterable
from functools import cache

from lifelog.text.numerals import SPELLED
from lifelog.text.terms import terms
from lifelog.text.topics import topic_terms

SENTENCE_END = re.compile(r"(?<=[.!?。！？])\s+")
NO_TITLE = r"(?<!\b(?:Dr|Mr|Ms|St)\.)(?<!\bMrs\.)"
QUESTION_MARKS = ("?", "？")
QUOTED = re.compile(r'["“„«]([^"“”«»]+)["”“»]')
NUMBER = re.compile(r"\d+")
# A word that does not open a sentence or a quotation. Capitalised there, it is taken for a name.
INNER_WORD = re.compile(r"(?<=[\w,;)] )[^\W\d_]{2,}")
ORDINALS = {
    "first": "one",
    "second": "two",
    "third": "three",
    "fifth": "five",
    "eighth": "eight",
    "ninth": "nine",
    "twelfth": "twelve",
}
_NUMERAL = "|".join(SPELLED)
SPELLED_NUMBER = re.compile(
    rf"(?i)\b(?:{_NUMERAL}|a(?= hundred| thousand))"
    rf"(?:[ -](?:{_NUMERAL})\b| (?:hundred|thousand)\b(?: and(?= (?:{_NUMERAL})\b))?)*\b"
)
CURRENCIES = [
    re.compile(forms, re.IGNORECASE)
    for forms in (r"\$| (dollar|buck)s?\b", r"€| euros?\b", r"£| (pounds?|quid)\b")
]
FILLERS = "ah er erm ha hm hmm huh just mm no oh ok okay right sorry uh um well yeah yep yes"
IMPLIED = {"half": {30}, "quarter": {15, 45}, "noon": {12}, "dozen": {12}, "twice": {2}}


def is_grounded(text: str, evidence: str, people: Iterable[str], pictured: bool = False) -> bool:
    """True if the evidence has every name, number and quotation of the text.

    `people` are the names that Lifelog knows. With a picture among the evidence only those are
    checked, since a sign or a clock in it cannot be checked against words.
    """
    said, known = _phrase(text), _phrase(evidence)
    claims = [name for name in map(_phrase, people) if name in said]
    if not pictured:
        claims += map(_phrase, QUOTED.findall(text))
        claims += (_phrase(word) for word in INNER_WORD.findall(text) if word[0].isupper())
        # Spelled out, "one" is mostly a pronoun.
        stated = _numbers(_on_twelve_hours(re.sub(r"(?i)\bone\b(?! (hundred|thousand))", "", text)))
        if not stated <= readings(evidence):
            return False
    return all(claim in known for claim in claims if claim.strip())


def in_digits(text: str) -> str:
    """Write spelled-out hundreds and thousands in digits, which a small model reads better."""

    def written(found: re.Match[str]) -> str:
        numbers = _numbers(found[0])
        large = len(numbers) == 1 and re.search("(?i)hundred|thousand", found[0])
        return str(*numbers) if large else found[0]

    return SPELLED_NUMBER.sub(written, text)


def without_guessed_currency(text: str, evidence: str) -> str:
    """Take out a currency that the evidence does not name. Models add one to every bare sum."""
    for currency in CURRENCIES:
        if not currency.search(evidence):
            text = currency.sub("", text)
    return text


def content_terms(text: str) -> set[str]:
    """Return the stems that carry a text's meaning, with each number in digits."""
    words = {term for term in topic_terms(text) if term not in _other_terms()}
    return {term for term in words if not term.isdigit()} | set(map(str, _numbers(text)))


@cache
def _other_terms() -> frozenset[str]:
    return frozenset(terms(" ".join([*SPELLED, "hundred", "thousand", FILLERS])))


def sentences(text: str) -> list[str]:
    """Split a text into sentences, but not after a title such as "Dr."."""
    return [part for part in re.split(rf"{NO_TITLE}{SENTENCE_END.pattern}", text) if part]


def only_asks(text: str) -> bool:
    return all(sentence.endswith(QUESTION_MARKS) for sentence in SENTENCE_END.split(text))


def _phrase(text: str) -> str:
    return f" {' '.join(terms(text))} "


def _numbers(text: str) -> set[int]:
    found = {int(digits[:30]) for digits in NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text))}
    thousands = rest = 0
    for word in [*re.findall(r"\w+|[.,;]", text.lower()), "."]:
        value = SPELLED.get(word)
        if word == "thousand":
            thousands = (rest or 1) * 1000
            rest = 0
        elif word == "hundred":
            rest = (rest or 1) * 100
        elif value and (rest % 100 == 0 or (value < 10 and rest % 100 >= 20 and rest % 10 == 0)):
            rest += value
        elif word != "and" or rest % 100:
            found.add(thousands + rest)
            thousands = 0
            rest = value or 0
    return found - {0}


def _on_twelve_hours(text: str) -> str:
    return re.sub(r"\b(1[3-9]|2[0-3])(?=:\d\d)", lambda hour: str(int(hour[0]) - 12), text)


def readings(evidence: str) -> set[int]:
    """Return every number that the evidence may be rightly written with."""
    words = evidence.lower()
    counted = re.sub(r"[a-z]+", lambda word: ORDINALS.get(word[0], word[0]), words)
    counted = re.sub(r"(?<=[a-z])ieth\b", "y", counted)
    counted = re.sub(r"(?<=[a-z])th\b", "", counted)
    found = {n for text in (words, counted, _on_twelve_hours(words)) for n in _numbers(text)}
    return found.union(*(numbers for word, numbers in IMPLIED.items() if word in words))
