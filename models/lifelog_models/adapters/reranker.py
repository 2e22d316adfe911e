"""A cross-encoder, which reads a question and a passage together."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from lifelog_models.adapters.runtime import Session

MAX_TOKENS = 192


class Reranker:
    def __init__(self, parts: dict[str, Path], gpu: bool) -> None:
        self._session = Session(parts["model"], gpu)
        self.device = self._session.device
        self._tokenizer = Tokenizer.from_file(str(parts["tokenizer"]))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.no_padding()

    def score(self, query: str, passages: list[str]) -> list[float]:
        """Logits. One pair at a time: in int8, a pair's score would depend on its batch."""
        scores = []
        for pair in self._tokenizer.encode_batch([(query, passage) for passage in passages]):
            rows = {
                "input_ids": pair.ids,
                "attention_mask": pair.attention_mask,
                "token_type_ids": pair.type_ids,
            }
            feed = {name: np.array([row], np.int64) for name, row in rows.items()}
            scores.append(float(self._session.run(feed)[0][0, 0]))
        return scores
