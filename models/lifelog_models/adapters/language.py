"""The language model, through llama-cpp-python."""

import codecs
import ctypes
import os
import re
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
import psutil
from llama_cpp import mtmd_cpp
from llama_cpp.llama_chat_format import (
    CHATML_CHAT_TEMPLATE,
    Jinja2ChatFormatter,
    MTMDChatHandler,
)

from lifelog_models.adapters.context import Context, common_length
from lifelog_models.budget import CONTEXT_TOKENS, MIB, TEXT_CONTEXT_TOKENS, Fit, Shape, fit
from lifelog_models.conversation import messages
from lifelog_models.errors import BadInput
from lifelog_models.inventory import fingerprint
from lifelog_models.types import CPU, CUDA, Prompt, Running, Setup, Usage

SPECIAL = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED
BACKENDS = {"CUDA": CUDA, "MTL": "Metal"}
# A picture of Qwen3-VL takes more of the cache than of the positions that the handler counts. So
# an overfull context can show as late as in decoding, whose code 1 says that the cache is full.
OVERFULL = re.compile(r"exceeds n_ctx|exceed context window|(decode returned|chunk: error code) 1$")
# Without this flag SmolLM3's template adds today's date, which would change the prefix daily.
OWN_SYSTEM_MESSAGE = "/system_override"

# Without this, llama.cpp prints every prompt to standard error.
_SILENCE = llama_cpp.llama_log_callback(lambda *_: None)


