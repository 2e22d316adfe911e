"""Sentence vectors from a mean-pooled encoder."""

import numpy as np

from lifelog_models.adapters.runtime import Reader
from lifelog_models.types import Checked, Sample, Setup, Vectors, unit

MAX_TOKENS = 256
BATCH = 16


class Text(Reader):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup, MAX_TOKENS)

    def check(self, sample: Sample) -> Checked:
        self.embed(sample.sentences)
        return len(sample.sentences), "sentences a second"

    def embed(self, texts: list[str]) -> Vectors:
        # Texts of like length share a batch, so that little is padding.
        order = np.argsort([len(text) for text in texts])
        batches = (order[start : start + BATCH] for start in range(0, len(texts), BATCH))
        vectors = np.concatenate([self._embed([texts[n] for n in batch]) for batch in batches])
        return vectors[np.argsort(order)]

    def _embed(self, texts: list[str]) -> Vectors:
        states, mask = self._read(texts)
        return unit((states * mask[..., None]).sum(axis=1))
