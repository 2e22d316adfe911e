"""Reports whether Lifelog is recording, how much work waits, and what is wrong."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from lifelog.domain.problems import Problem, Remedy
from lifelog.errors import problem_of
from lifelog.llm.jobs import Job
from lifelog.service.diagnostics.trust import Trust
from lifelog.service.parts.storage import Storage
from lifelog.service.recording.controller import Recording
from lifelog.service.recording.holds import PROBLEMS, Hold
from lifelog.service.scheduler.background import Scheduler
from lifelog.service.scheduler.folders import Folders
from lifelog.service.scheduler.safekeeping import Safekeeping
from lifelog.vault.copies.replacing import replaced_vaults
from lifelog.vault.records.backlog import Task
from lifelog.vault.vault import Vault
from lifelog_models.models import Models
from lifelog_models.types import Role

State = Literal["recording", "paused", "degraded", "stopped"]


@dataclass(frozen=True)
class Workload:
    """The part of the status that only the vault knows."""

    problems: tuple[Problem, ...] = ()
    backlog: int = 0
    erasure_pending: bool = False
    backed_up_at: datetime | None = None
    replaced: tuple[str, ...] = ()


@dataclass(frozen=True)
class Status:
    state: State = "stopped"
    problems: tuple[Problem, ...] = ()
    backlog: int = 0
    erasure_pending: bool = False
    paused_until: datetime | None = None
    devices: tuple[str, ...] = ()  # Those that are being recorded.
    server: str | None = None  # The other machine that the owner lets run the language model.
    paused_by: tuple[Hold, ...] = ()
    deferred: str | None = None  # Why the language model's work waits.
    camera_off: bool = False
    starting: bool = False  # The devices are being opened.
    backed_up_at: datetime | None = None  # The last scheduled backup that succeeded.
    replaced: tuple[str, ...] = ()  # The folders of the vaults that a restore or repair replaced.

    def with_workload(self, work: Workload) -> "Status":
        both = replace(work, problems=self.problems + work.problems)
        return replace(self, **vars(both))


class StatusReporter:
    def __init__(
        self,
        vault: Vault,
        models: Models,
        trust: Trust,
        recording: Recording,
        scheduler: Scheduler,
        safekeeping: Safekeeping,
        storage: Storage,
        folders: Folders,
    ) -> None:
        self._vault = vault
        self._models = models
        self._trust = trust
        self._recording = recording
        self._scheduler = scheduler
        self._safekeeping = safekeeping
        self._storage = storage
        self._folders = folders

    def read(self) -> Status:
        work = self.workload()  # First, since the state may change while this waits.
        return self.live().with_workload(work)

    def workload(self) -> Workload:
        undescribed, set_aside = self._vault.backlog.counts(Task.DESCRIBE)
        if self._models.name(Role.LANGUAGE) and self._trust.examiner.verdict(Job.EXTRACT):
            undescribed = max(undescribed, self._vault.queues.count_unread(by="clip_id"))
        problem = Problem(
            f"Clips and turns set aside after failures: {set_aside}.", Remedy.RUN_UPKEEP
        )
        problems = [problem] if set_aside else []
        return Workload(
            problems=(
                *problems,
                *self._storage.incidents(),
                *self._safekeeping.problems(),
                *self._folders.problems(),
            ),
            backlog=len(self._scheduler.unmemorized()) + undescribed,
            erasure_pending=self._vault.state.erasure_pending.get(),
            backed_up_at=self._safekeeping.backed_up_at(),
            replaced=tuple(map(str, replaced_vaults(self._vault.home))),
        )

    def live(self) -> Status:
        """Return the status without the workload. This never waits for the vault."""
        recorder, holds = self._recording.recorder, self._recording.holds
        problems = recorder.problems() if recorder else []
        problems += map(problem_of, self._models.errors())
        problems += [PROBLEMS[hold] for hold in holds if hold in PROBLEMS]
        problems += self._scheduler.problems()
        state: State = "paused" if holds else "stopped"
        starting = bool(recorder and recorder.starting())
        if recorder:
            if starting:
                problems.append(Problem("The devices are being opened."))
            state = "degraded" if problems else "recording"
        return Status(
            state,
            tuple(problems),
            paused_until=self._recording.paused_until if Hold.OWNER in holds else None,
            devices=recorder.working() if recorder else (),
            server=self._models.remote_host,
            paused_by=holds,
            deferred=self._scheduler.deferred,
            camera_off=self._recording.camera_off,
            starting=starting,
        )
