"""Records as words, for the owner and for the language model."""

import json
import textwrap

from lifelog.memory.record import Kind, Record

MAX_QUOTED = 600


def shortened(text: str, width: int = MAX_QUOTED) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else textwrap.wrap(text[:width], width - 1)[0] + "…"


def quoted(text: str) -> str:
    """One line in escaped quotes, so that it cannot pass for a part of the prompt around it."""
    return json.dumps(shortened(text), ensure_ascii=False)


def gist(record: Record) -> str:
    """What a record says, in a phrase."""
    match record.kind:
        case Kind.SPEECH | Kind.MESSAGE:
            return f"{record.who}: {record.text or '(not transcribed)'}"
        case Kind.SIGHTING:
            return f"{record.who} was in view."
        case Kind.FRAME:
            return "A picture."
        case _:
            return record.text
