"""Reads what a query asks for: words, people, a time, and things that the owner has shown."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from lifelog.dates.periods import Period, asked_period
from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.kinds import SEARCHED
from lifelog.domain.names import Mention, name_key
from lifelog.domain.people import Directory
from lifelog.domain.record import Filter
from lifelog.text.terms import joined_terms, terms
from lifelog.text.topics import topic_terms
from lifelog.vault.vault import Vault

ASKS_WHEN = re.compile(r"(?i)\W*(when|how long|(on |at )?(what|which) (day|date|time))\b")


@dataclass(frozen=True)
class Query:
    text: str  # With each person by their present name.
    subject: str  # The text without its time and its people.
    addressed: str  # The same with "you" for each person, which is closer to what they said.
    topics: tuple[str, ...]
    people: dict[EntityId, str]  # Ids and labels.
    period: Period | None
    time_terms: frozenset[str]  # "Tuesday" may also be what was said, and not when.
    frames: tuple[RecordId, ...]  # In which the owner has shown a thing that it names.
    bare: bool  # It has no topic but its time, its people or small words.
    asks_when: bool
    asker: EntityId | None  # The owner, if it says "I" or "my".
    compounds: Mapping[str, Sequence[str]]  # "email" for the "e" and "mail" of "e-mail".
    namesakes: frozenset[EntityId]  # People who share a given name with someone named, and no more.
    ambiguous: Mapping[str, tuple[str, ...]]  # A name as written, and the labels that it fits.

    def with_caveat(self, answer: str) -> str:
        """Add to an answer who a name in the question may be, if that is not clear."""
        notes = (f"“{name}” may be {' or '.join(them)}." for name, them in self.ambiguous.items())
        return "\n".join((answer, *notes))


def read_query(text: str, vault: Vault, now: datetime) -> Query:
    text = " ".join(text.encode(errors="replace").decode().split())  # It need not be UTF-8.
    directory = vault.people.directory
    known = _mentions(text, directory)
    guessed = _respellings(text, known, vault)
    mentions = sorted([*known, *guessed], key=lambda mention: mention.start)
    period, timeless = asked_period(text, now, [(one.start, one.end) for one in mentions])
    time_terms = frozenset(topic_terms(text)) - set(terms(timeless))
    subject = addressed = timeless
    for mention in mentions:
        written = re.escape(text[mention.start : mention.end])
        name = re.compile(rf"(?<![A-Za-z]){written}(['’]s\b|(?![A-Za-z]))")
        subject = name.sub(" ", subject, count=1)
        addressed = name.sub(lambda found: "your" if found[1] else "you", addressed, count=1)
    things = vault.graph.named_in(subject)
    others = [name for name in things.values() if not {*topic_terms(name)} <= {*terms(subject)}]
    subject = " ".join([*subject.split(), *others])
    topics = topic_terms(subject)
    people = {person: directory.label(person) for one in mentions for person in one.people}
    labelled = _with_labels(text, mentions, directory)
    words = topics or topic_terms(" ".join(people.values()), or_all=True)
    return Query(
        text=labelled,
        subject=subject if topics else labelled,
        addressed=" ".join([*addressed.split(), *others]) if topics else labelled,
        topics=tuple(words or topic_terms(labelled, or_all=not period)),
        people=people,
        period=period,
        time_terms=time_terms,
        frames=tuple(vault.graph.pictures_of(things)),
        bare=not topics,
        asks_when=bool(ASKS_WHEN.match(text)),
        asker=directory.owner if re.search(r"(?i)\b(i|my)\b", text) else None,
        compounds=joined_terms(subject),
        namesakes=frozenset(directory.matcher.namesakes(text) - people.keys()),
        ambiguous={
            text[one.start : one.end]: labels
            for one in mentions
            if len(labels := tuple(dict.fromkeys(map(directory.label, one.people)))) > 1
            or one in guessed
        },
    )


def _mentions(text: str, directory: Directory) -> list[Mention[EntityId]]:
    """Return the names in a query. "Quint" alone counts here, and "the gas bill came" does not."""
    return [
        one for one in directory.matcher.mentions(text) if one.likely or text[one.start].isupper()
    ]


def _respellings(
    text: str, known: Sequence[Mention[EntityId]], vault: Vault
) -> list[Mention[EntityId]]:
    """Return the names that are spelled otherwise than in the memory, as Mohammed for Muhammad."""
    return [
        one
        for one in vault.people.directory.matcher.respellings(text)
        if one.start
        and all(one.start > other.end + 1 or one.end + 1 < other.start for other in known)
        and not vault.indexes.words(terms(text[one.start : one.end]), 1, Filter(SEARCHED))
    ]


def _with_labels(text: str, mentions: Sequence[Mention[EntityId]], directory: Directory) -> str:
    """Replace each alias by the label under which records show the person."""
    for mention in reversed(mentions):
        label = directory.label(mention.people[0])
        written = name_key(text[mention.start : mention.end])
        if len(mention.people) == 1 and written not in name_key(label):
            text = text[: mention.start] + label + text[mention.end :]
    return text
