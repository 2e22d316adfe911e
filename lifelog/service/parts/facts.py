"""Lists facts, and takes the owner's decisions about them."""

from dataclasses import dataclass, replace

from lifelog.dates.times import Clock
from lifelog.domain.categories import FactType
from lifelog.domain.record import FactList, Outcome, Record, Status, Verdict
from lifelog.service.scheduler.refresh import Refresher
from lifelog.vault.facts import owner_edits
from lifelog.vault.facts.lifecycle import LIVE_FACTS
from lifelog.vault.facts.owner_edits import Conflict
from lifelog.vault.records import browse
from lifelog.vault.vault import Vault

FILTERS = {
    FactList.CURRENT: LIVE_FACTS,
    FactList.PROMISES: replace(LIVE_FACTS, category=FactType.PROMISE),
    FactList.DOUBTED: replace(LIVE_FACTS, statuses=(Status.UNCERTAIN,)),
    FactList.PAST: replace(LIVE_FACTS, statuses=(Status.SUPERSEDED, Status.HISTORICAL)),
}


@dataclass(frozen=True)
class Page:
    records: tuple[Record, ...]
    total: int


class Facts:
    def __init__(self, vault: Vault, refresher: Refresher, clock: Clock) -> None:
        self._vault = vault
        self._refresher = refresher
        self._clock = clock

    def page(self, which: FactList, words: str, count: int) -> Page:
        """Return the facts of a list that contain all of `words`, newest first."""
        vault = self._vault
        pinned = which is FactList.PINNED
        ids = browse.pinned(vault) if pinned else vault.records.ids(FILTERS[which])[::-1]
        for word in words.split():
            having = browse.facts_with(vault, word)
            ids = [fact for fact in ids if fact in having]
        return Page(tuple(vault.records.get(ids[:count])), len(ids))

    def count_doubted(self) -> int:
        return len(self._vault.records.ids(FILTERS[FactList.DOUBTED]))

    def conflicts(self) -> list[Conflict]:
        return owner_edits.conflicts(self._vault)

    def close(self, fact: str, outcome: Outcome) -> Record:
        with self._refresher.correcting(people=False):
            closed = owner_edits.close(self._vault, fact, outcome, self._clock())
        return self._vault.records.one(closed)

    def settle(self, fact: str, verdict: Verdict) -> Record:
        with self._refresher.correcting(people=False):
            settled = owner_edits.settle(self._vault, fact, verdict)
        return self._vault.records.one(settled)
