"""A day laid out in time: its stretches of talk and pictures, who was there, and the gaps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from lifelog.agenda.calendars import Event, Events, during, no_events
from lifelog.dates.periods import day_bounds
from lifelog.domain.categories import Scope
from lifelog.domain.ids import RecordId
from lifelog.domain.people import Directory
from lifelog.domain.presence import Presence
from lifelog.domain.record import Filter, Kind, Record
from lifelog.domain.summaries import Summary
from lifelog.vault.records.browse import Trace, traces
from lifelog.vault.records.overview import ONE_TALK
from lifelog.vault.vault import Vault

LONGEST_STRETCH = 150  # Records. A longer talk goes on in the next, so that each opens at once.


@dataclass(frozen=True)
class Stretch:
    start: datetime
    end: datetime
    source: str
    records: tuple[RecordId, ...]
    names: tuple[str, ...]
    turns: int
    pictures: tuple[RecordId, ...]  # Key frames first.
    summary: Summary  # Of the conversation that begins in it, if that has one yet.
    event: str = ""  # The title of the calendar's event during which it was held.


@dataclass(frozen=True)
class Day:
    day: date
    stretches: tuple[Stretch, ...] = ()
    presence: tuple[Presence, ...] = ()
    gaps: tuple[Record, ...] = ()


def lay_out(vault: Vault, day: date, events: Events = no_events) -> Day:
    since, until = day_bounds(day)
    with vault.transaction():
        found = traces(vault, since, until)
        directory = vault.people.directory
    talks = vault.records.find(Filter((Kind.SUMMARY,), since, until, category=Scope.CONVERSATION))
    summaries = {talk.evidence[0]: Summary.of(talk) for talk in talks if talk.evidence}
    gaps = vault.records.find(Filter((Kind.GAP,), since, until))
    held = events(since, until) if found else []
    return Day(
        day,
        tuple(_titled(_stretch(run, directory, summaries), held) for run in _runs(found)),
        tuple(vault.overview.presence(since, until)),
        tuple(gap for gap in gaps if gap.end > since),
    )


def _titled(stretch: Stretch, events: Sequence[Event]) -> Stretch:
    event = during(events, stretch.start, stretch.end) if stretch.turns else None
    return replace(stretch, event=event.title) if event else stretch


def _runs(found: Sequence[Trace]) -> list[list[Trace]]:
    """Speech holds a run together. Pictures between two talks are a run of their own."""
    runs: list[list[Trace]] = []
    open_runs: dict[str, tuple[list[Trace], datetime, bool]] = {}
    for trace in found:
        speech = trace.kind is Kind.SPEECH
        run, until, talking = open_runs.get(trace.source, ([], trace.start, False))
        begins_talk = speech and run and not talking and trace.start - run[0].start > ONE_TALK
        if not run or trace.start - until > ONE_TALK or begins_talk or len(run) >= LONGEST_STRETCH:
            runs.append(run := [])
            until = trace.start
            talking = False
        run.append(trace)
        if speech or not talking:
            until = max(until, trace.end if speech else trace.start)
        open_runs[trace.source] = run, until, talking or speech
    return runs


def _stretch(
    run: Sequence[Trace], directory: Directory, summaries: dict[RecordId, Summary]
) -> Stretch:
    turns = [trace for trace in run if trace.kind is Kind.SPEECH]
    pictured = [trace for trace in run if trace.media and trace.kind is not Kind.SPEECH]
    return Stretch(
        run[0].start,
        max(trace.end for trace in turns or run),
        run[0].source,
        tuple(trace.id for trace in run),
        tuple(dict.fromkeys(directory.label(t.entity) for t in turns or run if t.entity)),
        len(turns),
        tuple(trace.id for trace in sorted(pictured, key=lambda t: t.kind is not Kind.FRAME)),
        next((summaries[turn.id] for turn in turns if turn.id in summaries), Summary("")),
    )
