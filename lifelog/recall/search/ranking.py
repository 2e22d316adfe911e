"""A record's score is the weighted sum of its features."""

from collections.abc import Mapping
from dataclasses import dataclass

from lifelog.domain.record import Record
from lifelog.vault.vault import Vault

# Those down to "reranked" were fitted to dialogue and rounded; benchmarks/recall.py shows their
# effect. The rest were set by hand, against a best match in words of about 7.
WEIGHTS = {
    "words": 0.8,  # BM25, as a share of the best.
    "own_words": 0.5,  # The share of the query, by rarity, that is in it.
    "meaning": 1.0,  # The cosine, from 0 for the last candidate to 1 for the first.
    "distance": -3.5,  # How far the cosine is under the best.
    "nearby_words": 1.3,  # BM25 of the turn together with two on each side.
    "coverage": 0.9,  # The share of the query, by rarity, in it and the turn on each side.
    "reply": 1.4,  # How well the question matches that it answers.
    "same_speaker": 0.4,  # How well the turns match that lie two before and two after it.
    "occasion": 2.0,  # The best match within the same half hour.
    "person": 1.3,  # Someone whom the query names says it, or is spoken of in it.
    "speaker": 0.7,  # They say it.
    "own_life": 0.9,  # And they speak of themselves.
    "in_time": 5.0,  # It is from the time that the query names, or speaks of that.
    "soon_after": 2.5,  # People tell of things in the days that follow.
    "event": 2.0,  # `coverage` again, since a question for a time is about one particular thing.
    "dated": 1.4,  # It names a time, and the query asks for one.
    "short": -2.6,  # It adds little to what was said in the half hour before.
    "only_asks": -1.3,
    "reranked": 3.0,  # A tenth of the reranker's logit, from its floor.
    "picture": 9.5,  # From 0 for an unrelated picture to 1 for a matching one.
    "likeness": 11.5,  # The same, against a given picture or face.
    "attested": 1.0,  # The logarithm of a fact's weight.
    "outdated": -3.0,
    "faded": -3.0,
    "age": -0.1,  # Against the other good matches, as a share of all the candidates' span.
    "fact": 0.5,
    "episode": -2.0,  # These two repeat their evidence, and with less of its detail.
    "summary": -2.5,
    "owner": 0.0,  # The owner said or wrote it.
}
Weights = Mapping[str, float]


@dataclass(frozen=True)
class Hit:
    record: Record
    features: Mapping[str, float]
    score: float = 0
    # Unlike the features, these do not depend on what else was found.
    cosine: float | None = None
    logit: float | None = None
    picture_cosine: float = 0
    own_coverage: float = 0


def score(features: Mapping[str, float], weights: Weights) -> float:
    return sum(weights.get(name, 0) * value for name, value in features.items())


def weights_of(vault: Vault) -> dict[str, float]:
    return WEIGHTS | vault.feedback.adopted().retrieval
