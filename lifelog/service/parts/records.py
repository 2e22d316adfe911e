"""Reads records of any kind, and takes the owner's corrections of them."""

from collections.abc import Sequence
from dataclasses import replace

from lifelog.dates.times import Clock
from lifelog.domain.ids import RecordId
from lifelog.domain.record import Filter, Record
from lifelog.recall.views.evidence import Evidence, gather
from lifelog.service.scheduler.refresh import Refresher
from lifelog.vault.facts import owner_edits
from lifelog.vault.facts.owner_edits import History
from lifelog.vault.records import browse
from lifelog.vault.vault import Vault


def with_person_id(vault: Vault, where: Filter) -> Filter:
    """Replace the filter's person, which may be a name or an alias, by that person's id."""
    return replace(where, person=where.person and vault.people.find(where.person))


class Records:
    def __init__(self, vault: Vault, refresher: Refresher, clock: Clock) -> None:
        self._vault = vault
        self._refresher = refresher
        self._clock = clock

    def get(self, ids: Sequence[str]) -> list[Record]:
        return self._vault.records.get(list(map(RecordId, ids)))

    def find(self, where: Filter) -> list[Record]:
        return self._vault.records.find(with_person_id(self._vault, where))

    def page(self, where: Filter, offset: int, count: int | None) -> list[Record]:
        """Return a slice of what `find` would, without reading the rest."""
        ids = self._vault.records.ids(with_person_id(self._vault, where))
        return self._vault.records.get(ids[offset:][:count])

    def evidence(self, record: Record) -> Evidence:
        return gather(self._vault, record)

    def media(self, record: str) -> bytes:
        return self._vault.media.read(RecordId(record))

    def history(self, record: str) -> History:
        return owner_edits.history(self._vault, record)

    def stamp(self) -> object:
        """Return a value that changes whenever a view may have something new to show."""
        return browse.stamp(self._vault)

    def edit(self, record: str, text: str) -> Record:
        with self._refresher.correcting(people=False):
            edited = owner_edits.reword(self._vault, record, text, self._clock())
        return self._vault.records.one(edited)

    def pin(self, record: str, pinned: bool = True) -> Record:
        with self._refresher.correcting(people=False):
            changed = owner_edits.pin(self._vault, record, pinned)
        return self._vault.records.one(changed)
