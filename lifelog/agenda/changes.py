"""What the owner can do with a reminder. Each function is one edit, which can be undone."""

from datetime import datetime

from lifelog.dates.absolute import without_times
from lifelog.domain.categories import AHEAD
from lifelog.domain.ids import RecordId
from lifelog.domain.record import Kind, Record, Status, with_references
from lifelog.errors import LifelogError
from lifelog.vault.facts.owner_edits import tidy_text
from lifelog.vault.feedback import Signal
from lifelog.vault.undo import HOLDS
from lifelog.vault.vault import Vault


def accept(vault: Vault, wanted: str) -> RecordId:
    with vault.edits.making("accept") as edit:
        edit.remind(fact := _open(vault, wanted).id, accepted=True, snoozed_until=None)
        edit.signal(Signal.CONFIRMED, fact, 1)
    return fact


def snooze(vault: Vault, wanted: str, until: datetime) -> RecordId:
    with vault.edits.making("snooze") as edit:
        edit.remind(fact := _open(vault, wanted).id, accepted=True, snoozed_until=until)
    return fact


def change(vault: Vault, wanted: str, text: str | None, due: datetime | None) -> RecordId:
    """Give it this due time or none, and other words if there are any."""
    with vault.edits.making("reschedule") as edit:
        fact = _open(vault, wanted)
        words = fact.text if text is None else tidy_text(text)
        if words == fact.text and due != fact.due:  # Or it would still name the former time.
            words = without_times(words, fact.start)
        if words != fact.text:
            edit.amend(fact.id, {"text": with_references(words, vault.records.anchors([fact.id]))})
        if due != fact.due:
            edit.amend(fact.id, {"due_at": due})
            if fact.status is Status.HISTORICAL:
                edit.amend(fact.id, HOLDS)
        snoozed = vault.reminders.choices()[fact.id].snoozed_until
        edit.remind(fact.id, accepted=True, snoozed_until=snoozed if due == fact.due else None)
    return fact.id


def _open(vault: Vault, wanted: str) -> Record:
    fact = vault.records.one(wanted)
    closed = fact.outcome or fact.status is Status.SUPERSEDED
    if fact.kind is not Kind.FACT or fact.category not in AHEAD or closed:
        raise LifelogError("That is not an open promise or plan.")
    return fact
