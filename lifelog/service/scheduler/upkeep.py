"""Does pending work now, in the caller's thread, where the scheduler would do it later."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from lifelog.capture.spool import Spool
from lifelog.dates.times import Clock
from lifelog.ingest.memorizer import Memorizer
from lifelog.service.progress import Progress, quiet
from lifelog.service.recording.controller import Recording
from lifelog.service.scheduler.background import Scheduler
from lifelog.service.scheduler.folders import Folders
from lifelog.service.scheduler.memory_work import MemoryWork
from lifelog.service.scheduler.refresh import Refresher
from lifelog.service.scheduler.safekeeping import Safekeeping
from lifelog.service.status import Status, StatusReporter
from lifelog.settings.current import CurrentSettings
from lifelog.upkeep import retention
from lifelog.vault.records.backlog import Task
from lifelog.vault.vault import Vault

EARLIEST = datetime.min.replace(tzinfo=UTC)


class Upkeep:
    def __init__(
        self,
        vault: Vault,
        spool: Spool,
        memorizer: Memorizer,
        recording: Recording,
        refresher: Refresher,
        work: MemoryWork,
        safekeeping: Safekeeping,
        folders: Folders,
        scheduler: Scheduler,
        status: StatusReporter,
        settings: CurrentSettings,
        clock: Clock,
    ) -> None:
        self._vault = vault
        self._spool = spool
        self._memorizer = memorizer
        self._recording = recording
        self._refresher = refresher
        self._work = work
        self._safekeeping = safekeeping
        self._folders = folders
        self._scheduler = scheduler
        self._status = status
        self._settings = settings
        self._clock = clock
        self._opened_at = clock()

    def run(self, describe: bool = True, progress: Progress = quiet) -> Status:
        """Do all pending work. Without `describe`, skip what needs the language model."""
        self._vault.media.sweep()
        retention.retain(self._vault, self._settings.value.retention, self._clock())
        self.empty_spool()
        self._folders.watcher.import_now(progress)
        self._refresher.refresh(since=EARLIEST)
        self._work.finish(describe, progress)
        self._folders.write_out(progress)
        self._safekeeping.finish(progress)
        status = self._status.read()
        return replace(status, problems=(*status.problems, *self._folders.watcher.take_reports()))

    def empty_spool(self) -> None:
        """Memorize every clip that earlier runs left in the spool, and retry failed tasks."""
        self._recording.recover()
        backlog = self._vault.backlog
        # An imported clip is not in the spool. It is retried when its file is imported again.
        backlog.retry(Task.MEMORIZE, self._spool.waiting())
        for task in set(Task) - {Task.MEMORIZE}:
            backlog.retry(task, backlog.set_aside(task))
        self._memorizer.drain(self._spool)

    def finish_clips(self, describe: bool, progress: Progress) -> None:
        """Process what this run has recorded, but no older backlog of descriptions."""
        self._scheduler.memorize_waiting()
        self._safekeeping.finish(progress)
        if describe:
            self._work.describe(progress, set(self._vault.backlog.live_clips(self._opened_at)))

    def finish_imports(
        self, imports: Sequence[str], began: datetime, describe: bool, progress: Progress
    ) -> None:
        """Cluster, embed and describe what these imports have stored since `began`."""
        self._refresher.refresh(since=began)
        if describe:
            clips = {clip for one in imports for clip in self._vault.backlog.clips_of(one)}
            self._work.describe(progress, clips)
        self._scheduler.describing.wake()
