"""Lays a day or a person out as the lines of a Markdown page."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from urllib.parse import quote

from lifelog.dates.periods import day_bounds
from lifelog.domain.categories import AHEAD, Scope
from lifelog.domain.ids import EntityId
from lifelog.domain.record import LIVE_STATUSES, NOTE, Filter, Kind, Outcome, Record, Status
from lifelog.domain.summaries import Summary
from lifelog.text.format import day_name, gist, presence_line
from lifelog.text.markdown import escaped
from lifelog.upkeep.digest import begun_on
from lifelog.vault.vault import Vault

FACTS = Filter((Kind.FACT,), counting=True)
UNFIT_IN_NAMES = re.compile(r"""[\\/:*?"<>|#^\[\]%\x00-\x1f\x7f]|^\.|\.$""")
RESERVED_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
NAME_CHARACTERS = 60


def file_stem(name: str) -> str:
    stem = " ".join(UNFIT_IN_NAMES.sub(" ", name[:NAME_CHARACTERS]).split()) or "Someone"
    return f"_{stem}" if RESERVED_ON_WINDOWS.fullmatch(stem) else stem


@dataclass(frozen=True)
class Writer:
    vault: Vault
    paths: Mapping[str, str]  # Of each page within the folder, by its day or its person's id.

    def day(self, day: date) -> list[str]:
        vault = self.vault
        facts = begun_on(vault, day, FACTS)
        present = (
            f"- {presence_line(one, self._link(one.person, one.name))}"
            for one in vault.overview.presence(*day_bounds(day))
        )
        # An imported note is in the owner's folders already.
        written = begun_on(vault, day, Filter((Kind.WRITING,)))
        return [
            f"# {day_name(day)}",
            *_section("People", present),
            *_section("Tasks", (_task(fact) for fact in facts if _is_task(fact))),
            *_section("Facts", (_fact(fact) for fact in facts if not _is_task(fact))),
            *_section("Written in view", (_timed(one) for one in written if one.category != NOTE)),
            *self._conversations(day),
        ]

    def person(self, person: EntityId, days: Iterable[date]) -> list[str]:
        directory = self.vault.people.directory
        label, aliases = directory.label(person), directory.aliases(person)
        theirs = self.vault.records.find(replace(FACTS, person=person, statuses=LIVE_STATUSES))
        facts = [fact for fact in reversed(theirs) if not _is_task(fact) and label in fact.text]
        met = (f"- {self._link(str(day), day_name(day))}" for day in sorted(days, reverse=True))
        return [
            f"# {escaped(label)}",
            *(["", f"Also called {escaped(', '.join(aliases))}."] if aliases else []),
            *_section("Tasks", (_task(fact) for fact in theirs if _is_task(fact))),
            *_section("Facts", map(_fact, facts)),
            *_section("Days", met),
        ]

    def _conversations(self, day: date) -> Iterator[str]:
        """Yield each summary with its turns, and then the turns that have none yet."""
        spoken = begun_on(self.vault, day, Filter((Kind.SPEECH,)))
        turns = {turn.id: turn for turn in spoken if turn.text}
        for talk in begun_on(self.vault, day, Filter((Kind.SUMMARY,), category=Scope.CONVERSATION)):
            summary = Summary.of(talk)
            yield from ("", f"## {talk.start.astimezone():%H:%M} {escaped(summary.title)}", "")
            yield from (escaped(summary.gist.text), "") if summary.gist else ()
            yield from (_timed(turns.pop(turn)) for turn in talk.evidence if turn in turns)
        yield from _section("Other talk", map(_timed, turns.values()))

    def _link(self, subject: str, text: str) -> str:
        path = self.paths.get(subject)
        return f"[{escaped(text)}](../{quote(path)})" if path else escaped(text)


def _section(title: str, items: Iterable[str]) -> Sequence[str]:
    lines = list(items)
    return ["", f"## {title}", "", *lines] if lines else []


def _is_task(fact: Record) -> bool:
    return fact.category in AHEAD and fact.status is not Status.SUPERSEDED


def _task(fact: Record) -> str:
    """Return a task's line, with its date as Obsidian's Tasks plugin reads it."""
    done = fact.outcome is Outcome.DONE or fact.status is Status.HISTORICAL
    due = f" 📅 {(fact.due - timedelta(seconds=1)).date()}" if fact.due else ""
    return f"- [{'x' if done else ' '}] {escaped(fact.text)}{due}"


def _fact(fact: Record) -> str:
    notes = {Status.UNCERTAIN: " (in doubt)", Status.SUPERSEDED: " (no longer holds)"}
    return f"- {escaped(fact.text)}{notes.get(fact.status, '')}"


def _timed(record: Record) -> str:
    return f"- {record.start.astimezone():%H:%M} {escaped(gist(record))}"
