"""The ways of looking things up. Every tool only reads."""

import sys
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from lifelog.domain.categories import TIME_SCOPES
from lifelog.domain.ids import RecordId
from lifelog.domain.kinds import DERIVED, SENSED
from lifelog.domain.record import Filter, Format, Kind, Outcome, Record
from lifelog.recall.answer.context import Finding
from lifelog.recall.search.query import Query
from lifelog.recall.search.searcher import Searcher
from lifelog.text.terms import terms
from lifelog.vault.facts import lifecycle
from lifelog.vault.vault import Vault

Item = TypeVar("Item")
AROUND_TURNS = 3
MOST_LISTED = 14


class Tools:
    def __init__(self, vault: Vault, searcher: Searcher) -> None:
        self._vault, self._searcher = vault, searcher

    def search(
        self,
        query: str,
        count: int,
        where: Filter,
        seen: Collection[RecordId],
        photo: bytes | None = None,
    ) -> Iterator[Finding]:
        for hit in self._searcher.search(query, count, where, photo, seen, answering=True):
            yield Finding(hit.record, hit)
            yield from (Finding(r) for r in self.rivals(hit.record) if r.id not in seen)

    def rivals(self, record: Record) -> list[Record]:
        """Return the fact that overruled or doubts a record, and those it overruled or doubts."""
        vault = self._vault
        if record.kind is not Kind.FACT:
            return vault.records.get(list(vault.records.overruled([record.id]).values()))
        earlier = [
            f for f in lifecycle.overruled_by(vault, [record.id]) if f.outcome != Outcome.JOINED
        ]
        later = vault.records.get([record.replaced_by] if record.replaced_by else [])
        return list({fact.id: fact for fact in (*later, *earlier[:2])}.values())

    def open(self, record: Record) -> list[Finding]:
        """Return what a derived record stands on, or what surrounds a piece of evidence."""
        vault = self._vault
        if record.kind in DERIVED:
            around = [*self.rivals(record), *vault.records.get(spread(list(record.evidence)))]
        elif record.kind is Kind.SPEECH:
            run = vault.indexes.neighbours([record.id], AROUND_TURNS).get(record.id, [])
            frames = vault.records.ids(Filter((Kind.FRAME,), clip=record.clip or "-"))
            around = vault.records.get([*run, *frames[:1]])
        else:
            around = vault.records.find(Filter(clip=record.clip or "-", counting=True))
        return [Finding(other) for other in around if other.id != record.id]

    def timeline(self, since: datetime, until: datetime) -> list[Finding]:
        """List a time in the finest grain that fits, or else an even sample of the coarsest."""
        where = Filter(since=since, until=until)
        records = self._vault.records
        grains = [
            records.ids(replace(where, kinds=kinds, category=category))
            for kinds, category in (
                (SENSED, None),
                ((Kind.EPISODE,), None),
                *(((Kind.SUMMARY,), scope) for scope in TIME_SCOPES),
            )
        ]
        if not grains[0]:  # A day's summary overlaps its empty hours too.
            return []
        grains = [ids for ids in grains if ids]
        ids = next((ids for ids in grains if len(ids) <= MOST_LISTED), grains[-1])
        return list(map(Finding, records.get(spread(ids))))

    def linked(self, query: Query) -> list[Finding]:
        """Return the facts whose edges touch a thing that the query names."""
        vault = self._vault
        things = vault.graph.named_in(query.subject)
        facts = [edge.fact for edge in vault.graph.edges(things)[:MOST_LISTED]] if things else []
        holding = vault.indexes.matching(lifecycle.LIVE_FACTS, facts)
        return [Finding(fact) for fact in vault.records.get([f for f in facts if f in holding])]

    def mentions(self, query: Query, words: Collection[str]) -> list[Record]:
        """Return every turn that has all the words, from the query's time and people."""
        vault, period = self._vault, query.period
        where = Filter((Kind.SPEECH,), *((period.start, period.end) if period else (None, None)))
        rarities = vault.indexes.rarities(words)
        rarest = sorted(words, key=lambda term: -rarities[term])[:1]
        turns = vault.records.get(vault.indexes.words(rarest, sys.maxsize, where))
        return [
            turn
            for turn in sorted(turns, key=lambda turn: turn.start)
            if {*words} <= {*terms(turn.text)}
            and (not query.people or query.people.keys() & turn.people)
        ]


def pictured(vault: Vault, record: Record) -> Record | None:
    """Return the record if it has a picture, or else the nearest frame of its clip."""
    if record.media is Format.JPEG:
        return record
    frames = vault.records.find(Filter((Kind.FRAME,), clip=record.clip)) if record.clip else []
    return min(frames, key=lambda frame: abs(frame.start - record.start), default=None)


def spread(items: list[Item], count: int = MOST_LISTED) -> list[Item]:
    """Return an even sample, with the first and the last."""
    if len(items) <= count:
        return items
    return [items[round(n * (len(items) - 1) / (count - 1))] for n in range(count)]
