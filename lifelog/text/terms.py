"""Splits text into the terms by which it is searched and compared."""

import re
from collections.abc import Collection
from functools import cache

import tantivy

from lifelog.domain.folding import HAN, HANGUL, LETTER, MARKS, UNSPACED, fold
from lifelog.domain.kinds import HAS_PERSON
from lifelog.domain.record import Record

TYPE_WORDS = {"promise": "A promise: ", "plan": "A plan: ", "decision": "A decision. Decided: "}
SYMBOLS = "$€£¥%+#"

_RUN = re.compile(f"[{UNSPACED}]+|[{HANGUL}]+")
_CHARACTER = re.compile(f".[{MARKS}]*")
_STANDS_ALONE = re.compile(f"[{HAN}]")
# The analyzer would take these tone marks for the end of a word.
_TONES = re.compile("[\u0e3a\u0e47-\u0e4e\u0ec8-\u0ecd\u1037\u1039\u103a\u17c9-\u17d3]")
# Words that are also written as one: e-mail, O'Brien. The 's of "Ana's" is no part of one.
# Each pattern begins with its mark, which makes it quick enough for indexing.
_HYPHEN = re.compile(r"-(?<=[^\W_]-)[^\W_]")
_APOSTROPHE = re.compile(r"'(?<=\b[^\W\d_]')(?!ll|ve)[^\W\d_]{2,}")
_HYPHENATED = re.compile(r"[^\W_]+(?:-[^\W_]+)+")
_PLAIN_WORD = re.compile(rf"(?<!\w)-?\d+(?:[.,:]\d+)*(?!\w)|{LETTER}+|[{SYMBOLS}]")


@cache
def analyzer() -> tantivy.TextAnalyzer:
    """Return the tokenizer and stemmer. It takes text that `indexed_text` has prepared."""
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    return builder.filter(tantivy.Filter.stemmer("english")).build()


def _ngrams(run: re.Match[str]) -> str:
    """Split text whose words have no spaces, or carry particles, into pairs of characters.

    A Han character can be a word, and so can a Korean word's first syllable. Those stand alone too.
    """
    characters = _CHARACTER.findall(_TONES.sub("", run[0]))
    grams = []
    for place, character in enumerate(characters):
        opens_korean = place == 0 and HANGUL[0] <= character <= HANGUL[-1]
        if len(characters) == 1 or opens_korean or _STANDS_ALONE.match(character):
            grams.append(character)
        if place + 1 < len(characters):
            grams.append(character + characters[place + 1])
    return f" {' '.join(grams)} "


def _spaced(folded: str) -> str:
    return folded if folded.isascii() else _RUN.sub(_ngrams, folded)


def _compounds(spaced: str) -> list[str]:
    found = [spaced[name.start() - 1 : name.end()] for name in _APOSTROPHE.finditer(spaced)]
    if _HYPHEN.search(spaced):
        found += _HYPHENATED.findall(" ".join(word for word in spaced.split() if "-" in word))
    return found


def _joined(compound: str) -> str:
    return compound.replace("-", "").replace("'", "")


def terms(text: str) -> list[str]:
    """Return the text's stems in order, without case, accents or punctuation."""
    return analyzer().analyze(_spaced(fold(text)))


def indexed_text(text: str) -> str:
    """Prepare text for the analyzer. "E-mail" is indexed as its parts and as "email"."""
    spaced = _spaced(fold(text))
    return " ".join([spaced, *map(_joined, _compounds(spaced))])


def indexed_terms(text: str) -> list[str]:
    return analyzer().analyze(indexed_text(text))


def joined_terms(text: str) -> dict[str, list[str]]:
    """Map each compound's term, as written in one word, to the terms of its parts."""
    compounds = _compounds(_spaced(fold(text)))
    return {term: terms(word) for word in compounds for term in terms(_joined(word))}


def matching_spans(text: str, wanted: Collection[str]) -> list[tuple[int, int]]:
    """Return where the text has a word whose stem is, or begins with, one of these terms."""
    stems = tuple(term for term in wanted if len(term) > 2)
    spans = [
        word.span()
        for word in re.finditer(rf"{LETTER}+|\d+", text)
        if not _RUN.match(word[0])
        and any(term in wanted or term.startswith(stems) for term in terms(word[0]))
    ]
    unspaced = (term for term in wanted if _RUN.match(term))
    return spans + [one.span() for term in unspaced for one in re.finditer(re.escape(term), text)]


def plain(text: str) -> str:
    """Return the text's whole words, numbers and symbols, folded and without punctuation."""
    return " ".join(_PLAIN_WORD.findall(fold(text)))


def typed(record: Record) -> str:
    """Return the text after its fact type, since a promise is asked for by a word it lacks."""
    return TYPE_WORDS.get(record.category or "", "") + record.text


def searchable(record: Record) -> str:
    """Return the words by which a record is found, with the name of its speaker."""
    return " ".join((*record.names, record.text)) if record.kind in HAS_PERSON else typed(record)
