"""A cross-encoder, which reads a question and a passage together."""

from lifelog_models.adapters.runtime import Reader
from lifelog_models.types import Checked, Sample, Setup

MAX_TOKENS = 192


class Reranker(Reader):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup, MAX_TOKENS)

    def check(self, sample: Sample) -> Checked:
        self.score("Where?", sample.sentences)
        return len(sample.sentences), "passages a second"

    def score(self, query: str, passages: list[str]) -> list[float]:
        """Return a logit for each passage.

        They run singly, since int8 scores depend on the batch.
        """
        return [float(self._read([(query, passage)])[0][0, 0]) for passage in passages]
