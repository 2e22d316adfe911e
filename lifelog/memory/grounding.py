"""Whether what a model wrote stands in its evidence."""

import re
from collections.abc import Iterable

from lifelog.memory.words import terms

SENTENCE_END = re.compile(r"(?<=[.!?。！？])\s+")
QUESTION_MARKS = ("?", "？")
QUOTED = re.compile(r'["“„«]([^"“”«»]+)["”“»]')
NUMBER = re.compile(r"\d+")
# A word that does not open a sentence or a quotation. Capitalised there, it is taken for a name.
INNER_WORD = re.compile(r"(?<=[\w,;)] )[^\W\d_]{2,}")
UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SPELLED = {word: n for n, word in enumerate(UNITS.split())}
SPELLED |= {word: 10 * n for n, word in enumerate(TENS.split(), 2)}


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
        if not _numbers(re.sub(r"(?i)\bone\b", "", text)) <= _numbers(evidence):
            return False
    return all(claim in known for claim in claims if claim.strip())


def only_asks(text: str) -> bool:
    return all(sentence.endswith(QUESTION_MARKS) for sentence in SENTENCE_END.split(text))


def _phrase(text: str) -> str:
    return f" {' '.join(terms(text))} "


def _numbers(text: str) -> set[int]:
    found = {int(digits[:30]) for digits in NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text))}
    tens = 0
    for word in re.findall(r"\w+", text.lower()):
        value = SPELLED.get(word, -1)
        if tens and 0 < value < 10:
            found.discard(tens)
            value += tens
        found.add(value)
        tens = value if value >= 20 and value % 10 == 0 else 0
    return found - {-1, 0}
