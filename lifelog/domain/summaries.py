"""The parts of a summary. This module alone knows how they are laid out in the record's text."""

from dataclasses import dataclass
from typing import NamedTuple

from lifelog.domain.ids import EntityId, RecordId, lasting_id
from lifelog.domain.record import RULE, Record

TOPIC_SEPARATOR = ": "


class Gist(NamedTuple):
    """What a language model has written above a summary, one line each."""

    title: str
    text: str


@dataclass(frozen=True)
class Summary:
    heading: str  # A rule writes the heading and the lines.
    lines: tuple[str, ...] = ()
    gist: Gist | None = None

    @classmethod
    def of(cls, record: Record) -> "Summary":
        lines = record.text.split("\n")
        if record.written_by == RULE or len(lines) < 3:  # Format 1 could have half a gist.
            return cls(lines[0], tuple(lines[1:]))
        return cls(lines[2], tuple(lines[3:]), Gist(lines[0], lines[1]))

    @property
    def text(self) -> str:
        return "\n".join((*(self.gist or ()), self.heading, *self.lines))

    @property
    def title(self) -> str:
        return self.gist.title if self.gist else self.heading

    @property
    def topic(self) -> str:
        """Of a conversation: the model's title, else its key words, else its whole heading."""
        return self.gist.title if self.gist else self.heading.rpartition(TOPIC_SEPARATOR)[2]


def conversation_heading(who: str, how_long: str, key_words: list[str]) -> str:
    heading = f"{who}, {how_long}"
    return f"{heading}{TOPIC_SEPARATOR}{', '.join(key_words)}" if key_words else heading


def profile_id(person: EntityId) -> RecordId:
    return lasting_id(f"profile {person}")
