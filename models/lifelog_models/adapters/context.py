"""llama.cpp's KV cache for one sequence: reading tokens, reusing them, and greedy decoding."""

import ctypes
import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from lifelog_models.errors import BadInput

MAX_BATCH, MIN_BATCH = 512, 8
BATCH_S = 1.2  # A question can break in only between two batches.
MIN_SAVED_TOKENS = 64
KEPT_PREFIXES = 24
CACHE_FULL = 1  # A result of llama_decode.
# Prompt lookup decoding: after this many tokens that also stand in the prompt, guess what follows.
MATCHED_TOKENS, DRAFTED_TOKENS = 2, 3


class Context:
    def __init__(self, model: llama_cpp.Llama, prefixes: Path | None, identity: str) -> None:
        """`prefixes` is the folder for saved prefixes, and `identity` names what they depend on."""
        self._model = model
        self._prefixes = prefixes
        self._identity = identity
        memory = llama_cpp.llama_get_memory(model.ctx)
        assert memory
        self._memory = memory
        self._batch = llama_cpp.llama_batch_init(MAX_BATCH, 0, 1)
        self._batch_size = 2 * MIN_BATCH
        # A recurrent state cannot take back a wrong guess.
        self.drafts = not (
            llama_cpp.llama_model_is_recurrent(model.model)
            or llama_cpp.llama_model_is_hybrid(model.model)
        )
        self.tokens: list[int] = []

    def wipe(self) -> None:
        """Overwrite the cache, and drop the tokens that it was made from."""
        llama_cpp.llama_memory_clear(self._memory, True)
        ctypes.memset(self._batch.token, 0, MAX_BATCH * ctypes.sizeof(llama_cpp.llama_token))
        self.tokens = []

    def load_prefix(self, prefix: Sequence[int]) -> Iterator[int]:
        """Bring a prompt's fixed beginning into the cache, from its file if there is one.

        A prefix is Lifelog's own instruction and examples. It holds no memory, so it can be saved.
        """
        if common_length(self.tokens, prefix) == len(prefix):
            return
        file = self._file_of(prefix)
        if not (file and self._restore(file, prefix)):
            yield from self.read(prefix)
            if file:
                self._save(file)

    def read(self, tokens: Sequence[int]) -> Iterator[int]:
        """Evaluate what the cache lacks of `tokens`, and yield the size of each batch."""
        # The last token is always evaluated, for its logits.
        self._cut(common_length(self.tokens, tokens[:-1]))
        while batch := tokens[len(self.tokens) :][: self._batch_size]:
            began = time.perf_counter()
            self._decode(batch, outputs=1 if len(self.tokens) + len(batch) == len(tokens) else 0)
            llama_cpp.llama_synchronize(self._model.ctx)
            if len(batch) == self._batch_size:
                fitting = int(len(batch) * BATCH_S / (time.perf_counter() - began))
                self._batch_size = min(MAX_BATCH, max(MIN_BATCH, fitting // MIN_BATCH * MIN_BATCH))
            yield len(batch)

    def logits(self, place: int = -1) -> NDArray[np.float32]:
        row = llama_cpp.llama_get_logits_ith(self._model.ctx, place)
        return np.ctypeslib.as_array(row, (self._model.n_vocab(),))

    def write(self, copy_from: Sequence[int]) -> Iterator[int]:
        """Yield the likeliest next token without end. Drafts are taken from `copy_from`."""
        token = int(self.logits().argmax())
        matched = MATCHED_TOKENS
        while True:
            yield token
            draft = draft_from(copy_from, [*self.tokens[-matched:], token], matched)
            draft = draft if self.drafts else []
            self._decode([token, *draft], outputs=1 + len(draft))
            chosen = [int(self.logits(place).argmax()) for place in range(1 + len(draft))]
            right = common_length(draft, chosen)
            if draft:  # A wrong guess costs half a token's time, so the next needs a longer match.
                matched = MATCHED_TOKENS if right else matched + 1
            self._cut(len(self.tokens) - len(draft) + right)
            yield from chosen[:right]
            token = chosen[right]

    def _decode(self, tokens: Sequence[int], outputs: int) -> None:
        """Add tokens to the cache, with logits for the last `outputs` of them."""
        batch = self._batch
        batch.n_tokens = len(tokens)
        for place, token in enumerate(tokens):
            batch.token[place] = token
            batch.pos[place] = len(self.tokens) + place
            batch.n_seq_id[place] = 1
            batch.seq_id[place][0] = 0
            batch.logits[place] = place >= len(tokens) - outputs
        if result := llama_cpp.llama_decode(self._model.ctx, batch):
            self.wipe()
            raise BadInput if result == CACHE_FULL else RuntimeError("llama_decode failed")
        self.tokens += tokens

    def _cut(self, length: int) -> None:
        if length < len(self.tokens):
            if llama_cpp.llama_memory_seq_rm(self._memory, 0, length, -1):
                del self.tokens[length:]
            else:
                self.wipe()

    def _file_of(self, prefix: Sequence[int]) -> Path | None:
        if not self._prefixes or len(prefix) < MIN_SAVED_TOKENS:
            return None
        name = hashlib.sha256(f"{self._identity} {list(prefix)}".encode()).hexdigest()[:24]
        return self._prefixes / f"{name}.kv"

    def _restore(self, file: Path, prefix: Sequence[int]) -> bool:
        if not file.exists():
            return False
        self._cut(0)
        saved = (llama_cpp.llama_token * len(prefix))()
        count = ctypes.c_size_t()
        size = llama_cpp.llama_state_seq_load_file(
            self._model.ctx, os.fsencode(file), 0, saved, len(prefix), ctypes.byref(count)
        )
        if not size or list(saved) != list(prefix):
            self.wipe()
            return False
        self.tokens = list(prefix)
        with suppress(OSError):
            file.touch()
        return True

    def _save(self, file: Path) -> None:
        tokens = (llama_cpp.llama_token * len(self.tokens))(*self.tokens)
        partial = file.with_suffix(f".{os.getpid()}")
        with suppress(OSError):  # The folder may be read-only, or full.
            file.parent.mkdir(exist_ok=True)
            if llama_cpp.llama_state_seq_save_file(
                self._model.ctx, os.fsencode(partial), 0, tokens, len(tokens)
            ):
                with partial.open("r+b") as saved:
                    os.fsync(saved.fileno())
                partial.replace(file)
            partial.unlink(missing_ok=True)
            by_use = sorted(file.parent.iterdir(), key=lambda one: -one.stat().st_mtime)
            for stale in by_use[KEPT_PREFIXES:]:
                stale.unlink()


def common_length(a: Sequence[int], b: Sequence[int]) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((place for place, (x, y) in pairs if x != y), min(len(a), len(b)))


def draft_from(
    source: Sequence[int], written: Sequence[int], matched: int = MATCHED_TOKENS
) -> list[int]:
    """Return the tokens that follow the latest place in `source` that ends as `written` does."""
    tail = list(written[-matched:])
    for end in range(len(source) - 1, len(tail) - 1, -1):
        if list(source[end - len(tail) : end]) == tail:
            return list(source[end : end + DRAFTED_TOKENS])
    return []
