"""Keeps people up to date: re-clustering, and the expiry of strangers' prints."""

from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import combinations

from lifelog.domain.ids import EntityId
from lifelog.domain.names import name_key
from lifelog.domain.people import GUESSES, Directory, Standing, Tie
from lifelog.people.cluster import join_by_prints
from lifelog.people.link import link_by_votes
from lifelog.people.split import split_or_ask
from lifelog.vault.people.suggestions import OF_TWO, Doubt, Question
from lifelog.vault.vault import Vault
from lifelog_models.errors import Unavailable
from lifelog_models.models import Models
from lifelog_models.types import Role, Thresholds

ROLES = (Role.FACES, Role.VOICES)


def expire_strangers(vault: Vault, before: datetime) -> None:
    """Delete the prints of strangers not met since `before`. Their records stay."""
    with vault.transaction():
        directory = vault.people.directory
        recent = set(map(directory.person, vault.prints.grown_since(before)))
        strangers = {p.id for p in vault.people.all() if p.standing is Standing.PROVISIONAL}
        # "This is not them" can only be remembered by the print that it was said of.
        recent |= {directory.person(b.b) for b in directory.bonds if b.kind is Tie.DIFFERENT}
        vault.prints.delete([entity for p in strangers - recent for entity in directory.members(p)])


def regroup(vault: Vault, models: Models, grown: Collection[EntityId]) -> None:
    """Replace all guesses about who is who. Entities in `grown` are also checked for a split."""
    used = {role for role, _ in vault.prints.models_of(vault.people.directory.entities)}
    encoders = {role: found for role in ROLES if role in used and (found := _encoder(role, models))}
    with vault.transaction():
        doubts = [
            doubt
            for role, (model, thresholds) in encoders.items()
            for doubt in split_or_ask(vault, grown, role, model, thresholds)
        ]
        likenesses = {
            role: vault.prints.likenesses(role, model) for role, (model, _) in encoders.items()
        }
        stored = vault.people.directory
        # Without its prints a guess cannot be made again, so it stands.
        printless = vault.people.with_records().difference(*likenesses.values())
        guesses = [b for b in stored.bonds if b.kind in GUESSES and not printless.isdisjoint(b[:2])]
        owners_bonds = [bond for bond in stored.bonds if bond.kind not in GUESSES]
        directory = Directory(stored.entities, owners_bonds, stored.beside)
        for bond in list(guesses):
            if directory.are_apart(bond.a, bond.b):
                guesses.remove(bond)
            else:
                directory.join(bond.a, bond.b)
        votes = vault.people.stats.votes()
        faces = likenesses.get(Role.FACES, {})
        interlocutors = vault.people.stats.interlocutors()
        near = []
        for role, (model, thresholds) in encoders.items():
            # A voice's name may be on its face, so voices are weighed with their links in place.
            linked = directory.copy()
            if role is Role.VOICES:
                link_by_votes(linked, votes, faces, (), interlocutors)
            bonds, pairs = join_by_prints(linked, likenesses[role], thresholds, interlocutors)
            for bond in bonds:
                directory.join(bond.a, bond.b)
            guesses += bonds
            near += pairs
            for a, b in pairs:
                samples = [vault.prints.of(entity, role, model)[0].record for entity in (a, b)]
                doubts.append(Doubt(Question.MERGE, a, b, [record for record in samples if record]))
        links, unsure = link_by_votes(directory, votes, faces, near, interlocutors)
        for voice, face, _ in unsure:
            evidence = vault.people.stats.best_vote(voice, face)
            doubts.append(Doubt(Question.LINK, voice, face, evidence))
        vault.people.set_guesses([*guesses, *links])
        for kind in OF_TWO:
            vault.suggestions.withdraw(kind, stored.entities)
        vault.suggestions.withdraw(Question.SPLIT, grown)
        vault.suggestions.add(
            [d for d in (*doubts, *_namesakes(directory)) if _is_open(d, directory)]
        )


def _encoder(role: Role, models: Models) -> tuple[str, Thresholds] | None:
    try:
        return (model, models.thresholds(role)) if (model := models.name(role)) else None
    except Unavailable:
        return None


def _namesakes(directory: Directory) -> Iterator[Doubt]:
    named = {p: name_key(name) for p in directory.people if (name := directory.name(p))}
    for a, b in combinations(named, 2):
        if named[a] == named[b]:
            yield Doubt(Question.MERGE, a, b, ())


def _is_open(doubt: Doubt, directory: Directory) -> bool:
    if doubt.kind not in OF_TWO:
        return True
    a, b = EntityId(doubt.subject), EntityId(doubt.proposal)
    return directory.person(a) != directory.person(b) and not directory.are_apart(a, b)
