"""Runs prompts on a server that speaks OpenAI's chat completions."""

import json
import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NoReturn
from urllib.parse import urlsplit

import httpx2

from lifelog_models.budget import TEXT_CONTEXT_TOKENS
from lifelog_models.conversation import messages
from lifelog_models.endpoint import OLLAMA_CLOUD, Endpoint
from lifelog_models.errors import BadInput, Interrupted, ModelError, Unavailable
from lifelog_models.server.fitting import fitted, tokens
from lifelog_models.server.products import Product, connect, identify, json_of
from lifelog_models.types import Prompt

TIMEOUT = httpx2.Timeout(600, connect=5)  # A server may have to load its model first.
REFUSED_INPUT = (400, 413, 422)
NOT_IMPLEMENTED = 501
MALFORMED = (ValueError, LookupError, AttributeError, TypeError)  # What a foreign reply raises.
REASONING = ("reasoning", "reasoning_content")  # Ollama's field, and llama-server's.
THINK, END_OF_THINKING = "<think>", "</think>"  # Where a server leaves it in the content.
THINKS = "spends its replies on thinking aloud. Choose a model that can answer without"
# The server's vocabulary is unknown, so whatever looks like a control token is broken up.
CONTROL = re.compile(r"<(?=\S)|\[(?=/?[A-Z_]{3,}\])")


@dataclass(frozen=True)
class Context:
    product: Product
    tokens: int

    def shortfall(self, needed: int) -> str:
        return (
            f"{self.product.name} gives the language model a context of {self.tokens} tokens, and "
            f"Lifelog needs {needed}. {self.product.more_context}."
        )


