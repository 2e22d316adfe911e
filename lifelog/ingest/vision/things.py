"""Finds the regions of each kept frame that may be things, for questions to compare words with."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from lifelog.domain.ids import RecordId
from lifelog.domain.record import Record
from lifelog.ingest.kept_frames import unseen_frames
from lifelog.ingest.recogniser import Context, Draft, Job
from lifelog.logs import tolerating
from lifelog.vault.records.backlog import Task
from lifelog.vault.records.contents import REGIONS
from lifelog.vault.vault import Vault
from lifelog_models.types import Regions, Role


@dataclass(frozen=True)
class Things:
    vault: Vault
    model: str
    regions: dict[RecordId, Regions]  # By frame.

    def store(self) -> list[Record]:
        for frame, regions in self.regions.items():
            self.vault.contents.set_regions(frame, self.model, regions)
        return []


class ThingRecogniser:
    def extract(self, draft: Draft, context: Context) -> Things:
        model = context.models.name(Role.THINGS)
        found = {}
        with tolerating("finding things"):  # The clip must not wait, and catching up tries again.
            for frame, record in draft.kept.items() if model else ():
                found[record.id] = context.models.find_things(frame.jpeg)
        return Things(context.vault, str(model), found)

    def catch_up(self, context: Context) -> Iterator[Job]:
        if model := context.models.name(Role.THINGS):
            work = partial(_search_stored, context, model)
            yield from unseen_frames(context.vault, REGIONS, model, Task.THINGS, work)


def _search_stored(context: Context, model: str, frame: Record, jpeg: bytes) -> None:
    vault = context.vault
    regions = context.models.find_things(jpeg)
    with vault.transaction():
        if vault.records.get([frame.id]):
            vault.contents.set_regions(frame.id, model, regions)
