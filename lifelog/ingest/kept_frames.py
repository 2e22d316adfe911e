"""Stores the frames of a clip that are kept, and finds those that a model has yet to see."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from lifelog.domain.ids import RecordId
from lifelog.domain.record import Format, Record
from lifelog.ingest.recogniser import Context, Draft, Job
from lifelog.vault.records.backlog import Task
from lifelog.vault.vault import Vault
from lifelog_models.types import Role


@dataclass(frozen=True)
class Frames:
    draft: Draft
    context: Context

    def store(self) -> list[Record]:
        vault = self.context.vault
        for frame, record in self.draft.kept.items():
            vault.media.add(record.id, Format.JPEG, frame.jpeg)
            if not self.context.models.name(Role.FACES):
                vault.backlog.queue(Task.FACES, record.id)
        return list(self.draft.kept.values())


class FrameKeeper:
    """Stores the kept frames. It runs last, since any recogniser may want a frame kept."""

    def extract(self, draft: Draft, context: Context) -> Frames:
        return Frames(draft, context)

    def catch_up(self, context: Context) -> Iterable[Job]:
        return ()


def unseen_frames(
    vault: Vault, table: str, model: str, task: Task, work: Callable[[Record, bytes], None]
) -> Iterator[Job]:
    """Yield a job for each stored picture that a model has not looked at, the latest first."""

    def run(frame: RecordId) -> None:
        for record in vault.records.get([frame]):
            if record.media:
                work(record, vault.media.read(frame))

    return (Job(task, frame, partial(run, frame)) for frame in vault.contents.lacking(table, model))
