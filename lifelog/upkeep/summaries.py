"""Writes the summaries of conversations, days and weeks, and a profile of each person.

A rule writes each summary, so that it is exact and is there at once. A trusted language model later
puts a few lines of its own above that.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from lifelog.dates.periods import day_bounds
from lifelog.domain.categories import Scope
from lifelog.domain.ids import RecordId, id_at, lasting_id
from lifelog.domain.people import Standing
from lifelog.domain.record import LIVE, Filter, Kind, Record, with_references
from lifelog.domain.summaries import Summary, conversation_heading, profile_id
from lifelog.text.format import day_name, lasting, shortened
from lifelog.text.topics import topic_terms
from lifelog.upkeep.digest import begun_on, digest
from lifelog.vault.facts.lifecycle import LIVE_FACTS, heaviest_about
from lifelog.vault.records.overview import ONE_TALK
from lifelog.vault.vault import Vault

REPAIRED_DAYS = 7  # The owner waits for these, and upkeep does the rest.
TITLE_WORDS = 4
MIN_TITLE_LETTERS = 4
PROFILE_FACTS = 20
OPENING_CHARACTERS = 160


def steps(vault: Vault) -> Iterator[str]:
    """Summarize one day for each step, newest first."""
    while latest := vault.queues.latest_unsummarized():
        day = latest.astimezone().date()
        yield f"Summarizing {day_name(day)}"
        consolidate(vault, day)


def repair(vault: Vault) -> None:
    """Rebuild at once the summaries that a correction has touched. What is merely new can wait."""
    starts = vault.queues.outdated_starts(first=vault.changes.latest())
    days = dict.fromkeys(start.astimezone().date() for start in starts)
    for day in sorted(list(days)[:REPAIRED_DAYS]):
        consolidate(vault, day)


def consolidate(vault: Vault, day: date) -> None:
    with vault.transaction():
        if not (new := vault.queues.unsummarized(*day_bounds(day))):
            return
        # A model's lines above a summary may rest on any word of its parts.
        changed = _day(vault, day, _conversations(vault, day))
        _week(vault, day - timedelta(day.weekday()), changed)
        _profiles(vault, new)
        vault.queues.set_summarized(vault.queues.unsummarized(*day_bounds(day)), done=True)


def _conversations(vault: Vault, day: date) -> bool:
    directory = vault.people.directory
    open_talks = dict[str, list[Record]]()
    talks = list[list[Record]]()
    turns = begun_on(vault, day, Filter((Kind.SPEECH,)))
    for turn in turns:
        if turn.text and Standing.TELEVISION not in map(directory.standing, turn.people):
            talk = open_talks.get(turn.source)
            if not talk or turn.start - talk[-1].end > ONE_TALK:
                talks.append(talk := [])
                open_talks[turn.source] = talk
            talk.append(turn)
    ids = [lasting_id(f"conversation {talk[0].id}", talk[0].id) for talk in talks]
    former = vault.queues.summaries_of([turn.id for turn in turns], Scope.CONVERSATION)
    if stale := set(former).difference(ids):
        vault.removal.withdraw(stale)
    changed = False
    for summary, talk in zip(ids, talks, strict=True):
        end = max(turn.end for turn in talk)
        longest = max(talk, key=lambda turn: len(turn.text))
        who = _listed([turn.who for turn in talk])
        parts = Summary(
            conversation_heading(who, lasting(end - talk[0].start), _title_words(talk)),
            (f"{longest.who} said: “{shortened(longest.text, OPENING_CHARACTERS)}”",),
        )
        cited = [turn.id for turn in talk]
        span = (talk[0].start, end)
        changed |= _put(
            vault, summary, Scope.CONVERSATION, span, parts, cited, source=talk[0].source
        )
    return changed


def _title_words(talk: Sequence[Record]) -> list[str]:
    """Return a conversation's key words: the long ones that recur."""
    counts = Counter[str]()
    forms = dict[str, str]()
    names = {word for turn in talk for word in turn.who.split()}
    for word in re.findall(r"[^\W\d_]+", " ".join(turn.text for turn in talk)):
        if MIN_TITLE_LETTERS <= len(word) < 25 and word not in names:
            for term in topic_terms(word)[:1]:
                counts[term] += 1
                forms.setdefault(term, word)
    best = sorted(counts, key=lambda term: -(counts[term] ** 0.5) * min(len(term), 8))
    return [forms[term] for term in best[:TITLE_WORDS]]


