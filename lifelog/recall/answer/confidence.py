"""Whether what a search found bears on the question at all. Something is always the nearest."""

from collections.abc import Sequence

from lifelog.recall.search.query import Query
from lifelog.recall.search.ranking import Hit

# Log-odds, fitted to five dialogues of LoCoMo: questions that each answers, against the others'.
LOGIT = 0.31
COVERAGE = 3.9
COSINE = 6.8
IN_TIME = 4.0
BASE = -4.5
# For a role that is switched off: about what lies between the two kinds of question.
NEUTRAL_LOGIT = -2
NEUTRAL_COSINE = 0.4
MIN_PICTURE_COSINE = 0.08
MIN_LIKENESS = 0.5
MIN_LISTED_COSINE = 0.35  # Unrelated sentences stay under about 0.25.
MIN_LISTED_COVERAGE = 0.3
WEIGHED = 5


def confidence(hits: Sequence[Hit]) -> float:
    """Return log-odds: above 0, the hits more likely answer the question than not."""
    if not hits:
        return BASE
    best = hits[0]
    # All signs are taken from one hit. Several that each match in one way prove less.
    read = [hit for hit in hits if hit.logit is not None] or hits[:WEIGHED]
    timely = best.features.get("in_time", 0) + best.features.get("soon_after", 0)
    odds = BASE + max(map(_match, read)) + IN_TIME * timely * best.features["coverage"] ** 0.5
    # The reranker looks for answers, and rates "what was said about X" low even where X is said.
    plain = best.own_coverage > 0.999 or is_pictured(best)
    return max(odds, 1) if plain else odds


def _match(hit: Hit) -> float:
    logit = NEUTRAL_LOGIT if hit.logit is None else hit.logit
    cosine = NEUTRAL_COSINE if hit.cosine is None else hit.cosine
    return LOGIT * logit + COVERAGE * hit.features["coverage"] + COSINE * cosine


def is_match(hit: Hit) -> bool:
    """True if a hit is worth listing: by its own words, its meaning or its picture."""
    close = hit.cosine is not None and hit.cosine >= MIN_LISTED_COSINE
    return hit.own_coverage >= MIN_LISTED_COVERAGE or close or is_pictured(hit)


def is_pictured(hit: Hit) -> bool:
    return hit.picture_cosine >= MIN_PICTURE_COSINE or hit.features["likeness"] >= MIN_LIKENESS


def is_timely(hit: Hit, query: Query) -> bool:
    return not query.period or bool(hit.features["in_time"] or hit.features["soon_after"] > 0.3)
