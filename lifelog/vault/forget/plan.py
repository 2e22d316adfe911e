"""Works out all that a request to forget would change. The preview and the run share it."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.people import Standing
from lifelog.domain.problems import Remedy
from lifelog.domain.record import Record
from lifelog.errors import LifelogError
from lifelog.vault.copies.replacing import replaced_vaults
from lifelog.vault.forget.by_name import names_them
from lifelog.vault.forget.cascade import Reach, reach_of
from lifelog.vault.forget.questions import copies_of_questions
from lifelog.vault.forget.select import Selection, overlapping_stays, select
from lifelog.vault.forget.wordings import Wording, texts_written_during, wordings_during
from lifelog.vault.storage.database import ANY_OF
from lifelog.vault.vault import Vault

SHOWN = 200  # Records in a preview. Its counts are of them all.


@dataclass(frozen=True)
class Receipt:
    """Counts, and nothing of what was forgotten."""

    records: int
    media: int
    kinds: dict[str, int]
    rebuilt: int = 0  # Facts that stay, on their other evidence.
    shortened: int = 0  # Sightings that lose only the part within the time.
    clips: int = 0  # That were still in the spool.
    since: datetime | None = None  # The period that was asked for, as it was understood.
    until: datetime | None = None
    feedback: int = 0
    edits: int = 0  # Wordings, names and aliases that are taken back.
    doubtful: int = 0  # Records that may be meant, and stay.
    unchecked: int = 0  # Clips and imports that cannot be looked into yet, and will be.
    ends_exclusion: bool = False
    replaced: int = 0  # Vaults that a restore or a repair replaced. They go whole.

    @property
    def changes_anything(self) -> bool:
        counts = (self.records, self.rebuilt, self.shortened, self.clips, self.feedback, self.edits)
        return any(counts) or bool(self.unchecked or self.replaced) or self.ends_exclusion


@dataclass(frozen=True)
class Preview:
    receipt: Receipt
    shown: tuple[Record, ...]
    shown_doubtful: tuple[Record, ...] = ()


@dataclass(frozen=True)
class Plan:
    selection: Selection
    chosen: set[RecordId]  # The records that were meant. The rest of `reach` follows from them.
    reach: Reach
    doubtful: set[RecordId]
    entities: list[EntityId]  # Of the person, if it is one.
    stays: list[Record]
    feedback: set[str]
    queries: set[tuple[str, str]]  # An answer that stays, and a step's query that it loses.
    wordings: list[Wording]
    texts: set[tuple[RecordId, str]]  # A record that stays, and a wording that it loses.
    reworded: set[RecordId]  # Records that go back to an earlier wording.


def make_plan(vault: Vault, selection: Selection) -> Plan:
    choice = select(vault, selection)
    span = selection.span
    entities = _entities(vault, selection)
    wordings = wordings_during(vault, *span) if span else []
    texts = texts_written_during(vault, *span) if span else set()
    reworded = {one.record for one in wordings if one.record and not one.successors}
    copies = copies_of_questions(vault, choice.sure)
    chosen = choice.sure | copies.answers
    reach = reach_of(vault.db, chosen, forgetting=True, changed={record for record, _ in texts})
    mentions = text_test(vault, selection, entities)
    steps = vault.db.run("SELECT message_id, query FROM steps") if entities else []
    queries = copies.queries | {(answer, query) for answer, query in steps if mentions(query)}
    return Plan(
        selection=selection,
        chosen=chosen,
        reach=reach,
        doubtful=choice.doubtful - reach.gone,
        entities=entities,
        stays=overlapping_stays(vault, selection),
        feedback=_feedback(vault, selection, reach, texts, mentions),
        queries=queries,
        wordings=[one for one in wordings if one.record not in reach.gone],
        texts=texts,
        reworded=reworded - reach.gone,
    )


def _entities(vault: Vault, selection: Selection) -> list[EntityId]:
    if selection.person is None:
        return []
    person = vault.people.find(selection.person)
    directory = vault.people.directory
    if selection.excluding and directory.standing(person) is Standing.OWNER:
        raise LifelogError("That is you, the owner.", Remedy.FORGET_PERSON)
    return directory.members(person)


def text_test(
    vault: Vault, selection: Selection, entities: list[EntityId]
) -> Callable[[str], bool]:
    """Return a test of whether a text has the words, or names the person, that are to go."""
    if phrase := selection.phrase:
        return phrase.is_in
    directory = vault.people.directory
    return lambda text: bool(entities) and names_them(directory, entities, text)


def feedback_on(vault: Vault, gone: Collection[RecordId]) -> set[str]:
    """Return the feedback on these records, and that which holds one of them as its question."""
    sql = f"""SELECT id FROM feedback WHERE record_id IN {ANY_OF}
        OR query IN (SELECT text FROM records WHERE id IN {ANY_OF})"""
    return set(vault.db.column(sql, gone, gone))


def _feedback(
    vault: Vault,
    selection: Selection,
    reach: Reach,
    texts: set[tuple[RecordId, str]],
    mentions: Callable[[str], bool],
) -> set[str]:
    since, until = selection.span or (0, 0)
    rows = vault.db.run("SELECT id, record_id, query, added_at FROM feedback")
    return feedback_on(vault, reach.gone) | {
        mark
        for mark, record, query, at in rows
        if since <= at < until or (record, query) in texts or (query and mentions(query))
    }


def history_with(vault: Vault, mentions: Callable[[str], bool]) -> list[str]:
    """Return the edits whose undo would bring back a text or a name that is to go."""

    def owners_words(undo: str) -> Iterator[str]:
        for step, *arguments in json.loads(undo):
            if step in ("mark", "alias"):
                yield arguments[1] or ""
            elif step == "amend":
                yield arguments[1].get("text", "")

    rows = vault.db.run("SELECT id, undo FROM edits")
    return [edit for edit, undo in rows if any(map(mentions, owners_words(undo)))]


def count(vault: Vault, reach: Reach) -> Receipt:
    kinds = vault.db.column(f"SELECT kind FROM records WHERE id IN {ANY_OF}", reach.gone)
    sql = f"SELECT count(key) FROM media WHERE record_id IN {ANY_OF}"
    media = vault.db.value(sql, reach.gone)
    return Receipt(len(kinds), media, dict(Counter(kinds)), len(reach.trimmed))


def receipt_of(vault: Vault, plan: Plan) -> Receipt:
    selection = plan.selection
    directory = vault.people.directory
    excluded = any(directory.standing(entity) is Standing.EXCLUDED for entity in plan.entities)
    undone = {record for record, _ in plan.texts} - {one.record for one in plan.wordings}
    return replace(
        count(vault, plan.reach),
        shortened=len(plan.stays),
        since=selection.since,
        until=selection.until,
        feedback=len(plan.feedback),
        edits=len(plan.wordings) + len(undone - plan.reach.gone),
        doubtful=len(plan.doubtful),
        ends_exclusion=excluded and not selection.excluding,
        replaced=len(replaced_vaults(vault.home)),
    )


def preview(vault: Vault, selection: Selection) -> Preview:
    def earliest(ids: Collection[RecordId]) -> tuple[Record, ...]:
        sql = f"SELECT id FROM records WHERE id IN {ANY_OF} ORDER BY start_at, added_at LIMIT ?"
        return tuple(vault.records.get(vault.db.column(sql, ids, SHOWN)))

    with vault.transaction():
        plan = make_plan(vault, selection)
        return Preview(receipt_of(vault, plan), earliest(plan.reach.gone), earliest(plan.doubtful))