def _day(vault: Vault, day: date, anew: bool) -> bool:
    seen = digest(vault, day)
    made = {fact.id for fact in begun_on(vault, day, LIVE_FACTS)}
    promises = [line for line in seen.promises if made.issuperset(line.evidence)]
    lines = [*seen.people, *seen.conversations, *seen.decisions, *promises]
    names = [presence.name for presence in vault.overview.presence(*day_bounds(day))]
    heading = f"{day_name(day)}, with {_listed(names)}" if names else day_name(day)
    sightings = [record.id for record in begun_on(vault, day, Filter((Kind.SIGHTING,)))]
    evidence = [*(record for line in lines for record in line.evidence), *sightings]
    parts = Summary(
        f"{heading}. Conversations: {len(seen.conversations)}.", tuple(line.text for line in lines)
    )
    return _put(vault, _id(Scope.DAY, day), Scope.DAY, _within(day, 1), parts, evidence, anew)


def _week(vault: Vault, monday: date, anew: bool) -> None:
    days = vault.records.get([_id(Scope.DAY, monday + timedelta(n)) for n in range(7)])
    headings = tuple(Summary.of(day).heading for day in days)
    parts = Summary(f"The week from {day_name(monday)}.", headings)
    _put(
        vault,
        _id(Scope.WEEK, monday),
        Scope.WEEK,
        _within(monday, 7),
        parts,
        [d.id for d in days],
        anew,
    )


def _profiles(vault: Vault, new: Sequence[RecordId]) -> None:
    changed = [record for record in vault.records.get(new) if record.kind is Kind.FACT]
    directory = vault.people.directory
    ids = {profile_id(person): person for fact in changed for person in fact.people}
    former = vault.queues.summaries_of([fact.id for fact in changed], Scope.PROFILE)
    everyone = {profile_id(person): person for person in directory.people}
    if stale := set(former).difference(everyone):
        vault.removal.withdraw(stale)
    for summary in sorted({*ids, *former} - stale):
        person = everyone[summary]
        label = directory.label(person)
        known = vault.records.find(replace(LIVE_FACTS, person=person))
        best = heaviest_about(known[::-1], person, label, PROFILE_FACTS)
        span = (min(f.start for f in best), max(f.end for f in best)) if best else None
        parts = Summary(f"About {label}.", tuple(" ".join(fact.text.split()) for fact in best))
        _put(vault, summary, Scope.PROFILE, span, parts, [fact.id for fact in best])


def _put(
    vault: Vault,
    summary: RecordId,
    scope: Scope,
    span: tuple[datetime, datetime] | None,
    parts: Summary,
    evidence: Sequence[RecordId],
    anew: bool = False,
    source: str = LIVE,
) -> bool:
    """Store the summary, or delete it if it has no evidence. Return True if that changed it."""
    cited = tuple(dict.fromkeys(evidence))
    stored = vault.records.get([summary])
    if not cited or not span:
        if stored:
            vault.removal.withdraw([summary])
        return bool(stored)
    text = with_references(parts.text, vault.records.anchors(cited))
    same = stored and stored[0].evidence == cited and not anew
    if same and vault.records.stored_texts([summary])[summary].endswith(text):
        return False
    record = Record(
        id=summary,
        kind=Kind.SUMMARY,
        category=scope,
        start=span[0],
        end=span[1],
        text=text,
        source=source,
        evidence=cited,
    )
    if stored:
        vault.records.rewrite(record)
    else:
        vault.records.add([record])
    return True


def _within(first: date, days: int) -> tuple[datetime, datetime]:
    return day_bounds(first)[0], day_bounds(first + timedelta(days))[0] - timedelta(seconds=1)


def _id(scope: Scope, day: date) -> RecordId:
    """Return an id that is the same in any time zone, so citations survive a rebuild."""
    return lasting_id(f"{scope} {day}", id_at(datetime.combine(day, time(), UTC)))


def _listed(names: Sequence[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last
