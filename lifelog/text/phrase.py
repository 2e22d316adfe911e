"""Finds a phrase in text as whole words, in any inflection and however they are punctuated."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from lifelog.domain.folding import HANGUL, MARKS, UNSPACED, fold
from lifelog.text.irregular import BASES, FORMS
from lifelog.text.terms import SYMBOLS, analyzer

Forms = frozenset[str]  # Two words are the same if they share a form.
Place = tuple[int, int]  # The first and the last of the texts that an occurrence runs over.
MIN_PREFIX = 4  # Letters. A shorter word begins too many others for that to mean anything.

_LETTER = rf"(?:(?![{UNSPACED}{HANGUL}])[^\W\d_][{MARKS}]*)"
# In scripts without spaces each character counts as a word, so that any run of them is found.
_WORD = re.compile(
    rf"[{UNSPACED}][{MARKS}]*|[{HANGUL}]+|\d+(?:[.,:]\d+)*|{_LETTER}+(?:'t\b)?|[{SYMBOLS}]"
)
_POSSESSIVE = re.compile(r"(?<=\w)'s\b")
_JOINTS = re.compile(
    r"(?<=\w)[-'](?=\w)|(?<=\d)(?: (?=\d)|\.(?=\d{3}\b))|(?<=\b[a-z])\.(?=[a-z]\b)"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_ENDING = re.compile(r"(.{2,}?)(ies|ied|es|s|ed|ings?)")
_KOREAN = re.compile(f"[{HANGUL}]+")
_PARTICLES = re.compile(
    "(?:들|은|는|이|가|을|를|의|에|에서|에게|한테|께|도|만|과|와|로|으로|랑|이랑|하고|부터|까지|보다|처럼){1,2}"
    "|이?(?:에요|예요|야|다|었어요|였어요)|입니다"
)


def squeezed(text: str) -> str:
    """Return the folded letters and digits alone, in which `Phrase.roots` can be looked for."""
    return _NOT_LETTERS.sub("", fold(text))


def _stem(word: str) -> list[str]:
    return analyzer().analyze(word)


@lru_cache(maxsize=65536)
def _base_forms(word: str) -> Forms:
    """Return the word, and what it may be an inflection of.

    The stemmer alone would also equate "Ann" with "Anne", and "organ" with "organize".
    """
    if _KOREAN.fullmatch(word):
        nouns = (word[:n] for n in range(2, len(word)) if _PARTICLES.fullmatch(word, n))
        return frozenset((word, *nouns))
    bases = {word.replace("'", ""), BASES.get(word, word).replace("'", "")}
    if found := _ENDING.fullmatch(word):
        root = found[1]
        guesses = {word[:-1], root, f"{root}e", f"{root}y"}
        if root[-1] == root[-2]:
            guesses.add(root[:-1])
        bases |= {guess for guess in guesses if _stem(guess) == _stem(word)}
        if word.endswith("ses"):  # The stemmer misses "buses" and "viruses".
            bases.add(word[:-2])
    return frozenset(bases)


def _root(word: str) -> str:
    """Return the letters that all inflections of the word begin with."""
    bases = _base_forms(word)
    root = squeezed(min(bases, key=len))
    for form in (form for base in bases for form in FORMS.get(base, ())):
        while not form.startswith(root):
            root = root[:-1]
    return root[:-1] if root.endswith(("e", "y", "s")) else root


def _forms_in_text(word: str) -> Forms:
    """Return the word's base forms. A Korean word also has those that any ending leaves."""
    if not _KOREAN.fullmatch(word):
        return _base_forms(word)
    first = 1 if _PARTICLES.fullmatch(word, 1) else 2
    return frozenset((word, *(word[:n] for n in range(first, len(word)))))


def _readings(text: str, symbols: bool) -> tuple[list[str], list[str]]:
    """Return the text's words twice: with "e-mail" and "555 12" as two words, and as one."""
    folded = _POSSESSIVE.sub("", fold(text))
    apart, joined = (
        [word for word in _WORD.findall(reading) if symbols or word not in SYMBOLS]
        for reading in (folded, _JOINTS.sub("", folded))
    )
    return apart, joined


def _unchanged(form: str) -> str:
    return form


@dataclass(frozen=True)
class Phrase:
    readings: tuple[tuple[Forms, ...], ...]
    symbols: bool  # It has some, as in "C++". Without any, it passes over those of a text.
    words: tuple[str, ...] = ()  # Empty once it is disguised.
    disguise: Callable[[str], str] = field(default=_unchanged, compare=False)

    @classmethod
    def of(cls, text: str) -> "Phrase":
        readings = _readings(text, symbols=True)
        forms = dict.fromkeys(tuple(map(_base_forms, words)) for words in readings if words)
        return cls(tuple(forms), any(word in SYMBOLS for word in readings[0]), tuple(readings[0]))

    def disguised(self, digest: Callable[[str], str]) -> "Phrase":
        """Return a phrase that matches the same texts, and holds digests in place of words."""
        hidden = (tuple(frozenset(map(digest, word)) for word in some) for some in self.readings)
        return Phrase(tuple(hidden), self.symbols, disguise=digest)

    @property
    def length(self) -> int:
        return max(map(len, self.readings), default=0)

    @property
    def roots(self) -> list[str]:
        """Return letters that every occurrence has, the longest first, to rule texts out fast."""
        return sorted(map(_root, self.words), key=len, reverse=True) or [""]

    def is_in(self, text: str) -> bool:
        return any(self.places([text]))

    def places(self, texts: Sequence[str]) -> Iterator[Place]:
        """Yield where the phrase stands in texts that follow one another."""
        for reading in zip(*(_readings(text, self.symbols) for text in texts), strict=True):
            owners = [number for number, words in enumerate(reading) for _ in words]
            said = [set(map(self.disguise, _forms_in_text(w))) for some in reading for w in some]
            for sought in self.readings:
                for start in range(len(said) - len(sought) + 1):
                    if all(forms & said[start + n] for n, forms in enumerate(sought)):
                        yield owners[start], owners[start + len(sought) - 1]

    def resembles(self, text: str) -> bool:
        """True if the text has longer words that begin as the phrase's do, such as "gardener"."""
        said = _readings(text, self.symbols)[0]
        count = len(self.words)
        return count > 0 and any(
            all(map(_begins, self.words, said[start : start + count]))
            for start in range(len(said) - count + 1)
        )


def _begins(word: str, longer: str) -> bool:
    if not _base_forms(word).isdisjoint(_forms_in_text(longer)):
        return True
    return len(word) >= MIN_PREFIX and word.isalpha() and longer.startswith(word)
