"""A record with all that the owner needs to check it."""

from dataclasses import dataclass

from lifelog.domain.boxes import Box
from lifelog.domain.ids import RecordId
from lifelog.domain.kinds import FOUND_IN_FRAMES, SENSED
from lifelog.domain.record import Filter, Kind, Record
from lifelog.recall.answer.tools import pictured
from lifelog.vault.vault import Vault

MOST_GROUNDS = 8  # A summary may stand on hundreds.
CLIP_KINDS = (*SENSED, Kind.EPISODE)
NEIGHBOURS = 2


@dataclass(frozen=True)
class Evidence:
    record: Record
    picture: RecordId | None = None  # Its own id or, for speech, that of its clip's nearest frame.
    grounds: tuple["Evidence", ...] = ()  # What a derived record stands on.

    @property
    def box(self) -> Box | None:
        """What to mark in the picture. A sighting's is cut to its box already."""
        return None if self.record.kind is Kind.SIGHTING else self.record.box


@dataclass(frozen=True)
class Moment:
    """A clip that a search has found."""

    clip: str
    best: Record
    records: tuple[Record, ...]  # Its own, and the turns just before and after it.


def gather(vault: Vault, record: Record) -> Evidence:
    cited = (
        [] if record.kind in FOUND_IN_FRAMES else vault.records.get(record.evidence[:MOST_GROUNDS])
    )
    grounds = tuple(Evidence(ground, _picture(vault, ground)) for ground in cited)
    return Evidence(record, _picture(vault, record), grounds)


def _picture(vault: Vault, record: Record) -> RecordId | None:
    if record.kind in FOUND_IN_FRAMES:
        shown = next(iter(vault.records.get(record.evidence)), None)
    else:
        shown = pictured(vault, record) if record.kind is Kind.SPEECH or record.media else None
    return shown.id if shown and shown.media else None


def moment_of(vault: Vault, best: Record) -> Moment:
    own = vault.records.ids(Filter(CLIP_KINDS, clip=best.clip))
    around = vault.indexes.neighbours(own, NEIGHBOURS).values()
    records = vault.records.get(list(dict.fromkeys([*(i for run in around for i in run), *own])))
    return Moment(str(best.clip), best, tuple(sorted(records, key=lambda record: record.start)))
