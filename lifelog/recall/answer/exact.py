"""Answers that code works out in full: who was there, counts and summaries."""

from dataclasses import replace
from datetime import datetime

from lifelog.dates.times import spoken
from lifelog.domain.categories import TIME_SCOPES, FactType
from lifelog.domain.kinds import HAS_PERSON
from lifelog.domain.record import RULE, Filter, Kind, Record, Status
from lifelog.domain.summaries import Summary
from lifelog.recall.answer.context import Finding, Inquiry, Reply
from lifelog.recall.answer.steer import Want
from lifelog.recall.answer.tools import Tools, spread
from lifelog.recall.search.query import Query
from lifelog.text.format import near_day, presence_line
from lifelog.text.terms import terms
from lifelog.vault.vault import Vault

MOST_LINES = 12
FACTS_A_TALK = 3
MAIN_TYPES = (FactType.DECISION, FactType.PROMISE, FactType.PLAN)
COUNTING_WORDS = "times come came up brought"


class Exact:
    def __init__(self, vault: Vault, tools: Tools) -> None:
        self._vault, self._tools = vault, tools

    def answer(self, want: Want, query: Query, inquiry: Inquiry) -> Reply | None:
        """Answer by code. Return None if the question is too vague, or nothing is found."""
        if want is Want.VISITORS or (want is Want.LAST_MET and query.period):
            tool = "count"
            lines, records = self._visitors(query)
        elif want is Want.MENTIONS:
            tool = "count"
            lines, records = self._mentions(query)
        elif want is Want.LAST_MET:
            tool = "profile"
            lines, records = self._last_met(query, inquiry.now)
        elif want is Want.SUMMARY:
            tool = "timeline"
            lines, records = self._summaries(query)
        else:
            return None
        if not records:
            return None
        inquiry.add(tool, query.text, map(Finding, records))
        return Reply.citing("\n".join(lines), records)

    def _visitors(self, query: Query) -> tuple[list[str], list[Record]]:
        period = query.period
        everyone = self._vault.overview.presence(period.start, period.end) if period else []
        present = [p for p in everyone if not query.people or p.person in query.people]
        firsts = self._vault.records.get([presence.visits[0].record for presence in present])
        return [presence_line(presence, presence.name) for presence in present], firsts

    def _last_met(self, query: Query, now: datetime) -> tuple[list[str], list[Record]]:
        met = Filter(HAS_PERSON, until=now)
        latest = (self._vault.indexes.latest(replace(met, person=p), 1) for p in query.people)
        records = self._vault.records.get([record for ids in latest for record in ids])
        lines = [
            f"{last.who} was last here on {near_day(last.end, now)}, at {last.end:%H:%M}."
            for last in records
        ]
        return lines, records

    def _mentions(self, query: Query) -> tuple[list[str], list[Record]]:
        words = set(() if query.bare else query.topics) - set(terms(COUNTING_WORDS))
        if not words or not (turns := self._tools.mentions(query, words)):
            return [], []
        if len(turns) == 1:
            return [f"Once, on {spoken(turns[0].start)}."], turns
        first = spoken(turns[0].start)
        last = spoken(turns[-1].start)
        return [f"{len(turns)} times: first on {first}, and last on {last}."], spread(turns, 5)

    def _summaries(self, query: Query) -> tuple[list[str], list[Record]]:
        """Return the gists of a time's conversations or, if they are many, of its days or weeks."""
        if not (period := query.period):
            return [], []
        where = Filter((Kind.SUMMARY,), period.start, period.end, next(iter(query.people), None))
        for scope in TIME_SCOPES:
            found = self._vault.records.find(replace(where, category=scope))
            if len(found) <= MOST_LINES:
                break
        if not any(summary.written_by != RULE for summary in found):
            return [], []
        found = spread(found, MOST_LINES)
        one_day = len({summary.start.date() for summary in found}) == 1
        noted = [self._main_facts(summary) if one_day else [] for summary in found]
        lines = [
            " ".join([_gist_line(summary, one_day), *(fact.text for fact in facts)])
            for summary, facts in zip(found, noted, strict=True)
        ]
        return lines, [*found, *(fact for facts in noted for fact in facts)]

    def _main_facts(self, summary: Record) -> list[Record]:
        facts = self._vault.records.facts_on(summary.evidence)
        holding = [fact for fact in facts if fact.status is not Status.SUPERSEDED]
        return sorted(holding, key=lambda fact: fact.category not in MAIN_TYPES)[:FACTS_A_TALK]


def _gist_line(summary: Record, one_day: bool) -> str:
    parts = Summary.of(summary)
    rest = [parts.gist.text] if parts.gist else parts.lines[:1]
    when = f"{summary.start:%H:%M}" if one_day else spoken(summary.start)
    return " ".join([f"{when}: {parts.title.rstrip('.')}.", *rest])
