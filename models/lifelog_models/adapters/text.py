"""Sentence vectors from a mean-pooled encoder."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from lifelog_models.adapters.runtime import Session
from lifelog_models.values import Vectors, unit

MAX_TOKENS = 256
BATCH = 16


class Text:
    def __init__(self, parts: dict[str, Path], gpu: bool) -> None:
        self._session = Session(parts["model"], gpu)
        self.device = self._session.device
        self._tokenizer = Tokenizer.from_file(str(parts["tokenizer"]))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.enable_padding()

    def embed(self, texts: list[str]) -> Vectors:
        # Texts of like length share a batch, so that little is padding.
        order = np.argsort([len(text) for text in texts])
        batches = (order[start : start + BATCH] for start in range(0, len(texts), BATCH))
        vectors = np.concatenate([self._embed([texts[n] for n in batch]) for batch in batches])
        return vectors[np.argsort(order)]

    def _embed(self, texts: list[str]) -> Vectors:
        encoded = self._tokenizer.encode_batch(texts)
        ids = np.array([text.ids for text in encoded], np.int64)
        mask = np.array([text.attention_mask for text in encoded], np.int64)
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        return unit((self._session.run(feed)[0] * mask[..., None]).sum(axis=1))
