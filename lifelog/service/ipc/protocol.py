"""Converts calls, results and errors to JSON and back, by the methods' type annotations."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from lifelog.domain.problems import Remedy
from lifelog.errors import LifelogError, problem_of
from lifelog_models.errors import ModelError

VERSION = 2  # Raise it when a method or a message changes in a release.

# Arguments that the service calls back: what it is doing, an answer so far, and its evidence.
CALLBACKS = ("progress", "draft", "found")

Method = Callable[..., Any]


def encode(**message: Any) -> bytes:
    return json.dumps(message).encode()


def to_plain(method: Method, values: dict[str, Any]) -> dict[str, Any]:
    """Convert arguments by name, or a result under the name "return"."""
    return {n: _adapters(method)[n].dump_python(value, mode="json") for n, value in values.items()}


def from_plain(method: Method, values: dict[str, Any]) -> dict[str, Any]:
    return {n: _adapters(method)[n].validate_python(value) for n, value in values.items()}


def error_to_plain(error: Exception) -> dict[str, Any]:
    """Convert an error. Only Lifelog's own keep their message, since others may quote memory."""
    kind = type(error) if isinstance(error, LifelogError | ModelError) else LifelogError
    return {"type": kind.__name__, **vars(problem_of(error))}


def error_from_plain(plain: dict[str, Any]) -> Exception:
    kinds = {kind.__name__: kind for root in (LifelogError, ModelError) for kind in _family(root)}
    kind = kinds.get(plain["type"], LifelogError)
    if issubclass(kind, LifelogError) and plain["remedy"]:
        return kind(plain["cause"], Remedy(plain["remedy"]))
    return kind(plain["cause"])


def _family(kind: type[Exception]) -> Iterator[type[Exception]]:
    yield kind
    for subclass in kind.__subclasses__():
        yield from _family(subclass)


@cache
def _adapters(method: Method) -> dict[str, TypeAdapter[Any]]:
    hints = get_type_hints(method)
    return {name: TypeAdapter(hint) for name, hint in hints.items() if name not in CALLBACKS}
