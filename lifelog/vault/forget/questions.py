"""Finds where a forgotten question lives on in its conversation."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

from lifelog.domain.ids import RecordId
from lifelog.domain.record import OWNER, RULE, Filter, Kind, Record
from lifelog.text.topics import topic_terms
from lifelog.vault.storage.database import ANY_OF
from lifelog.vault.vault import Vault


@dataclass(frozen=True)
class Copies:
    answers: set[RecordId] = field(default_factory=set)
    queries: set[tuple[str, str]] = field(default_factory=set)  # An answer, and a step's query.


def copies_of_questions(vault: Vault, gone: Collection[RecordId]) -> Copies:
    """Return the search steps and the answers that took words from the forgotten questions."""
    sql = f"""SELECT DISTINCT conversation_id FROM records
        WHERE kind = 'message' AND written_by = ? AND conversation_id NOT NULL AND id IN {ANY_OF}"""
    copies = Copies()
    for conversation in vault.db.column(sql, OWNER, gone):
        forgotten = set[str]()
        messages = vault.records.find(Filter((Kind.MESSAGE,), conversation=conversation))
        for before, message in pairwise(messages):
            asked = before.written_by == OWNER
            if asked and before.id in gone:
                forgotten.update(topic_terms(before.text))
            if (
                message.written_by == OWNER
                or message.id in gone
                or not (forgotten or before.id in gone)
            ):
                continue
            own = asked and before.id not in gone  # Its question stays, and so may those words.
            borrowed = forgotten.difference(topic_terms(before.text) if own else ())
            if _repeats(vault, message, borrowed):
                copies.answers.add(message.id)
            for step in vault.answers.steps(message.id):
                if not own or borrowed.intersection(topic_terms(step.query)):
                    copies.queries.add((message.id, step.query))
    return copies


def _repeats(vault: Vault, answer: Record, words: set[str]) -> bool:
    """True if a model put any of the words into the answer, and not from the records it cites."""
    if answer.written_by == RULE:
        return False
    cited = " ".join(f"{record.who} {record.text}" for record in vault.records.get(answer.evidence))
    return bool(words.intersection(topic_terms(answer.text)).difference(topic_terms(cited)))
