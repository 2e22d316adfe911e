"""Everything that the window and the command can do with an open vault."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from lifelog.capture.clip import Clip
from lifelog.capture.cutter import FindSpeech
from lifelog.capture.recorder import Feed
from lifelog.capture.spool import Spool
from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.ingest.enrolment import owners_records
from lifelog.ingest.importer import Importer, Outcome
from lifelog.ingest.memorizer import Memorizer
from lifelog.memory import corrections
from lifelog.memory.ledger import Task
from lifelog.memory.people import Person
from lifelog.memory.record import Filter, Kind
from lifelog.memory.vault import Vault
from lifelog.service.chore import Chore
from lifelog.service.memory import MemoryService
from lifelog.service.protocol import Progress, offered, quiet
from lifelog.service.recording import Recording, device_feeds
from lifelog.service.tending import Tender
from lifelog.settings import Settings
from lifelog.times import Clock, now
from lifelog_models import activity
from lifelog_models.models import Models

DAWN = datetime.min.replace(tzinfo=UTC)

State = Literal["recording", "paused", "degraded", "stopped"]


@dataclass(frozen=True)
class Status:
    state: State = "stopped"
    problems: tuple[str, ...] = ()
    backlog: int = 0
    erasure_pending: bool = False
    paused_until: datetime | None = None
    devices: tuple[str, ...] = ()  # Those that are being recorded.
    server: str | None = None  # The other machine that the owner lets run the language model.


class Service(MemoryService):
    """Safe to call from any thread. Methods marked `offered` are also served over the socket."""

    def __init__(
        self,
        home: Home,
        vault: Vault,
        settings: Settings,
        models: Models,
        find_speech: FindSpeech = activity.find_speech,
        clock: Clock = now,
    ) -> None:
        super().__init__(home, vault, settings, models, clock)
        self._spool = Spool(home.spool, bytes.fromhex(vault.state.get("spool_key")))
        self._memorizer = Memorizer(vault, models, settings.language, clock)
        self._tender = Tender(vault, models, self._memorizer, settings, clock)
        self._importer = Importer(vault.ledger, self._memorizer, find_speech)
        self._recorded: set[str] = set()
        self._memorizing = Chore("memorizing", self._memorize_waiting)
        self._describing = Chore("describing", lambda: self._think(lambda: True))
        self.recording = Recording(vault, self._keep, find_speech, clock)

    def close(self) -> None:
        """Clips that are not yet memorized stay in the spool for the next run."""
        try:
            self.recording.stop()
        finally:
            self._models.close()
            self._memorizing.stop()
            self._describing.stop()
            self._vault.close()

    def work_in_background(self, describe: bool = True) -> None:
        self._memorizing.start()
        if describe:
            self._describing.start()

    def record(self, feeds: Mapping[str, Feed] | None = None) -> None:
        """From the devices of the settings, unless others are given."""
        self.recording.start(feeds or device_feeds(self.settings.camera, self.settings.microphone))

    def has_consent(self) -> bool:
        return bool(self._vault.state.get("consented_at"))

    def give_consent(self) -> None:
        self._vault.state.set("consented_at", self._clock().isoformat())

    @offered
    def status(self) -> Status:
        ledger, recorder = self._vault.ledger, self.recording.recorder
        problems = (recorder.problems() if recorder else []) + self._models.problems()
        problems += [
            chore.problem for chore in (self._memorizing, self._describing) if chore.problem
        ]
        state: State = "paused" if self.recording.paused else "stopped"
        if recorder:
            problems += ["The devices are being opened."] * recorder.starting()
            state = "degraded" if problems else "recording"
        if set_aside := sum(len(ledger.set_aside(task)) for task in Task):
            problems.append(
                f"Clips set aside after failures: {set_aside}. "
                "Run `lifelog upkeep`, or import their file again."
            )
        spooled = set(self._spool.waiting()).difference(ledger.set_aside(Task.MEMORIZE))
        return Status(
            state,
            tuple(problems),
            backlog=len(spooled) + len(ledger.waiting(Task.DESCRIBE)),
            erasure_pending=bool(self._vault.state.get("erasure_pending")),
            paused_until=self.recording.paused_until if state == "paused" else None,
            devices=recorder.working() if recorder else (),
            server=self._models.remote_host,
        )

    @offered
    def pause(self, duration: timedelta | None = None) -> Status:
        self.recording.pause(duration)
        return self.status()

    @offered
    def resume(self) -> Status:
        self.recording.resume()
        return self.status()

    @offered
    def import_files(
        self,
        paths: list[Path],
        at: datetime | None = None,
        describe: bool = True,
        progress: Progress = quiet,
    ) -> list[Outcome]:
        self._retry_set_aside()
        began = self._clock()
        self._memorizer.drain(self._spool)
        outcomes = list(self._importer.run(paths, at, progress))
        self._tender.tend(since=began)
        if describe:
            imports = (outcome.import_id for outcome in outcomes if outcome.import_id)
            self._describer.drain(
                progress, {c for i in imports for c in self._vault.ledger.clips_of(i)}
            )
        self._describing.wake()
        return outcomes

    @offered
    def upkeep(self, describe: bool = True, progress: Progress = quiet) -> Status:
        self._retry_set_aside()
        self._vault.media.sweep()
        self._memorizer.drain(self._spool)
        self._tender.tend(since=DAWN)
        self._keep_up(describe, progress)
        return self.status()

    @offered
    def enrol(
        self, name: str, paths: list[Path], seconds: float = 8, progress: Progress = quiet
    ) -> Person:
        """From the files or, without any, from a few seconds of the camera and microphone."""
        name, clips = corrections.tidy_name(name), []
        for outcome in self._importer.run(paths, None, progress):
            if outcome.failed:
                raise LifelogError(f"{outcome.file} cannot be used: {outcome.skipped}.")
            clips += self._vault.ledger.clips_of(outcome.import_id or "")
        if not paths:
            feeds = device_feeds(self.settings.camera, self.settings.microphone)
            clips = self.recording.sample(feeds, seconds, progress)
            self._memorizer.drain(self._spool)
        kinds = (Kind.SPEECH, Kind.SIGHTING)
        records = [r for clip in clips for r in self._vault.records.find(Filter(kinds, clip=clip))]
        return self._correct(
            corrections.enrol, name, owners_records([r for r in records if r.media])
        )

    def finish_clips(self, describe: bool, progress: Progress) -> None:
        """Work off what this run has recorded, but no older backlog."""
        self._memorize_waiting()
        if describe:
            self._describer.drain(progress, self._recorded)

    def _retry_set_aside(self) -> None:
        """An imported clip is not in the spool, and is retried when its file is imported again."""
        ledger = self._vault.ledger
        ledger.retry(Task.MEMORIZE, self._spool.waiting())
        for task in set(Task) - {Task.MEMORIZE}:
            ledger.retry(task, ledger.set_aside(task))

    def _keep(self, clip: Clip) -> None:
        self._spool.put(clip)
        self._recorded.add(clip.id)
        self._memorizing.wake()

    def _memorize_waiting(self) -> None:
        self._memorizer.drain(self._spool)
        self._tender.tend()
        self._describing.wake()
