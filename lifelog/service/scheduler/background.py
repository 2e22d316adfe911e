"""Runs the background threads: memorizing first, and the language model when it can."""

from datetime import datetime, timedelta

from lifelog.capture.spool import Spool
from lifelog.dates.times import Clock
from lifelog.domain.problems import Problem
from lifelog.ingest.memorizer import Memorizer
from lifelog.recall.search.searcher import Searcher
from lifelog.service.recording.machine import Machine
from lifelog.service.scheduler.folders import Folders
from lifelog.service.scheduler.memory_work import MemoryWork
from lifelog.service.scheduler.refresh import Refresher
from lifelog.service.scheduler.safekeeping import Safekeeping
from lifelog.service.scheduler.task import BackgroundTask
from lifelog.settings.current import CurrentSettings
from lifelog.upkeep import retention
from lifelog.vault.records.backlog import Task
from lifelog.vault.vault import Vault
from lifelog_models.errors import Interrupted

ASK_GPU_EVERY = timedelta(seconds=30)  # Asking takes over a second after a description.
MAX_UNDESCRIBED = 10_000  # Live clips: a month of three hours' talk a day.


class Scheduler:
    def __init__(
        self,
        vault: Vault,
        spool: Spool,
        memorizer: Memorizer,
        searcher: Searcher,
        refresher: Refresher,
        work: MemoryWork,
        safekeeping: Safekeeping,
        folders: Folders,
        machine: Machine,
        settings: CurrentSettings,
        clock: Clock,
    ) -> None:
        self._vault = vault
        self._spool = spool
        self._memorizer = memorizer
        self._searcher = searcher
        self._refresher = refresher
        self._work = work
        self._safekeeping = safekeeping
        self._folders = folders
        self._machine = machine
        self._settings = settings
        self._clock = clock
        self.memorizing = BackgroundTask("memorizing", self.memorize_waiting)
        self.describing = BackgroundTask("describing", self._describe_if_free)
        self._indexing = BackgroundTask("indexing", self._load_indexes)
        self._erasing = BackgroundTask("erasing", safekeeping.tend)
        self.watching = BackgroundTask("following your folders", self._tend_folders)
        self._gpu_free_at: datetime | None = None
        self.deferred: str | None = None  # Why the language model's work waits.

    def start(self, describe: bool = True, index: bool = True) -> None:
        """Start the threads. Without `index`, the first search loads the indexes that it needs."""
        self.memorizing.start()
        self._erasing.start()
        self.watching.start()
        if index:
            self._indexing.start()
        if describe:
            self.describing.start()

    def stop(self) -> None:
        """Close the models first, or this waits for the work under way."""
        for task in self._tasks():
            task.stop()

    def problems(self) -> list[Problem]:
        return [task.problem for task in self._tasks() if task.problem]

    def _tasks(self) -> tuple[BackgroundTask, ...]:
        return self._erasing, self.watching, self.memorizing, self.describing, self._indexing

    def retry_backup(self) -> None:
        self._safekeeping.try_again()
        self._erasing.wake()

    def unmemorized(self) -> set[str]:
        """Return the clips in the spool, except those set aside after failures."""
        return set(self._spool.waiting()).difference(self._vault.backlog.set_aside(Task.MEMORIZE))

    def memorize_waiting(self) -> None:
        self._memorizer.drain(self._spool)
        self._vault.backlog.shed_descriptions(MAX_UNDESCRIBED)
        self._refresher.refresh()
        self._indexing.wake()
        self.describing.wake()
        if retention.is_due(self._vault, now := self._clock()):
            retention.retain(self._vault, self._settings.value.retention, now)
        self._erasing.wake()

    def _tend_folders(self) -> None:
        def go_on(_: str) -> None:
            if self.watching.rest():
                raise Interrupted("Lifelog is closing.")

        if self._folders.tend(go_on):
            self.describing.wake()

    def _load_indexes(self) -> None:
        for _ in self._searcher.prepare():
            if self._indexing.rest():
                break

    def _describe_if_free(self) -> None:
        def is_free() -> bool:
            self.deferred = self._reason_to_wait()
            return not self.deferred

        self.deferred = None
        if self._work.run_round(is_free):
            self.describing.wake()

    def _reason_to_wait(self) -> str | None:
        if self.unmemorized():
            return "speech goes first"
        if self._machine.on_battery():
            return "the machine is on battery"
        now = self._clock()
        free_at = self._gpu_free_at
        if self._settings.value.gpu and not (free_at and abs(now - free_at) < ASK_GPU_EVERY):
            if self._machine.gpu_busy():
                return "the GPU is busy"
            self._gpu_free_at = now
        return None
