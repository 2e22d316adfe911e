"""What the command prints: results on standard output, and all else on standard error."""

import json
import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

from lifelog.domain.record import Record, Status
from lifelog.text.format import UNSAFE, gist, json_value

Result = TypeVar("Result")


def safe(text: str) -> str:
    """Return one line that cannot steer the terminal."""
    return UNSAFE.sub(" ", text)


def notice(text: str) -> None:
    print(safe(text), file=sys.stderr, flush=True)


def show(result: Result, as_json: bool, lines: Callable[[Result], Iterable[str]]) -> None:
    if as_json:
        print(json.dumps(result, default=json_value))
    else:
        for line in lines(result):
            print(safe(line))


def record_line(record: Record) -> str:
    notes: list[str] = []
    if record.status is not Status.CURRENT:
        notes.append(record.outcome or record.status)
    if record.pinned:
        notes.append("pinned")
    if record.expired:
        notes.append("its audio or picture has expired")
    status = f" ({', '.join(notes)})" if notes else ""
    return (
        f"{record.start:%Y-%m-%d %H:%M:%S}  {record.kind:8}  {gist(record)}{status}"
        f"  [{record.source}, {record.id}]"
    )