class Server:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._closed = False
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self.problem: str | None = None
        self.context: Context | None = None  # As of the last prompt, if the server tells it.
        # Where memory goes, if it leaves this machine.
        self.remote_host = endpoint.remote_host
        if (host := endpoint.named_host) and endpoint.allows(host):
            self.remote_host = host
        elif host:
            self.problem = _problem(_forwarding(endpoint, host))

    def generate(self, prompt: Prompt, on_piece: Callable[[str], bool]) -> None:
        """`on_piece` says whether to go on. Hanging up is what stops the server."""
        with self._lock:
            try:
                if not self._closed:
                    self._stream(prompt, on_piece)
            except httpx2.HTTPError as error:
                self._fail(f"does not answer ({type(error).__name__}). Start it")
            except MALFORMED:
                self._fail("does not speak OpenAI's chat format. Check server.url")
            if self._closed:
                raise Interrupted("Lifelog is closing.")

    def close(self) -> None:
        self._closed = True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)  # Nothing else ends a read that waits.

    def _stream(self, prompt: Prompt, on_piece: Callable[[str], bool]) -> None:
        endpoint = self._endpoint
        with connect(endpoint.url, endpoint.key, TIMEOUT) as client:
            client.event_hooks["request"].append(self._trace_connection)
            forwarded = self._refuse_forwarding(client)
            self.context = None if forwarded else self._ask_context(client)
            prompt = self._fit(replace(prompt, text=CONTROL.sub(r"\g<0> ", prompt.text)))
            url = f"{endpoint.url.rstrip('/')}/chat/completions"
            with client.stream("POST", url, json=self._request(prompt)) as response:
                self._check(response, bool(prompt.images))
                self._read(response, on_piece)

    def _ask_context(self, client: httpx2.Client) -> Context | None:
        """Asked before every prompt, since the owner can load the model anew at any time."""
        product = identify(client)
        size = product.context(client, self._endpoint.model) if product else None
        return Context(product, size) if product and size else None

    def _fit(self, prompt: Prompt) -> Prompt:
        """Return the prompt with as many examples as fit. Raise if the server would cut it."""
        if not (context := self.context):
            return prompt
        prompt = fitted(prompt, context.tokens)
        if tokens(prompt) <= context.tokens or context.product.refuses_overflow:
            return prompt
        self.problem = context.shortfall(max(tokens(prompt), TEXT_CONTEXT_TOKENS))
        # In too small a context the work waits. In a usual one, this prompt is what is at fault.
        raise (Unavailable if context.tokens < TEXT_CONTEXT_TOKENS else BadInput)(self.problem)

    def _read(self, response: httpx2.Response, on_piece: Callable[[str], bool]) -> None:
        finish = None
        thought = False
        content = ""
        passed_on = 0
        for line in response.iter_lines():
            if line.startswith("data:") and (data := line[5:].strip()) != "[DONE]":
                event = json.loads(data)
                if "error" in event:  # Its message may quote the prompt.
                    raise ModelError("The language model's server failed while it wrote.")
                for choice in event["choices"]:
                    delta = choice.get("delta") or {}
                    finish = choice.get("finish_reason") or finish
                    content += delta.get("content") or ""
                    thinking, reply = _split_thinking(content)
                    thought |= bool(thinking.strip()) or any(map(delta.get, REASONING))
                    if not on_piece(reply[passed_on:]):
                        return
                    passed_on = len(reply)
        if not finish:
            self._fail("broke its reply off. See its log")
        if (thought or THINK in content) and not _split_thinking(content)[1].strip():
            self._fail(THINKS)
        if thought and finish == "length":  # The thinking took the tokens that the reply lacks.
            self._fail(THINKS)

    def _refuse_forwarding(self, client: httpx2.Client) -> bool:
        """Return whether the server passes prompts on. Raise if that host is not allowed.

        Asked before every prompt, since a model's name can be given to another model at any time.
        """
        endpoint = self._endpoint
        host = endpoint.named_host or self._reported_host(client)
        if host and not endpoint.allows(host):
            self.remote_host = endpoint.remote_host
            self._fail(_forwarding(endpoint, host))
        self.remote_host = host or endpoint.remote_host
        return bool(host)

    def _reported_host(self, client: httpx2.Client) -> str | None:
        """Ask Ollama's own API where the model runs. Other servers do not know this path."""
        response = client.post("/api/show", json={"model": self._endpoint.model})
        if response.is_server_error and response.status_code != NOT_IMPLEMENTED:
            self._fail(f"does not say where its model runs (HTTP {response.status_code})")
        about = json_of(response)
        if url := str(about.get("remote_host") or ""):
            return urlsplit(url).hostname or url
        return OLLAMA_CLOUD if about.get("remote_model") else None

    def _trace_connection(self, request: httpx2.Request) -> None:
        request.extensions["trace"] = self._trace

    def _trace(self, event: str, about: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = about["return_value"].get_extra_info("socket")

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        return {
            "model": self._endpoint.model,
            "messages": messages(prompt, prompt.text, bool(prompt.images)),
            "max_tokens": prompt.max_tokens,
            "temperature": 0,
            "stream": True,
            # No thinking aloud: the first is Ollama's switch, the second llama-server's and vLLM's.
            "reasoning_effort": "none",
            "chat_template_kwargs": {"enable_thinking": False},
        }

    def _check(self, response: httpx2.Response, pictured: bool) -> None:
        status = response.status_code
        # llama-server answers a picture with 500 when its model has no eyes.
        if status in REFUSED_INPUT or (pictured and status == 500):
            self.problem = (
                f"The language model's server refused the last prompt (HTTP {status}). It needs a "
                "context of 4096 tokens and, to be trusted with them, pictures."
            )
            raise BadInput(self.problem)
        if status != 200:
            self._fail(f"answers HTTP {status}. Check server.url, server.model and server.key")
        if "event-stream" not in response.headers.get("content-type", ""):
            raise ValueError
        self.problem = None

    def _fail(self, cause: str) -> NoReturn:
        if self._closed:
            raise Interrupted("Lifelog is closing.") from None
        self.problem = _problem(cause)
        raise Unavailable(self.problem) from None


def _split_thinking(content: str) -> tuple[str, str]:
    """Return the thinking that the content begins with, and the reply so far."""
    start = content.lstrip()
    if THINK.startswith(start):  # The tag may be on its way.
        return "", ""
    if not start.startswith(THINK):
        return "", content
    thinking, _, reply = start.removeprefix(THINK).partition(END_OF_THINKING)
    return thinking, reply


def _problem(cause: str) -> str:
    return f"The language model's server {cause}."


def _forwarding(endpoint: Endpoint, host: str) -> str:
    return (
        f"passes {endpoint.model} on to {host}, so Lifelog sends it nothing. Choose a local model "
        f'or, if memory may be sent there, set server.allow_host to "{host}"'
    )
