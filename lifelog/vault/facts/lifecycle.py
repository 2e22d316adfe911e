"""What can happen to a fact. The owner, the chat and upkeep all go through these."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.record import (
    LIVE_STATUSES,
    OWNER,
    REFERENCE,
    Filter,
    Kind,
    Outcome,
    Record,
    Status,
)
from lifelog.text.terms import plain
from lifelog.vault.undo import HOLDS, Edit
from lifelog.vault.vault import Vault

LIVE_FACTS = Filter((Kind.FACT,), statuses=LIVE_STATUSES)


@dataclass(frozen=True)
class Relation:
    """Each end is a thing's name, or a reference to a person."""

    subject: str
    predicate: str
    object: str


def state(vault: Vault, edit: Edit, fact: Record, relation: Relation | None = None) -> RecordId:
    """Store a fact, or add its evidence to one with the same words. Return the id in use."""
    vault.records.add([fact])
    (new,) = vault.records.get([fact.id])
    for known in vault.records.get(vault.records.worded_like(fact.id)):
        # A clip that is described again must not bring back what was dismissed or overruled.
        again = not set(known.evidence).isdisjoint(new.evidence)
        if plain(known.text) == plain(new.text) and (again or _can_repeat(vault, known, new)):
            vault.removal.withdraw([fact.id])
            for evidence in fact.evidence:
                edit.cite(known.id, evidence, present=True)
            rivals = overruled_by(vault, [known.id])
            contested = known.replaced_by or any(r.status is Status.UNCERTAIN for r in rivals)
            if contested and not again:  # The vote may now go another way.
                edit.amend(known.id, HOLDS | {"judged": False})
            return known.id
    edit.added(fact.id)
    if relation:
        subject, other = (_end(vault, name) for name in (relation.subject, relation.object))
        if subject and other:
            vault.graph.relate(fact.id, subject, relation.predicate, other)
    return fact.id


def subjects(fact: Record) -> set[EntityId]:
    """Return the people whom a fact names, without those who merely said it."""
    return {p for p, name in zip(fact.people, fact.names, strict=True) if name in fact.text}


def heaviest_about(
    known: Sequence[Record], person: EntityId, label: str, count: int
) -> list[Record]:
    """Return the heaviest facts about a person, without those that they only told."""
    about = (
        f for f in known if label in f.text or (f.written_by == OWNER and f.people[0] == person)
    )
    return sorted(about, key=lambda fact: -fact.weight)[:count]


def _can_repeat(vault: Vault, known: Record, new: Record) -> bool:
    """True if `new` adds evidence to `known`. A fact that held once and returns is stored anew."""
    winners = vault.records.get(
        [known.replaced_by] if known.replaced_by and not known.outcome else []
    )
    alive = known.status in LIVE_STATUSES or any(w.start < known.start for w in winners)
    return alive and subjects(known) == subjects(new) and known.due == new.due


def _end(vault: Vault, name: str) -> str | None:
    """Return an edge's end. A thing is not named after a person, as in "Ana's concert"."""
    if person := REFERENCE.fullmatch(name):
        return person[1]
    return vault.graph.thing(re.sub(rf"{REFERENCE.pattern}(['’]s)?", "", name))


def join(vault: Vault, edit: Edit, copy: Record, kept: Record) -> None:
    """Merge a paraphrase into `kept`. The copy stays stored, as superseded."""
    for evidence in copy.evidence:
        edit.cite(kept.id, evidence, present=True)
    for earlier in overruled_by(vault, [copy.id]):
        edit.amend(earlier.id, {"replaced_by": kept.id} if earlier.id != kept.id else HOLDS)
    edit.amend(
        copy.id, {"status": Status.SUPERSEDED, "replaced_by": kept.id, "outcome": Outcome.JOINED}
    )
    if copy.pinned:
        edit.amend(kept.id, {"pinned": True})
    vault.graph.learn_aliases(copy.id, kept.id)


def supersede(edit: Edit, loser: Record, winner: Record) -> None:
    until = max(loser.end, winner.start)
    edit.amend(
        loser.id, {"status": Status.SUPERSEDED, "replaced_by": winner.id, "held_until": until}
    )
    if winner.replaced_by == loser.id:
        edit.amend(winner.id, HOLDS)


def doubt(edit: Edit, fact: Record, rival: Record) -> None:
    """Put a fact on the owner's review list."""
    edit.amend(fact.id, {"status": Status.UNCERTAIN, "replaced_by": rival.id})


def close(vault: Vault, edit: Edit, fact: Record, outcome: Outcome | None, at: datetime) -> None:
    """Close a fact as done or dismissed or, with no outcome, as past its date."""
    status = Status.SUPERSEDED if outcome is Outcome.DISMISSED else Status.HISTORICAL
    edit.amend(fact.id, HOLDS | {"status": status, "outcome": outcome, "held_until": at})
    for other in overruled_by(vault, [fact.id]):
        if other.status is Status.UNCERTAIN:
            edit.amend(other.id, HOLDS)
        elif outcome is Outcome.DISMISSED and not other.outcome:
            passed = fact.status is Status.SUPERSEDED and fact.replaced_by
            edit.amend(other.id, {"replaced_by": passed} if passed else HOLDS | {"judged": False})


def overruled_by(vault: Vault, ids: Sequence[RecordId]) -> list[Record]:
    """Return the facts that these replaced or put in doubt. The latest is first."""
    return vault.records.find(Filter((Kind.FACT,), replaced_by=tuple(ids)))[::-1]
