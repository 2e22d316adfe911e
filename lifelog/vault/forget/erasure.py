"""Carries out forgetting: out of sight at once, and out of the file with the next rewrite."""

from collections.abc import Collection
from dataclasses import replace

from lifelog.domain.categories import Scope
from lifelog.domain.ids import EntityId, RecordId, new_record_id
from lifelog.domain.people import Bond, Standing, Tie
from lifelog.domain.record import Record
from lifelog.vault.forget.by_name import unlink
from lifelog.vault.forget.by_words import names_file
from lifelog.vault.forget.cascade import Reach, reach_of
from lifelog.vault.forget.plan import (
    Plan,
    Receipt,
    count,
    feedback_on,
    history_with,
    make_plan,
    receipt_of,
    text_test,
)
from lifelog.vault.forget.select import Selection, of_person
from lifelog.vault.forget.wordings import take_back
from lifelog.vault.storage.database import ANY_OF
from lifelog.vault.storage.essentials import note_changed, note_removed
from lifelog.vault.undo import FORGET
from lifelog.vault.vault import Vault

ENTITY_ROWS = {
    "aliases": ("entity_id",),
    "listings": ("entity_id",),
    "bonds": ("a", "b"),
    "suggestions": ("subject", "proposal"),
}


def forget(vault: Vault, selection: Selection) -> Receipt:
    with vault.transaction():
        plan = make_plan(vault, selection)
        receipt = receipt_of(vault, plan)
        _erase_copies(vault, plan)
        for stay in plan.stays:
            _cut(vault, stay, selection, keep_head=stay.id not in plan.reach.gone)
        unlink(vault, plan.doubtful, plan.entities)
        if selection.excluding:
            _mark_excluded(vault, plan.entities)
        # Others' words about the person stay, and describing those again would restore the facts.
        _remove(vault, plan.reach, plan.reworded, plan.chosen if plan.entities else ())
        if selection.excluding:
            vault.removal.drop_lists(plan.entities)  # No undo may take the mark off.
            _delete(vault, {"suggestions": ENTITY_ROWS["suggestions"]}, plan.entities)
        elif selection.everything:
            _clear(vault)
        else:
            drop_entities(vault, plan.entities)
        _mark_history(vault)
    return receipt


def erase_excluded(vault: Vault) -> None:
    """Erase what reached an excluded person past the screening, as when a model came late."""
    with vault.transaction():
        directory = vault.people.directory
        excluded = [e for e in directory.entities if directory.standing(e) is Standing.EXCLUDED]
        if excluded and not vault.people.with_records().isdisjoint(excluded):
            erase(vault, of_person(vault, excluded))


def erase(vault: Vault, ids: Collection[RecordId], spared: Collection[RecordId] = ()) -> Receipt:
    """Erase the records, and all that was derived from them but `spared`."""
    with vault.transaction():
        reach = reach_of(vault.db, ids, forgetting=True, spared=spared)
        receipt = count(vault, reach)
        _remove(vault, reach)
    return receipt


def _remove(
    vault: Vault,
    reach: Reach,
    reworded: Collection[RecordId] = (),
    unwanted: Collection[RecordId] = (),
) -> None:
    db, gone = vault.db, reach.gone
    involved = db.column(
        f"SELECT DISTINCT entity_id FROM mentions WHERE record_id IN {ANY_OF}", gone
    )
    files = db.column(
        f"""SELECT DISTINCT import_id FROM clips WHERE import_id NOT NULL
        AND id IN (SELECT clip_id FROM records WHERE id IN {ANY_OF})""",
        gone,
    )
    weakened = vault.prints.exemplified_by(gone)
    _keep_apart(vault, gone)
    db.run(f"DELETE FROM versions WHERE record_id IN {ANY_OF}", reach.trimmed)
    db.run(
        f"""DELETE FROM steps WHERE message_id IN (SELECT message_id
            FROM (SELECT message_id, unnest(found) AS one FROM steps) WHERE one IN {ANY_OF})""",
        gone,
    )
    _delete(vault, {"feedback": ("id",)}, feedback_on(vault, gone))
    sql = f"SELECT id FROM records WHERE kind = 'fact' AND id IN {ANY_OF}"
    vault.removal.describe_again(replace(reach, gone=gone - {*db.column(sql, list(unwanted))}))
    vault.removal.apply(reach, lost=reworded)
    vault.people.reload()
    vault.prints.choose_again(weakened)
    drop_entities(vault, _left_with_nothing(vault, involved))
    vault.imports.drop_emptied(files)
    vault.epoch += 1
    vault.erasures += bool(gone)
    vault.state.erasure_pending.set(True)
    db.on_commit(lambda: vault.media.delete_files(gone))