class Language:
    def __init__(self, setup: Setup) -> None:
        llama_cpp.llama_log_set(_SILENCE, ctypes.c_void_p())
        mtmd_cpp.mtmd_helper_log_set(_SILENCE, ctypes.c_void_p())
        self._parts = parts = setup.parts
        context = setup.max_tokens or CONTEXT_TOKENS
        chosen = Fit(0, context if "projector" in parts else min(context, TEXT_CONTEXT_TOKENS))
        self.running = Running(CPU, context=chosen.context)
        if setup.video_mib and llama_cpp.llama_supports_gpu_offload():
            shape = shape_of(parts)
            if (fitted := fit(shape, setup.video_mib)).layers:
                chosen = fitted
                self.running = Running(_backend(), chosen.layers, shape.layers, chosen.context)
        threads = max(psutil.cpu_count(logical=False) or 1, min(os.cpu_count() or 1, 2))
        self._model = model = llama_cpp.Llama(
            str(parts["model"]),
            n_ctx=chosen.context,
            n_gpu_layers=chosen.layers,
            # The first card alone, whose memory was measured; or none, not even for work space.
            split_mode=llama_cpp.LLAMA_SPLIT_MODE_NONE,
            main_gpu=0 if chosen.layers else -1,
            n_threads=threads,
            n_threads_batch=threads,
            # The CPU repacks the weights, so a mapped file would be in memory twice.
            use_mmap=bool(chosen.layers),
            flash_attn=True,
            verbose=False,
        )
        vocabulary = llama_cpp.llama_model_get_vocab(model.model)
        assert vocabulary
        self._vocabulary = vocabulary
        identity = f"{fingerprint(parts)} {llama_cpp.__version__} {self.running.provider}"
        self._context = Context(model, setup.prefixes, identity)
        self._template = Jinja2ChatFormatter(
            model.metadata.get("tokenizer.chat_template", CHATML_CHAT_TEMPLATE),
            eos_token=self._text_of(model.token_eos()),
            bos_token=self._text_of(model.token_bos()),
        )
        self._special = re.compile("|".join(map(re.escape, self._special_tokens())))
        self._usage = Usage()

    def generate(self, prompt: Prompt, keep: bool = False) -> Iterator[str]:
        """Yield the reply in pieces, and empty ones while the prompt is read.

        With `keep`, the next prompt is read only from where it differs, until `wipe`.
        """
        try:
            if prompt.images:
                yield from self._look(prompt)
            else:
                yield from self._write((yield from self._read(prompt)), prompt.max_tokens)
        finally:
            if prompt.images or not keep:
                self.wipe()

    def classify(
        self, prompt: Prompt, labels: Sequence[str], keep: bool = False
    ) -> Generator[str, None, list[float]]:
        """Return each label's probability as the reply, from the logits of its first token."""
        try:
            yield from self._read(prompt)
            firsts = [self._tokenize(label)[0] for label in labels]
            logits = self._context.logits()[firsts].astype(np.float64)
            odds = np.exp(logits - logits.max())
            return list(map(float, odds / odds.sum()))
        finally:
            if not keep:
                self.wipe()

    def wipe(self) -> None:
        """Overwrite the cache, and the tokens that it was made from."""
        self._model.reset()  # type: ignore[no-untyped-call]
        self._model.input_ids.fill(0)
        self._context.wipe()

    def usage(self) -> Usage:
        return replace(self._usage, cached=len(self._context.tokens))

    def _read(self, prompt: Prompt) -> Generator[str, None, list[int]]:
        """Bring the prompt into the cache, and return the tokens that follow its prefix."""
        tokens = self._render(prompt)
        if len(tokens) + prompt.max_tokens > self._model.n_ctx():
            raise BadInput
        # Where two different texts part, the fixed prefix ends.
        a, b = (self._render(replace(prompt, text=text)) for text in ("a", "b"))
        prefix = tokens[: min(common_length(a, b), common_length(a, tokens))]
        for _ in self._context.load_prefix(prefix):
            yield ""
        began = time.perf_counter()
        for count in self._context.read(tokens):
            self._usage = self._usage.after_reading(count, time.perf_counter() - began)
            began = time.perf_counter()
            yield ""
        return tokens[len(prefix) :]

    def _write(self, copy_from: list[int], max_tokens: int) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="ignore")
        began = time.perf_counter()
        for token in islice(self._context.write(copy_from), max_tokens):
            self._usage = self._usage.after_writing(1, time.perf_counter() - began)
            began = time.perf_counter()
            if llama_cpp.llama_vocab_is_eog(self._vocabulary, token):
                return
            yield decoder.decode(self._model.detokenize([token]))

    def _look(self, prompt: Prompt) -> Iterator[str]:
        if "projector" not in self._parts:
            raise BadInput
        self.wipe()
        self._model.chat_handler = self._eyes
        try:
            chunks: Any = self._model.create_chat_completion(
                messages(prompt, self._as_text(prompt.text), sees=True),
                max_tokens=prompt.max_tokens,
                temperature=0,
                stream=True,
            )
            for chunk in chunks:
                yield chunk["choices"][0]["delta"].get("content") or ""
        except (ValueError, RuntimeError) as error:
            # A GPU that is out of memory raises these too.
            if OVERFULL.search(str(error)):
                raise BadInput from None
            raise

    @cached_property
    def _eyes(self) -> MTMDChatHandler:
        return MTMDChatHandler(str(self._parts["projector"]), False, self.running.provider != CPU)

    def _render(self, prompt: Prompt) -> list[int]:
        if OWN_SYSTEM_MESSAGE in self._template.template:
            prompt = replace(prompt, instruction=f"{prompt.instruction} {OWN_SYSTEM_MESSAGE}")
        turns = messages(prompt, self._as_text(prompt.text), sees="projector" in self._parts)
        chat = self._template(messages=turns, enable_thinking=False).prompt
        return self._tokenize(chat + prompt.opening)

    def _tokenize(self, text: str) -> list[int]:
        return self._model.tokenize(text.encode(errors="replace"), add_bos=False, special=True)

    def _as_text(self, text: str) -> str:
        """Break up the model's control tokens, so that nothing overheard can start a new turn."""
        return self._special.sub(lambda token: f"{token[0][0]} {token[0][1:]}", text)

    def _special_tokens(self) -> Iterator[str]:
        yield mtmd_cpp.mtmd_default_marker().decode()
        for token in map(llama_cpp.llama_token, range(self._model.n_vocab())):
            if llama_cpp.llama_vocab_get_attr(self._vocabulary, token) & SPECIAL:
                text = self._text_of(token.value)
                if len(text.strip()) > 1:
                    yield text

    def _text_of(self, token: int) -> str:
        if token < 0:  # The model has no such token.
            return ""
        return str(llama_cpp.llama_vocab_get_text(self._vocabulary, token), errors="ignore")


def shape_of(parts: dict[str, Path]) -> Shape:
    with closing(llama_cpp.Llama(str(parts["model"]), vocab_only=True, verbose=False)) as header:
        about = header.metadata

    def number(key: str, otherwise: int) -> int:
        """Read a number of the header. One that differs from layer to layer is not listed."""
        return int(about.get(f"{about['general.architecture']}.{key}", otherwise))

    blocks = number("block_count", 0)
    heads = max(1, number("attention.head_count", 1))
    width = number("attention.key_length", number("embedding_length", 0) // heads)
    # A key and a value for each head, in 16 bits.
    cache_kib = blocks * number("attention.head_count_kv", heads) * width * 4 / 1024
    sizes = {part: path.stat().st_size / MIB for part, path in parts.items()}
    layers = blocks + 1  # With the output layer.
    return Shape(sizes["model"], sizes.get("projector", 0), layers, cache_kib)


def _backend() -> str:
    built = re.findall(r"(\w+) : ", llama_cpp.llama_print_system_info().decode())
    return next((BACKENDS[name] for name in built if name in BACKENDS), "GPU")
