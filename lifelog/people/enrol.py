"""Picks the owner's face and voice out of a few seconds that were recorded for the purpose."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from lifelog.domain.boxes import area
from lifelog.domain.ids import RecordId
from lifelog.domain.record import Kind, Record
from lifelog.errors import LifelogError

RIVAL_SHARE = 0.5  # Anyone else must be less than half as large, or speak less than half as long.


def owners_records(records: Sequence[Record]) -> list[RecordId]:
    chosen = _leading(records, Kind.SPEECH, "voice", lambda r: (r.end - r.start).total_seconds())
    for clip in dict.fromkeys(record.clip for record in records):
        own = [record for record in records if record.clip == clip]
        chosen += _leading(own, Kind.SIGHTING, "face", lambda r: area(r.box) if r.box else 0)
    if not chosen:
        raise LifelogError(
            "No face or voice was found. Face the camera, and say a sentence or two."
        )
    return chosen


def _leading(
    records: Sequence[Record], kind: Kind, what: str, size: Callable[[Record], float]
) -> list[RecordId]:
    by_person = defaultdict(list)
    for record in records:
        if record.kind is kind and record.people:
            by_person[record.people[0]].append(record)
    ranked = sorted(by_person.values(), key=lambda own: -sum(map(size, own)))
    if len(ranked) > 1 and sum(map(size, ranked[1])) >= RIVAL_SHARE * sum(map(size, ranked[0])):
        raise LifelogError(f"There is more than one {what}. Enrol again, on your own.")
    return [record.id for own in ranked[:1] for record in own]
