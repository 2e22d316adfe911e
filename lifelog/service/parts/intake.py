"""Imports files, and enrols people from files or from the devices."""

import threading
from datetime import datetime, timedelta
from pathlib import Path

from lifelog.capture.clip import Clip
from lifelog.capture.spool import Spool
from lifelog.dates.times import Clock
from lifelog.domain.kinds import HAS_PERSON
from lifelog.domain.record import Filter
from lifelog.errors import LifelogError
from lifelog.ingest.importer import Importer, Outcome
from lifelog.ingest.memorizer import Memorizer
from lifelog.ingest.speech.recogniser import COMPUTER
from lifelog.people import corrections
from lifelog.people.enrol import owners_records
from lifelog.service.parts.people import People
from lifelog.service.progress import Progress, quiet
from lifelog.service.recording.devices import Devices
from lifelog.service.scheduler.upkeep import Upkeep
from lifelog.vault.people.store import Person
from lifelog.vault.vault import Vault

FIRST_BLOCK = timedelta(seconds=1)  # A clip begins with sound from just before it was asked for.


class Intake:
    def __init__(
        self,
        vault: Vault,
        spool: Spool,
        memorizer: Memorizer,
        importer: Importer,
        upkeep: Upkeep,
        devices: Devices,
        people: People,
        clock: Clock,
    ) -> None:
        self._vault = vault
        self._spool = spool
        self._memorizer = memorizer
        self._importer = importer
        self._upkeep = upkeep
        self._devices = devices
        self._people = people
        self._clock = clock

    def import_files(
        self,
        paths: list[Path],
        at: datetime | None = None,
        describe: bool = True,
        progress: Progress = quiet,
        again: bool = False,
    ) -> list[Outcome]:
        began = self._clock()
        self._upkeep.empty_spool()
        outcomes = self._importer.run(paths, at, progress, again)
        imports = [outcome.import_id for outcome in outcomes if outcome.import_id]
        self._upkeep.finish_imports(imports, began, describe, progress)
        return outcomes

    def enrol(
        self,
        name: str,
        paths: list[Path],
        seconds: float = 8,
        progress: Progress = quiet,
        guest: bool = False,
    ) -> Person:
        """Enrol from the files or, without any, from a few seconds of camera and microphone."""
        return self._enrol(name, paths, seconds, progress, guest, threading.Event())

    def enrol_live(
        self, name: str, seconds: float, progress: Progress, cancel: threading.Event
    ) -> Person:
        """Enrol the owner from the devices. Setting `cancel` releases them at once."""
        return self._enrol(name, [], seconds, progress, guest=False, cancel=cancel)

    def _enrol(
        self,
        name: str,
        paths: list[Path],
        seconds: float,
        progress: Progress,
        guest: bool,
        cancel: threading.Event,
    ) -> Person:
        name = corrections.tidy_name(name)
        given = {path.name for path in paths}
        began = self._clock() - FIRST_BLOCK
        clips = []

        def is_for_this(clip: Clip) -> bool:
            return clip.source in given if paths else not clip.import_id and clip.start >= began

        with self._memorizer.welcoming(is_for_this):
            for outcome in self._importer.run(paths, None, progress, again=True):
                if outcome.failed:
                    raise LifelogError(f"{outcome.file} cannot be used: {outcome.skipped}.")
                clips += self._vault.backlog.clips_of(outcome.import_id or "")
            if not paths:
                clips = self._devices.sample(seconds, progress, cancel)
                progress("Finding your face and voice")
                self._memorizer.drain(self._spool)
        records = [
            r for clip in clips for r in self._vault.records.find(Filter(HAS_PERSON, clip=clip))
        ]
        in_person = [r for r in records if r.media and r.category != COMPUTER]
        return self._people.enrol(name, owners_records(in_person), guest)
