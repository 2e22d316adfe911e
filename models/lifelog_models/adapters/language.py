"""The multimodal language model, through llama-cpp-python."""

import ctypes
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import llama_cpp
from llama_cpp import mtmd_cpp
from llama_cpp.llama_chat_format import MTMDChatHandler

from lifelog_models.conversation import capped, messages
from lifelog_models.errors import BadInput
from lifelog_models.values import Prompt

CONTEXT_TOKENS = 8192
SPECIAL = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED

# Without this, llama.cpp prints every prompt to standard error.
_SILENCE = llama_cpp.llama_log_callback(lambda *_: None)


class Language:
    def __init__(self, parts: dict[str, Path], gpu: bool) -> None:
        llama_cpp.llama_log_set(_SILENCE, ctypes.c_void_p())
        mtmd_cpp.mtmd_helper_log_set(_SILENCE, ctypes.c_void_p())
        gpu = gpu and llama_cpp.llama_supports_gpu_offload()
        self.device = "gpu" if gpu else "cpu"
        cores = os.cpu_count() or 1
        self._sees = "projector" in parts
        eyes = MTMDChatHandler(str(parts["projector"]), False, gpu) if self._sees else None
        self._model = llama_cpp.Llama(
            str(parts["model"]),
            chat_handler=eyes,
            n_ctx=CONTEXT_TOKENS,
            n_gpu_layers=-1 if gpu else 0,
            n_threads=max(cores // 2, min(cores, 2)),
            flash_attn=True,
            verbose=False,
        )
        self._special = re.compile("|".join(map(re.escape, self._special_tokens())))

    def _special_tokens(self) -> Iterator[str]:
        yield mtmd_cpp.mtmd_default_marker().decode()
        vocabulary = llama_cpp.llama_model_get_vocab(self._model.model)
        assert vocabulary
        for token in map(llama_cpp.llama_token, range(self._model.n_vocab())):
            if llama_cpp.llama_vocab_get_attr(vocabulary, token) & SPECIAL:
                text = llama_cpp.llama_vocab_get_text(vocabulary, token).decode(errors="ignore")
                if len(text.strip()) > 1:
                    yield text

    def as_text(self, text: str) -> str:
        """Break up the model's control tokens, so that nothing overheard can start a new turn."""
        return self._special.sub(lambda token: f"{token[0][0]} {token[0][1:]}", text)

    def generate(self, prompt: Prompt) -> Iterator[str]:
        schema: Any = prompt.schema and {"type": "json_object", "schema": capped(prompt.schema)}
        try:
            chunks: Any = self._model.create_chat_completion(
                messages(prompt, self.as_text(prompt.text), self._sees),
                response_format=schema,
                max_tokens=prompt.max_tokens,
                temperature=0,
                stream=True,
            )
            for chunk in chunks:
                yield chunk["choices"][0]["delta"].get("content") or ""
        except ValueError as error:
            # A GPU that is out of memory raises ValueError too.
            if re.search("exceeds n_ctx|exceed context window", str(error)):
                raise BadInput from None
            raise
