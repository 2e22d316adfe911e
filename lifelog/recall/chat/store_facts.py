"""Stores what the owner has told, as one edit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from lifelog.dates.absolute import dated
from lifelog.domain.categories import FactType
from lifelog.domain.ids import RecordId, new_record_id
from lifelog.domain.record import (
    CHAT,
    LIVE_STATUSES,
    OWNER,
    Format,
    Kind,
    Record,
    Status,
    with_references,
)
from lifelog.vault.facts import lifecycle
from lifelog.vault.facts.graph import PICTURED
from lifelog.vault.facts.owner_edits import tidy_text
from lifelog.vault.undo import REMEMBER
from lifelog.vault.vault import Vault

FIRST_PERSON = re.compile(r"^\W*(?:I|[Mm]y)\b")
MAX_THING_CHARACTERS = 80


@dataclass(frozen=True)
class Told:
    text: str
    type: str | None = None
    relation: lifecycle.Relation | None = None
    thing: str | None = None  # What a photo with it shows.
    replaces: tuple[Record, ...] = ()
    message: RecordId | None = None  # An earlier one that states it, as after "remember it".
    draws_on: tuple[RecordId, ...] = ()  # Earlier messages that it has words from.


@dataclass(frozen=True)
class Change:
    action: Literal["added", "repeated", "replaced", "doubted"]
    fact: Record


def from_owner(text: str, when: datetime, conversation: str | None) -> Record:
    return Record(
        kind=Kind.MESSAGE,
        start=when,
        end=when,
        text=tidy_text(text),
        source=CHAT,
        written_by=OWNER,
        conversation=conversation,
    )


def store_told(
    vault: Vault,
    message: Record,
    told: Sequence[Told],
    photo: bytes | None,
    due: datetime | None = None,
    seen_in: Record | None = None,
) -> tuple[list[RecordId], str | None]:
    """Return the ids of the stored facts, and of the edit.

    A thing that is told of is shown in the `photo`, or else in the stored frame `seen_in`.
    """
    if not told:
        return [], None
    directory = vault.people.directory
    stated = []
    labels = [directory.label(person) for person in directory.people]
    # A name that two people have could be either's, and stays a word.
    anchors = {
        label: person
        for label, person in zip(labels, directory.people, strict=True)
        if labels.count(label) == 1 and len(label) > 1 and directory.standing(person) != "excluded"
    }
    with vault.edits.making(REMEMBER) as edit:
        shown = [seen_in] if seen_in else []
        if photo:  # The message's id as its clip makes the two one occasion.
            shown = [
                replace(message, id=new_record_id(), kind=Kind.FRAME, text="", clip=message.id)
            ]
            vault.media.add(shown[0].id, Format.JPEG, photo)
            vault.records.add(shown)
        for one in told:
            text, category, by = dated(one.text, message.start, one.type)
            # Both messages go together, or the fact would still stand on the other.
            earlier = [one.message] if one.message else []
            vault.records.add_erasure_links(message.id, earlier)
            fact = replace(
                message,
                id=new_record_id(),
                kind=Kind.FACT,
                text=with_references(text, anchors),
                people=(directory.owner,) if directory.owner and FIRST_PERSON.match(text) else (),
                category=FactType.PROMISE if due else category,
                due=due or by,
                evidence=(message.id, *earlier, *(frame.id for frame in shown)),
                conversation=None,
                ref=None,
                box=None,
            )
            relation = one.relation and lifecycle.Relation(
                with_references(one.relation.subject, anchors),
                one.relation.predicate,
                with_references(one.relation.object, anchors),
            )
            stated.append(stored := lifecycle.state(vault, edit, fact, relation))
            name = (one.thing or one.text)[:MAX_THING_CHARACTERS]
            if shown and (thing := vault.graph.thing(name)):
                vault.graph.relate(stored, thing, PICTURED, shown[0].id)
            vault.records.add_erasure_links(stored, one.draws_on if stored == fact.id else ())
            for old in vault.records.get([record.id for record in one.replaces]):
                if old.id != stored and old.status in LIVE_STATUSES:
                    lifecycle.supersede(edit, old, vault.records.one(stored))
    return stated, edit.id


def changes_of(vault: Vault, stated: Sequence[RecordId], message: Record) -> tuple[Change, ...]:
    """Return what has come of the facts, once they have been weighed against the others."""
    changes = []
    for fact in vault.records.get(stated):
        if fact.outcome:
            changes += [
                Change("repeated", r)
                for r in vault.records.get([fact.replaced_by] if fact.replaced_by else [])
            ]
            continue
        new = fact.evidence[0] == message.id
        changes.append(Change("added" if new else "repeated", fact))
        for other in lifecycle.overruled_by(vault, [fact.id]):
            if other.status is Status.UNCERTAIN:
                changes.append(Change("doubted", other))
            elif new and not other.outcome:
                changes.append(Change("replaced", other))
    return tuple(changes)
