"""The owner's own OpenAI-compatible server, in place of the built-in language model."""

import json
import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx2

from lifelog_models.conversation import capped, messages
from lifelog_models.endpoint import Endpoint
from lifelog_models.errors import BadInput, Interrupted, ModelError, Unavailable
from lifelog_models.values import Prompt

TIMEOUT = httpx2.Timeout(600, connect=5)  # A server may have to load its model first.
REFUSED_INPUT = (400, 413, 422)
# The server's vocabulary is unknown, so whatever looks like a control token is broken up.
CONTROL = re.compile(r"<(?=\S)|\[(?=/?[A-Z_]{3,}\])")


class Server:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._closed = endpoint, False
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self.problem: str | None = None

    def generate(self, prompt: Prompt, on_piece: Callable[[str], bool]) -> None:
        """`on_piece` says whether to go on. Hanging up is what stops the server."""
        with self._lock:
            try:
                if not self._closed:
                    self._stream(prompt, on_piece)
            except httpx2.HTTPError as error:
                self._fail(f"does not answer ({type(error).__name__}). Start it")
            except (ValueError, LookupError, AttributeError, TypeError):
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
        # No proxy of the environment and no redirect may carry memory elsewhere.
        with (
            httpx2.Client(trust_env=False, follow_redirects=False, timeout=TIMEOUT) as client,
            client.stream(
                "POST",
                f"{endpoint.url.rstrip('/')}/chat/completions",
                json=self._request(prompt),
                headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
                extensions={"trace": self._trace},
            ) as response,
        ):
            self._check(response, bool(prompt.images))
            for line in response.iter_lines():
                if line.startswith("data:") and (data := line[5:].strip()) != "[DONE]":
                    event = json.loads(data)
                    if "error" in event:  # Its message may quote the prompt.
                        raise ModelError("The language model's server failed while it wrote.")
                    pieces = (choice["delta"].get("content") or "" for choice in event["choices"])
                    if not on_piece("".join(pieces)):
                        return

    def _trace(self, event: str, about: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = about["return_value"].get_extra_info("socket")

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        request = {
            "model": self._endpoint.model,
            "messages": messages(prompt, CONTROL.sub(r"\g<0> ", prompt.text), bool(prompt.images)),
            "max_tokens": prompt.max_tokens,
            "temperature": 0,
            "stream": True,
        }
        if prompt.schema:
            schema = {"name": "reply", "schema": capped(prompt.schema)}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        return request

    def _check(self, response: httpx2.Response, pictured: bool) -> None:
        status = response.status_code
        # llama-server answers a picture with 500 when its model has no eyes.
        if status in REFUSED_INPUT or (pictured and status == 500):
            self.problem = (
                f"The language model's server refused the last prompt (HTTP {status}). It needs a "
                "context of 8192 tokens, JSON schemas and, to be trusted with them, pictures."
            )
            raise BadInput(self.problem)
        if status != 200:
            self._fail(f"answers HTTP {status}. Check server.url, server.model and server.key")
        if "event-stream" not in response.headers.get("content-type", ""):
            raise ValueError
        self.problem = None

    def _fail(self, cause: str) -> None:
        if not self._closed:
            self.problem = f"The language model's server {cause}."
            raise Unavailable(self.problem) from None
