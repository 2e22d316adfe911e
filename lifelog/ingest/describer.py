"""Works off the backlog of clips that wait for their episode and facts."""

import threading
from collections.abc import Callable, Collection
from contextlib import suppress

from lifelog.errors import NOT_ITS_FAULT, LifelogError
from lifelog.ingest.scene import Scene
from lifelog.ingest.writing import Statement, write
from lifelog.jobs import Job
from lifelog.logs import log_failure
from lifelog.memory.embedding import embed
from lifelog.memory.ledger import Task
from lifelog.memory.record import RULE, Filter, Kind, Record, by_model
from lifelog.memory.vault import Vault
from lifelog_models.errors import Unavailable
from lifelog_models.models import Models
from lifelog_models.values import Role


class Describer:
    def __init__(
        self, vault: Vault, models: Models, trusted: Callable[[], Collection[Job]]
    ) -> None:
        self._vault, self._models, self._trusted = vault, models, trusted
        self._lock = threading.Lock()

    def drain(
        self,
        progress: Callable[[str], None],
        only: Collection[str] | None = None,
        go_on: Callable[[], bool] = lambda: True,
    ) -> None:
        """Describe the waiting clips, or those of them in `only`. Without a model they wait on."""
        ledger = self._vault.ledger
        while self._models.name(Role.LANGUAGE):
            with self._lock:
                waiting = [c for c in ledger.waiting(Task.DESCRIBE) if only is None or c in only]
                if not waiting or not go_on():
                    return
                progress(f"Describing clips: {len(waiting)} to go")
                try:
                    self._describe(waiting[0])
                except NOT_ITS_FAULT:
                    raise
                except Unavailable:
                    return
                except Exception as error:
                    log_failure("describing a clip", error)
                    ledger.fail(Task.DESCRIBE, waiting[0])

    def _describe(self, clip: str) -> None:
        trusted = self._trusted()
        scene = self._scene(clip, Job.DESCRIBE in trusted)
        statements, names = write(scene, self._models, trusted)
        records = [self._record(statement, scene) for statement in statements]
        with self._vault.transaction():
            self._vault.records.add(records)
            self._vault.suggestions.add(names)
            self._vault.ledger.finish(Task.DESCRIBE, clip)
        embed(self._vault, self._models, self._vault.records.get([record.id for record in records]))

    def _scene(self, clip: str, with_pictures: bool) -> Scene:
        records = self._vault.records.find(
            Filter((Kind.SPEECH, Kind.SIGHTING, Kind.FRAME), clip=clip)
        )
        pictures = {}
        for record in records:
            if with_pictures and record.kind is Kind.FRAME:
                with suppress(
                    LifelogError
                ):  # A lost picture need not cost the words their episode.
                    pictures[record.id] = self._vault.media.read(record.id)
        directory = self._vault.people.directory
        return Scene(records, pictures, [directory.label(person) for person in directory.people])

    def _record(self, statement: Statement, scene: Scene) -> Record:
        return Record(
            kind=statement.kind,
            category=statement.category,
            start=min(record.start for record in statement.evidence),
            end=max(record.end for record in statement.evidence),
            text=statement.text,
            source=scene.records[0].source,
            evidence=tuple(record.id for record in statement.evidence),
            written_by=by_model(self._models.name(Role.LANGUAGE)) if statement.by_model else RULE,
            clip=scene.records[0].clip,
        )
