"""When a person was there."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from lifelog.domain.ids import EntityId, RecordId


@dataclass(frozen=True)
class Visit:
    start: datetime
    end: datetime
    record: RecordId  # The first sight or sound of them.


@dataclass(frozen=True)
class Presence:
    person: EntityId
    name: str
    visits: tuple[Visit, ...]
    turns: int

    @property
    def length(self) -> timedelta:
        return sum((visit.end - visit.start for visit in self.visits), timedelta())
