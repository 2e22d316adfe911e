"""The part of the service that reads the memory and answers from it."""

from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from lifelog.capture.pictures import read_photo
from lifelog.errors import LifelogError, Unreadable
from lifelog.jobs import Job
from lifelog.memory.record import Filter, Record
from lifelog.recall.chat import Answer, Chat
from lifelog.recall.evidence import Evidence, gather
from lifelog.recall.search import Finder
from lifelog.service.core import Core
from lifelog.service.protocol import Progress, offered, quiet
from lifelog_models.errors import ModelError


class RecallService(Core):
    @cached_property
    def _finder(self) -> Finder:
        return Finder(self._vault, self._models)

    @cached_property
    def _chat(self) -> Chat:
        return Chat(self._vault, self._models, self.settings.rounds, self._clock)

    def evidence(self, record: Record) -> Evidence:
        return gather(self._vault, record)

    def media(self, record: str) -> bytes:
        return self._vault.media.read(record)

    @offered
    def log(self, where: Filter) -> list[Record]:
        return self._vault.records.find(self._resolved(where))

    @offered
    def search(
        self, query: str, count: int, where: Filter, image: Path | None = None
    ) -> list[Record]:
        try:
            jpeg = read_photo(image)[0] if image else None
        except Unreadable as error:
            raise LifelogError(f"{image} cannot be searched for: {error}.") from None
        with self._models.question():
            hits = self._finder.search(query, count, self._resolved(where), jpeg)
        return [hit.record for hit in hits]

    @offered
    def ask(
        self, question: str, conversation: str | None = None, progress: Progress = quiet
    ) -> Answer:
        trusted: set[Job] = set()
        with suppress(ModelError):  # Quoting needs no model.
            trusted = self._examiner.trusted(Job.STEER, Job.WORD, Job.DESCRIBE, progress=progress)
        return self._chat.ask(question, conversation, trusted, progress)

    @offered
    def remember(self, text: str, at: datetime | None = None) -> Record:
        return self._chat.remember(text, at)
