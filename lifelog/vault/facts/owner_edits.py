"""What the owner can put right about a record. Each function is one edit, which can be undone."""

from dataclasses import dataclass
from datetime import datetime

from lifelog.dates.absolute import dated
from lifelog.domain.ids import RecordId
from lifelog.domain.problems import Remedy
from lifelog.domain.record import (
    LIVE_STATUSES,
    OWNER,
    Filter,
    Kind,
    Outcome,
    Record,
    Status,
    Verdict,
    with_references,
)
from lifelog.errors import LifelogError
from lifelog.text.topics import topic_terms
from lifelog.vault.facts import lifecycle
from lifelog.vault.feedback import Signal
from lifelog.vault.records.versions import Amendment, Version
from lifelog.vault.undo import HOLDS, Edit
from lifelog.vault.vault import Vault

MAX_CHARACTERS = 10_000


@dataclass(frozen=True)
class Conflict:
    fact: Record
    rival: Record


@dataclass(frozen=True)
class History:
    record: Record
    versions: tuple[Version, ...]
    earlier: tuple[Record, ...]  # The facts that it replaced, the latest first.


def tidy_text(text: str) -> str:
    if not 0 < len(text := text.strip()) <= MAX_CHARACTERS:
        raise LifelogError(f"A message has 1 to {MAX_CHARACTERS:,} characters.")
    return text


def reword(vault: Vault, wanted: str, text: str, now: datetime) -> RecordId:
    with vault.edits.making("edit") as edit:
        record = vault.records.one(wanted)
        text = tidy_text(text)
        if record.kind is Kind.SPEECH:
            edit.amend(record.id, {"text": text, "written_by": OWNER})
            edit.signal(Signal.RESPELLED, record.id, 1, record.text)
        elif record.kind is Kind.WRITING:
            edit.amend(record.id, {"text": text, "written_by": OWNER})
        elif record.kind is Kind.FACT:
            _reword_fact(vault, edit, record, text, now)
        else:
            raise LifelogError(
                f"Only facts, speech and writing can be edited. This is of the kind {record.kind}. "
                "Episodes and summaries follow their evidence."
            )
    return record.id


def _reword_fact(vault: Vault, edit: Edit, fact: Record, text: str, now: datetime) -> None:
    text, _, due = dated(text, now, fact.category)
    if set(topic_terms(text)).isdisjoint(topic_terms(fact.text)):  # It is another fact now.
        edit.release(fact.id, ())
    fields: Amendment = {
        "text": with_references(text, vault.records.anchors([fact.id])),
        "written_by": OWNER,
        "judged": False,
        "due_at": due or fact.due,
    }
    edit.amend(fact.id, fields if fact.outcome is Outcome.DONE else HOLDS | fields)
    edit.reworded(fact.id)
    edit.signal(Signal.EDITED, fact.id, 1)


def pin(vault: Vault, wanted: str, pinned: bool) -> RecordId:
    with vault.edits.making("pin" if pinned else "unpin") as edit:
        edit.amend(record := vault.records.one(wanted).id, {"pinned": pinned})
        if pinned:
            edit.signal(Signal.PINNED, record, 1)
    return record


def close(vault: Vault, wanted: str, outcome: Outcome, now: datetime) -> RecordId:
    with vault.edits.making(outcome) as edit:
        fact = vault.records.one(wanted)
        if fact.kind is not Kind.FACT or fact.outcome:
            state = f"is {fact.outcome} already" if fact.outcome else f"is of the kind {fact.kind}"
            raise LifelogError(f"Only an open fact or promise can be {outcome}. This one {state}.")
        lifecycle.close(vault, edit, fact, outcome, now)
        dismissed = outcome is Outcome.DISMISSED
        edit.signal(
            *((Signal.DISMISSED, fact.id, -1) if dismissed else (Signal.CONFIRMED, fact.id, 1))
        )
    return fact.id


def conflicts(vault: Vault) -> list[Conflict]:
    """Return the review list. Two facts that doubt each other stand on it once."""
    doubted = vault.records.find(Filter((Kind.FACT,), statuses=(Status.UNCERTAIN,)))
    rivals = {
        r.id: r
        for r in vault.records.get([fact.replaced_by for fact in doubted if fact.replaced_by])
    }
    pairs: dict[frozenset[RecordId], Conflict] = {}
    for fact in doubted:
        if fact.replaced_by and (rival := rivals.get(fact.replaced_by)):
            pairs.setdefault(frozenset((fact.id, rival.id)), Conflict(fact, rival))
    return list(pairs.values())


def settle(vault: Vault, wanted: str, verdict: Verdict) -> RecordId:
    with vault.edits.making("settle") as edit:
        fact = vault.records.one(wanted)
        if fact.status is not Status.UNCERTAIN or not fact.replaced_by:
            raise LifelogError("That fact is not in doubt.", Remedy.LIST_CONFLICTS)
        rival = vault.records.one(fact.replaced_by)
        if verdict is Verdict.SAME:
            lifecycle.join(vault, edit, fact, rival)
        elif verdict is Verdict.REPLACE:
            lifecycle.supersede(edit, fact, rival)
        else:
            edit.amend(fact.id, HOLDS)
            if verdict is Verdict.KEEP and rival.status in LIVE_STATUSES:
                lifecycle.supersede(edit, rival, fact)
            elif rival.replaced_by == fact.id:
                edit.amend(rival.id, HOLDS)
        right = fact if verdict in (Verdict.KEEP, Verdict.BOTH) else rival
        # It now counts as the owner's, and neither is judged again.
        edit.amend(right.id, {"written_by": OWNER})
        for one in (fact, rival):
            edit.amend(one.id, {"judged": True})
        edit.signal(Signal.CONFIRMED, right.id, 1)
    return fact.id


def history(vault: Vault, wanted: str) -> History:
    record = vault.records.one(wanted)
    earlier = dict[str, Record]()
    new = [record]
    while new:
        before = lifecycle.overruled_by(vault, [fact.id for fact in new])
        new = [fact for fact in before if fact.id not in earlier and fact.id != record.id]
        earlier |= {fact.id: fact for fact in new}
    return History(record, tuple(vault.versions.of(record)), tuple(earlier.values()))
