"""The words of a text that say what it is about."""

from functools import cache

from lifelog.text.terms import terms

# English only. In other languages these words stay in, and BM25 gives them little weight.
FUNCTION_WORDS = """a about again an and any anybody anyone anything are as at be been but by can
    could d did do does for from had has have he her here him his how i if in into is it its ll m me
    my of on or our re s she should so some somebody someone something t than that the their them
    there these they this those to us ve was we were what when where which who whom whose why will
    with would you your"""
ASKING_WORDS = """after answer before both describe discuss ever happen hear heard kind know many
    mention much often please remember reply said saw say see seen sort talk tell then told type"""


@cache
def stop_terms() -> frozenset[str]:
    return frozenset(terms(f"{FUNCTION_WORDS} {ASKING_WORDS}"))


def topic_terms(text: str, or_all: bool = False) -> list[str]:
    """Return the text's topic stems. With `or_all`, a text of only small words keeps those."""
    every = list(dict.fromkeys(terms(text)))
    return [term for term in every if term not in stop_terms()] or (every if or_all else [])
