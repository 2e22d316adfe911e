"""Builds the parts of the service, which the window and the command use on an open vault."""

from functools import partial

from lifelog.agenda.calendars import Calendars
from lifelog.capture.segment.cutter import FindSpeech
from lifelog.dates.times import Clock, now
from lifelog.home import Home
from lifelog.ingest.importer import Importer
from lifelog.ingest.memorizer import Memorizer
from lifelog.llm.jobs import Job
from lifelog.notes.folder import NotesFolder
from lifelog.recall.search.searcher import Searcher
from lifelog.service.diagnostics.trust import Trust
from lifelog.service.parts.agenda import Agenda
from lifelog.service.parts.chat import Chats
from lifelog.service.parts.config import Config
from lifelog.service.parts.edits import Edits
from lifelog.service.parts.facts import Facts
from lifelog.service.parts.forgetting import Forgetting
from lifelog.service.parts.intake import Intake
from lifelog.service.parts.learning import Learning
from lifelog.service.parts.models import ModelManager
from lifelog.service.parts.people import People
from lifelog.service.parts.records import Records
from lifelog.service.parts.search import Search
from lifelog.service.parts.setup import Setup
from lifelog.service.parts.storage import Storage
from lifelog.service.parts.things import Things
from lifelog.service.parts.timeline import Timeline
from lifelog.service.recording.controller import Recording
from lifelog.service.recording.devices import Devices
from lifelog.service.recording.holds import Circumstances
from lifelog.service.recording.machine import Machine
from lifelog.service.recording.orders import obey
from lifelog.service.recording.overhearing import Overhearing
from lifelog.service.rekey import spool_of
from lifelog.service.scheduler.background import Scheduler
from lifelog.service.scheduler.folders import Folders
from lifelog.service.scheduler.memory_work import MemoryWork
from lifelog.service.scheduler.refresh import Refresher
from lifelog.service.scheduler.safekeeping import Safekeeping
from lifelog.service.scheduler.upkeep import Upkeep
from lifelog.service.scheduler.watcher import Watcher
from lifelog.service.status import StatusReporter
from lifelog.settings.current import CurrentSettings
from lifelog.settings.schema import Settings
from lifelog.upkeep.facts import Reviser
from lifelog.vault.copies.unfinished import discard_leftovers
from lifelog.vault.vault import Vault
from lifelog_models import vad
from lifelog_models.models import Models


class Service:
    """Every part is safe to call from any thread. `ipc/remote.py` lists what the socket serves."""

    def __init__(
        self,
        home: Home,
        vault: Vault,
        settings: Settings,
        models: Models,
        find_speech: FindSpeech = vad.find_speech,
        clock: Clock = now,
        machine: Machine | None = None,
    ) -> None:
        self.now = clock
        self._vault = vault
        self._models = models
        self._settings = current = CurrentSettings(settings)
        machine = machine or Machine()
        discard_leftovers(vault)

        # The stages of the pipeline, which the parts share.
        self._spool = spool = spool_of(vault)
        trust = Trust(models, home.models, current)
        circumstances = Circumstances(current, machine, home.folder, spool)
        memorizer = Memorizer(
            vault,
            models,
            settings.language,
            clock,
            settings.vocabulary,
            settings.approved_only,
            reads_writing=settings.read_writing,
        )
        importer = Importer(vault, memorizer, find_speech, circumstances.disk_is_low)
        self._searcher = searcher = Searcher(vault, models, clock)
        reviser = Reviser(vault, models, partial(trust.allows, Job.JUDGE))
        notes = NotesFolder(vault, lambda: current.value.notes_folder)
        calendars = Calendars(lambda: current.value.calendars)
        self._refresher = refresher = Refresher(vault, models, memorizer, notes, current, clock)
        self._work = work = MemoryWork(vault, models, searcher, reviser, trust, current, clock)
        safekeeping = Safekeeping(vault, spool, lambda: current.value.backup, clock)

        # What runs by itself, and its state.
        self.watcher = Watcher(vault, importer, current)
        folders = Folders(vault, self.watcher, calendars, notes, refresher, current, clock)
        self.scheduler = scheduler = Scheduler(
            vault,
            spool,
            memorizer,
            searcher,
            refresher,
            work,
            safekeeping,
            folders,
            machine,
            current,
            clock,
        )
        self.recording = recording = Recording(
            vault, spool, circumstances, scheduler.memorizing.wake, find_speech, clock
        )
        self.storage = Storage(vault, recording, safekeeping, machine)
        self.status = StatusReporter(
            vault, models, trust, recording, scheduler, safekeeping, self.storage, folders
        )
        self.upkeep = Upkeep(
            vault,
            spool,
            memorizer,
            recording,
            refresher,
            work,
            safekeeping,
            folders,
            scheduler,
            self.status,
            current,
            clock,
        )

        # What the owner asks for.
        self.records = Records(vault, refresher, clock)
        self.timeline = Timeline(vault, calendars.between, current, clock)
        self.agenda = Agenda(vault, calendars.between, refresher, machine, current, clock)
        self.facts = Facts(vault, refresher, clock)
        self.people = People(vault, refresher, clock)
        self.edits = Edits(vault, refresher)
        self.search = Search(vault, models, searcher)
        self.chat = Chats(
            vault,
            models,
            searcher,
            reviser,
            trust,
            partial(obey, recording),
            calendars.between,
            notes,
            current,
            clock,
        )
        self.learning = Learning(vault, clock)
        self.things = Things(vault, models, self.learning, refresher, clock)
        self.devices = Devices(vault, models, recording, self.status, find_speech, current)
        self.overhearing = Overhearing(recording, memorizer, models, find_speech, clock)
        self.intake = Intake(
            vault, spool, memorizer, importer, self.upkeep, self.devices, self.people, clock
        )
        self.forgetting = Forgetting(vault, spool, memorizer, recording, safekeeping, notes, clock)
        self.models = ModelManager(home, models, memorizer, trust, scheduler, current)
        self.config = Config(vault, current, memorizer, trust, self.models, scheduler, self.devices)
        self.setup = Setup(vault, clock)

    @property
    def settings(self) -> Settings:
        return self._settings.value

    def close(self) -> None:
        """Clips that are not yet memorized stay in the spool for the next run."""
        try:
            self.recording.stop()
        finally:
            self._models.close()
            self._vault.db.stop_copying()
            self.scheduler.stop()
            self._vault.close()
