"""The part of the service that gives the digest and takes the owner's corrections of records."""

from collections.abc import Callable
from datetime import date

from lifelog.memory import amendments
from lifelog.memory.amendments import Conflict, History
from lifelog.memory.record import Outcome, Record, Verdict
from lifelog.service.core import Core
from lifelog.service.protocol import offered
from lifelog.upkeep.consolidation import consolidate
from lifelog.upkeep.digest import Digest, digest


class FactService(Core):
    @offered
    def digest(self, day: date) -> Digest:
        consolidate(self._vault, day)
        return digest(self._vault, day)

    @offered
    def edit(self, record: str, text: str) -> Record:
        return self._amend(amendments.reword, record, text, self._clock())

    @offered
    def pin(self, record: str, pinned: bool = True) -> Record:
        return self._amend(amendments.pin, record, pinned)

    @offered
    def close_fact(self, fact: str, outcome: Outcome) -> Record:
        return self._amend(amendments.close, fact, outcome, self._clock())

    @offered
    def conflicts(self) -> list[Conflict]:
        return amendments.conflicts(self._vault)

    @offered
    def settle(self, fact: str, verdict: Verdict) -> Record:
        return self._amend(amendments.settle, fact, verdict)

    @offered
    def history(self, record: str) -> History:
        return amendments.history(self._vault, record)

    def _amend(self, amendment: Callable[..., str], *arguments: object) -> Record:
        with self._tender.correcting(people=False):
            record = amendment(self._vault, *arguments)
        return self._vault.records.one(record)
