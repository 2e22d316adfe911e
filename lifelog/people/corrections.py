"""What the owner can put right about people. Each function is one edit, which can be undone."""

from collections.abc import Sequence
from itertools import product

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.kinds import HAS_PERSON
from lifelog.domain.names import name_key
from lifelog.domain.people import Standing, Tie
from lifelog.domain.problems import Remedy
from lifelog.domain.record import Kind
from lifelog.errors import LifelogError
from lifelog.vault.people.suggestions import Question
from lifelog.vault.undo import Edit
from lifelog.vault.vault import Vault

MAX_NAME = 200


def tidy_name(name: str) -> str:
    if not 0 < len(name := " ".join(name.split())) <= MAX_NAME:
        raise LifelogError(f"A name has 1 to {MAX_NAME} characters.")
    return name


def rename(vault: Vault, who: str, name: str) -> EntityId:
    with vault.edits.making("name") as edit:
        person = vault.people.find(who)
        _mark(vault, edit, person, tidy_name(name), vault.people.directory.standing(person))
    return person


def add_alias(vault: Vault, who: str, alias: str) -> EntityId:
    with vault.edits.making("alias") as edit:
        edit.alias(person := vault.people.find(who), tidy_name(alias), present=True)
    return person


def mark_television(vault: Vault, who: str) -> EntityId:
    with vault.edits.making("television") as edit:
        person = vault.people.find(who)
        directory = vault.people.directory
        if standing := directory.standing(person):
            raise LifelogError(f"{directory.label(person)} is already marked as {standing}.")
        _bind(edit, directory.members(person))
        _mark(vault, edit, person, directory.name(person), Standing.TELEVISION)
    return person


def merge(vault: Vault, first: str, second: str) -> EntityId:
    """Make two people one. If both have a name, the second's becomes an alias."""
    with vault.edits.making("merge") as edit:
        a = vault.people.find(first)
        b = vault.people.find(second)
        directory = vault.people.directory
        if a == b:
            raise LifelogError(f"{directory.label(a)} is one person already.")
        standings = set(filter(None, (directory.standing(a), directory.standing(b))))
        if Standing.EXCLUDED in standings:
            raise LifelogError("One of them is excluded. Exclude the other too.")
        if len(standings) > 1:
            raise LifelogError(
                f"They are marked as {' and as '.join(sorted(standings))}, so they stay two."
            )
        members = [*directory.members(a), *directory.members(b)]
        for bond in directory.bonds:
            if bond.kind is Tie.DIFFERENT and bond.a in members and bond.b in members:
                edit.bond(*bond, False)
        _bind(edit, members)
        name = directory.name(a) or directory.name(b)
        other = directory.name(b)
        if name and other and name_key(name) != name_key(other):
            edit.alias(a, other, present=True)
        _mark(vault, edit, a, name, next(iter(standings), None))
    return a


def mark_owner(vault: Vault, who: str) -> EntityId:
    """Mark a person as the owner, or merge them into the owner if there is one."""
    person = vault.people.find(who)
    directory = vault.people.directory
    if directory.owner:
        return merge(vault, directory.owner, person)
    with vault.edits.making("me") as edit:
        if standing := directory.standing(person):
            raise LifelogError(f"{directory.label(person)} is already marked as {standing}.")
        _bind(edit, directory.members(person))
        _mark(vault, edit, person, directory.name(person), Standing.OWNER)
    return person


def give(vault: Vault, who: str, records: Sequence[RecordId]) -> EntityId:
    """Make these turns or sightings this person's, whoever's they were."""
    with vault.edits.making("give") as edit:
        person = vault.people.find(who)
        directory = vault.people.directory
        found = [vault.records.one(record) for record in records]
        if directory.standing(person) is Standing.EXCLUDED:
            raise LifelogError("That person is excluded. Forget these records instead.")
        if not found or any(record.kind not in HAS_PERSON for record in found):
            raise LifelogError("Give at least one record, and only speech or sightings.")
        others = {other for record in found for other in record.people[:1]} - {person}
        _bind(edit, [person, *(moved := _move(vault, edit, [record.id for record in found]))])
        for a, b in product(others, moved):
            edit.bond(a, b, Tie.DIFFERENT, present=True)
    return person


def hide(vault: Vault, who: str, hidden: bool) -> EntityId:
    """Take someone off the list of people, or put them back. They are recorded as before."""
    with vault.edits.making("hide" if hidden else "unhide") as edit:
        for member in vault.people.directory.members(person := vault.people.find(who)):
            edit.list_as(member, hidden, vault.listings.of(member)[1])
    return person


