"""When a thing appeared, moved and was gone. It is worked out from the frames each time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from lifelog.domain.boxes import grown, shared_area
from lifelog.domain.ids import RecordId
from lifelog.domain.record import Record
from lifelog.recall.things.spotter import MIN_FIT, Spot, Spotter
from lifelog.vault.vault import Vault
from lifelog_models.household import PEOPLE

THERE_FIT = -2.0  # Between this and `MIN_FIT`, nothing is taken to have changed.
MIN_PERSON_FIT = -3.0
MOST_FRAMES = 2000


class Change(StrEnum):
    APPEARED = "appeared"
    MOVED = "moved"
    GONE = "gone"


@dataclass(frozen=True)
class Event:
    change: Change
    frame: Record  # With the box in which the thing is, or was.
    place: str


def history(spotter: Spotter, vault: Vault) -> list[Event]:
    """Return the changes, the latest first. Each camera or file has a view of its own."""
    frames = {frame.id: frame for frame in vault.records.get(spotter.frames[:MOST_FRAMES])}
    return list(_events(spotter, frames))[::-1]


def gone_since(spotter: Spotter, seen: Record, vault: Vault) -> Record | None:
    """Return the frame from which the thing's place has been in view and empty."""
    later = spotter.frames[: spotter.frames.index(seen.id) + 1]
    frames = {f.id: f for f in vault.records.get(later[-MOST_FRAMES:]) if f.source == seen.source}
    events = list(_events(spotter, frames))
    return events[-1].frame if events and events[-1].change is Change.GONE else None


def _events(spotter: Spotter, frames: dict[RecordId, Record]) -> Iterator[Event]:
    there: dict[str, Spot] = {}
    for spot in spotter.spots(list(frames)[::-1]):
        frame = frames[spot.frame]
        last = there.get(frame.source)
        if last and _is_hidden(last, spot):
            continue
        if spot.fit >= THERE_FIT and not (last and _stays(last, spot, spotter)):
            there[frame.source] = spot
            change = Change.MOVED if last else Change.APPEARED
            yield Event(change, replace(frame, box=spot.box), spot.place)
        elif last and spot.fit < MIN_FIT:
            del there[frame.source]
            yield Event(Change.GONE, replace(frame, box=last.box), last.place)


def _stays(last: Spot, now: Spot, spotter: Spotter) -> bool:
    """True if the thing is still in its place, though another of its kind may now fit better."""
    fits = spotter.fits(now.regions)
    return any(
        fit >= MIN_FIT and shared_area(grown(last.box, 0.1), tuple(box))
        for fit, box in zip(fits, now.regions.boxes.tolist(), strict=True)
    )


def _is_hidden(last: Spot, now: Spot) -> bool:
    regions = now.regions
    return now.fit < THERE_FIT and any(
        name in PEOPLE and fit >= MIN_PERSON_FIT and shared_area(last.box, tuple(box))
        for name, fit, box in zip(regions.names, regions.fits, regions.boxes.tolist(), strict=True)
    )
