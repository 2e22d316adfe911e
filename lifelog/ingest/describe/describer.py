"""Works off the backlog of clips that wait for their episode."""

import threading
from collections.abc import Callable, Collection, Sequence

from lifelog.domain.ids import RecordId
from lifelog.domain.kinds import SENSED
from lifelog.domain.record import NOTE, RULE, Filter, Kind, Record, by_model
from lifelog.errors import TRANSIENT_ERRORS
from lifelog.ingest.describe.episode import caption, episode_text
from lifelog.logs import log_failure
from lifelog.text.grounding import is_grounded
from lifelog.vault.index.embed import embed
from lifelog.vault.records.backlog import Task
from lifelog.vault.vault import Vault
from lifelog_models.errors import Unavailable
from lifelog_models.models import Models
from lifelog_models.types import Role


class Describer:
    def __init__(self, vault: Vault, models: Models, trusted: Callable[[], bool]) -> None:
        """`trusted` says whether the vision model may caption."""
        self._vault = vault
        self._models = models
        self._trusted = trusted
        self._lock = threading.Lock()

    def drain(
        self,
        progress: Callable[[str], None],
        only: Collection[str] | None = None,
        go_on: Callable[[], bool] = lambda: True,
    ) -> None:
        """Describe the waiting clips, or those of them in `only`. Without a model they wait on."""
        backlog = self._vault.backlog
        while self._models.name(Role.VISION):
            with self._lock:
                waiting = [c for c in backlog.waiting(Task.DESCRIBE) if only is None or c in only]
                if not waiting or not go_on():
                    return
                progress(f"Describing clips: {len(waiting)} to go")
                try:
                    self._describe(waiting[0])
                except TRANSIENT_ERRORS:
                    raise
                except Unavailable:
                    return
                except Exception as error:
                    log_failure("describing a clip", error)
                    backlog.fail(Task.DESCRIBE, waiting[0])

    def _describe(self, clip: str) -> None:
        vault = self._vault
        epoch = self._vault.epoch
        records = vault.records.find(Filter(SENSED, clip=clip))
        records = [record for record in records if record.category != NOTE]  # Nothing happened.
        episodes = [self._episode(records)] if records else []
        with vault.transaction():
            if vault.epoch != epoch:
                return  # It may quote what was forgotten or corrected meanwhile, and is done again.
            if earlier := vault.records.ids(Filter((Kind.EPISODE,), clip=clip)):
                vault.removal.withdraw(earlier)
            vault.records.add(episodes)
            vault.backlog.finish(Task.DESCRIBE, clip)
        embed(vault, self._models, vault.records.get([episode.id for episode in episodes]))

    def _episode(self, records: Sequence[Record]) -> Record:
        sight = self._sight([record.id for record in records if record.kind is Kind.FRAME])
        return Record(
            kind=Kind.EPISODE,
            start=min(record.start for record in records),
            end=max(record.end for record in records),
            text=episode_text(records, sight),
            source=records[0].source,
            evidence=tuple(record.id for record in records),
            written_by=by_model(self._models.name(Role.VISION)) if sight else RULE,
            clip=records[0].clip,
        )

    def _sight(self, frames: list[RecordId]) -> str:
        """Caption the middle frame. A caption that names someone is a guess, and is dropped."""
        pictures = list(self._vault.media.readable(frames).values())
        if not pictures or not self._trusted():
            return ""
        text = caption(pictures[len(pictures) // 2], self._models)
        labels = self._vault.people.directory.labels
        return text if is_grounded(text, "", labels, pictured=True) else ""