def choose_portrait(vault: Vault, who: str, sighting: str) -> EntityId:
    with vault.edits.making("portrait") as edit:
        person, record = vault.people.find(who), vault.records.one(sighting)
        if record.kind is not Kind.SIGHTING or record.people != (person,) or not record.media:
            label = vault.people.directory.label(person)
            raise LifelogError(f"That is no picture of {label}.", Remedy.LIST_THEIR_RECORDS)
        for member in vault.people.directory.members(person):
            edit.list_as(member, vault.listings.of(member)[0], record.id)
    return person


def split(vault: Vault, who: str, records: Sequence[RecordId]) -> EntityId:
    """Give the records to one new person."""
    with vault.edits.making("split") as edit:
        return _set_apart(vault, edit, vault.people.find(who), records)


def deny(vault: Vault, who: str, records: Sequence[RecordId]) -> list[EntityId]:
    """Take the records away from this person. Each then goes to whoever its print matches."""
    with vault.edits.making("not-them") as edit:
        person = vault.people.find(who)
        _entities(vault, person, records)
        return [_set_apart(vault, edit, person, [record]) for record in dict.fromkeys(records)]


def enrol(vault: Vault, name: str, records: Sequence[RecordId], guest: bool = False) -> EntityId:
    """Give the records to the owner or a guest. Earlier faces and voices join by their prints."""
    with vault.edits.making("enrol") as edit:
        directory = vault.people.directory
        standing = None if guest else Standing.OWNER
        known = directory.called(name) if guest else directory.people
        same = [person for person in known if directory.standing(person) is standing]
        person = same[0] if same else vault.people.add()
        _bind(edit, [person, *_move(vault, edit, records)])
        _mark(vault, edit, person, tidy_name(name), standing)
    return person


def accept(vault: Vault, wanted: str) -> EntityId:
    suggestion = vault.suggestions.find(wanted)
    person = suggestion.people[0]
    if suggestion.name:
        return rename(vault, person, suggestion.name)
    if suggestion.kind is Question.MERGE:
        return merge(vault, *suggestion.people)
    return split(vault, person, suggestion.evidence)


def dismiss(vault: Vault, wanted: str) -> None:
    with vault.edits.making("dismiss") as edit:
        suggestion = vault.suggestions.find(wanted)
        if suggestion.kind is Question.MERGE:
            # Also the very prints that were asked about, which a later link may carry elsewhere.
            asked = [*suggestion.people, *vault.people.entities_of(suggestion.evidence).values()]
            sides = ({*vault.people.directory.members(p)} & {*asked} for p in suggestion.people)
            for a, b in product(*sides):
                edit.bond(a, b, Tie.DIFFERENT, present=True)
        else:
            edit.dismiss(suggestion.id, dismissed=True)


def _mark(
    vault: Vault, edit: Edit, person: EntityId, name: str | None, standing: Standing | None
) -> None:
    """Put the name and standing on the leading entity alone, so an undone link keeps them."""
    directory = vault.people.directory
    leader, *others = directory.members(person)
    edit.mark(leader, name, standing)
    for other in others:
        if directory.entities[other].name or directory.entities[other].standing:
            edit.mark(other, None, None)
            edit.bond(leader, other, Tie.SAME, present=True)


def _entities(
    vault: Vault, person: EntityId, records: Sequence[RecordId]
) -> dict[RecordId, EntityId]:
    directory = vault.people.directory
    entities = vault.people.entities_of(records)
    if not records:
        raise LifelogError("Give at least one record.")
    for record in records:
        if entities.get(record) not in directory.members(person):
            raise LifelogError(
                f"“{record}” is no speech or sighting of {directory.label(person)}.",
                Remedy.LIST_THEIR_RECORDS,
            )
    return entities


def _bind(edit: Edit, entities: Sequence[EntityId]) -> None:
    """Bond all the entities, so that no later guess separates what the owner has joined."""
    for entity in entities[1:]:
        edit.bond(entities[0], entity, Tie.SAME, present=True)


def _move(vault: Vault, edit: Edit, records: Sequence[RecordId]) -> list[EntityId]:
    """Move the records to a new face and a new voice, which an undo can then separate."""
    found = vault.records.get(list(dict.fromkeys(records)))
    entities = {kind: vault.people.add() for kind in dict.fromkeys(record.kind for record in found)}
    for record in found:
        edit.move(record.id, entities[record.kind])
    return list(entities.values())


def _set_apart(vault: Vault, edit: Edit, person: EntityId, records: Sequence[RecordId]) -> EntityId:
    before = {person, *_entities(vault, person, records).values()}
    _bind(edit, after := _move(vault, edit, records))
    for a, b in product(before, after):
        edit.bond(a, b, Tie.DIFFERENT, present=True)
    return after[0]