def _erase_copies(vault: Vault, plan: Plan) -> None:
    """Erase what is meant where it stands outside any record."""
    db = vault.db
    mentions = text_test(vault, plan.selection, plan.entities)
    _delete(vault, {"feedback": ("id",)}, plan.feedback)
    _delete(vault, {"edits": ("id",)}, history_with(vault, mentions))
    for answer, query in plan.queries:
        db.run("UPDATE steps SET query = '' WHERE message_id = ? AND query = ?", answer, query)
    if phrase := plan.selection.phrase:
        rows = db.run("SELECT id, proposal FROM suggestions WHERE kind = 'name'")
        _delete(vault, {"suggestions": ("id",)}, [row for row, name in rows if phrase.is_in(name)])
        rows = db.run("SELECT id, name FROM imports")
        vault.imports.drop_emptied([file for file, name in rows if names_file(phrase, name)])
    take_back(vault, plan.wordings, plan.texts)


def _mark_excluded(vault: Vault, members: list[EntityId]) -> None:
    """Keep the name and the few prints by which they are left out from now on."""
    person, *others = members
    sql = f"UPDATE prints SET record_id = NULL WHERE exemplar AND entity_id IN {ANY_OF}"
    vault.db.run(sql, members)
    vault.people.set_marks(person, vault.people.directory.name(person), Standing.EXCLUDED)
    for member in others:
        vault.people.set_bond(Bond(person, member, Tie.SAME), present=True)


def _clear(vault: Vault) -> None:
    """Delete all that is left of the memory. A promise to leave someone out is still kept."""
    directory = vault.people.directory
    vault.db.run("DELETE FROM edits; DELETE FROM clips")
    # Requests for waiting clips go with those clips. One for a running import is still needed.
    vault.db.run("DELETE FROM pending_forgets WHERE contains(subject, '-')")
    vault.imports.clear()
    vault.feedback.clear()
    kept = {e for e in directory.entities if directory.standing(e) is Standing.EXCLUDED}
    drop_entities(vault, directory.entities.keys() - kept)


def _cut(vault: Vault, stay: Record, selection: Selection, keep_head: bool) -> None:
    """Keep the parts of a long sighting that lie before and after the forgotten time."""
    if selection.until and stay.end > selection.until:
        vault.records.add([replace(stay, id=new_record_id(), start=selection.until, clip=None)])
    if keep_head:
        vault.db.run("UPDATE records SET end_at = ? - 1 WHERE id = ?", selection.since, stay.id)
        note_changed(vault.db, [stay.id])
        vault.changes.note([stay.id])
        vault.removal.withdraw(vault.queues.summaries_of([stay.id], Scope.DAY))


def _keep_apart(vault: Vault, gone: Collection[RecordId]) -> None:
    """Note that two faces of one frame are two people, before that frame is forgotten."""
    sql = f"SELECT a, b FROM beside WHERE a IN {ANY_OF} OR b IN {ANY_OF}"
    pairs = vault.db.run(sql, gone, gone)
    whose = vault.people.entities_of([sighting for pair in pairs for sighting in pair])
    for a, b in {(whose.get(a), whose.get(b)) for a, b in pairs}:
        if a and b and a != b:
            vault.people.set_bond(Bond(a, b, Tie.DIFFERENT), present=True)


def _left_with_nothing(vault: Vault, entities: Collection[EntityId]) -> list[EntityId]:
    """Return the entities of the people who were known from the forgotten records alone."""
    directory = vault.people.directory
    recorded = vault.people.with_records()
    return [
        member
        for person in set(map(directory.person, entities))
        if directory.standing(person) not in (Standing.OWNER, Standing.EXCLUDED)
        if recorded.isdisjoint(directory.members(person))
        for member in directory.members(person)
    ]


def drop_entities(vault: Vault, entities: Collection[EntityId]) -> None:
    _delete(vault, ENTITY_ROWS | {"entities": ("id",), "prints": ("entity_id",)}, entities)
    note_removed(vault.db, entities)
    vault.removal.drop_lists(entities)
    vault.people.reload()


def _delete(vault: Vault, rows: dict[str, tuple[str, ...]], ids: Collection[str]) -> None:
    for table, columns in rows.items() if ids else ():
        for column in columns:
            vault.db.run(f"DELETE FROM {table} WHERE {column} IN {ANY_OF}", list(ids))


def _mark_history(vault: Vault) -> None:
    vault.db.run("DELETE FROM edits WHERE action = ?", FORGET)
    with vault.edits.making(FORGET):
        pass
