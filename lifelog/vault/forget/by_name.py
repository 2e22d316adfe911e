"""Finds the facts and messages whose text names a person, whatever they were linked to."""

from collections.abc import Collection
from dataclasses import dataclass, field

from lifelog.domain.folding import fold
from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.names import Mention, name_key
from lifelog.domain.people import Directory
from lifelog.domain.record import CHAT, Kind, reference
from lifelog.vault.storage.database import ANY_OF
from lifelog.vault.vault import Vault


@dataclass(frozen=True)
class Named:
    sure: set[RecordId] = field(default_factory=set)
    doubtful: set[RecordId] = field(default_factory=set)
    # Stated facts that are linked to Sam, where the owner wrote "Sam Jones".
    mislinked: set[RecordId] = field(default_factory=set)


def _mentions(directory: Directory, people: set[EntityId], text: str) -> list[Mention[EntityId]]:
    return [one for one in directory.matcher.mentions(text) if people.intersection(one.people)]


def _is_sure(directory: Directory, people: set[EntityId], mention: Mention[EntityId]) -> bool:
    """True unless the name fits someone else too. An unmerged face of the same name is no other."""
    labels = {directory.label(person) for person in people if directory.name(person)}
    return mention.likely and all(
        p in people or directory.name(p) in labels for p in mention.people
    )


def names_them(directory: Directory, entities: Collection[EntityId], text: str) -> bool:
    people = set(map(directory.person, entities))
    return any(_is_sure(directory, people, one) for one in _mentions(directory, people, text))


def named_in_text(vault: Vault, entities: Collection[EntityId]) -> Named:
    directory = vault.people.directory
    named = Named()
    people = set(map(directory.person, entities))
    clues = {word for p in people for name in directory.names(p) for word in name_key(name).split()}
    clues.update(entities)

    def may_name(text: str) -> bool:
        folded = fold(text).replace("'", "")
        return any(clue in folded for clue in clues)

    rows = vault.db.run("SELECT id, text FROM records WHERE kind IN ('fact', 'message')")
    stored = {record: text for record, text in rows if may_name(text)}
    for record in vault.records.get(list(stored)):
        if not (mentions := _mentions(directory, people, record.text)):
            continue
        stated = record.kind is Kind.FACT and record.source == CHAT
        linked = any(reference(entity) in stored[record.id] for entity in entities)
        if any(_is_sure(directory, people, one) for one in mentions):
            named.sure.add(record.id)
        elif stated and linked and not any(one.likely for one in mentions):
            named.mislinked.add(record.id)
        else:
            named.doubtful.add(record.id)
    sql = """SELECT id, versions.text FROM versions JOIN records ON id = record_id
        WHERE kind = 'fact'"""
    named.sure.update(f for f, text in vault.db.run(sql) if names_them(directory, entities, text))
    return named


def unlink(vault: Vault, facts: Collection[RecordId], entities: Collection[EntityId]) -> None:
    """Turn the references to a person who is about to go into plain words, in facts that stay."""
    db = vault.db
    directory = vault.people.directory
    sql = f"SELECT record_id FROM mentions WHERE record_id IN {ANY_OF} AND entity_id IN {ANY_OF}"
    linked = db.column(sql, list(facts), list(entities))
    for entity in entities if linked else ():
        for table, key in (("records", "id"), ("versions", "record_id")):
            db.run(
                f"UPDATE {table} SET text = replace(text, ?, ?) WHERE {key} IN {ANY_OF}",
                *(reference(entity), directory.label(entity), linked),
            )
        db.run(
            f"DELETE FROM mentions WHERE record_id IN {ANY_OF} AND entity_id = ?", linked, entity
        )
        db.run("DELETE FROM relations WHERE ? IN (subject_id, object_id)", entity)
    vault.changes.note(linked)
