"""What a restored vault takes over from the vault that it replaces."""

from lifelog.domain.kinds import CONTENTLESS, DERIVED
from lifelog.domain.people import Standing
from lifelog.vault.forget import erasure
from lifelog.vault.forget.select import Selection
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.storage.database import ANY_OF
from lifelog.vault.storage.essentials import DIGEST, Essentials
from lifelog.vault.vault import Vault

EVIDENCE = f"NOT {kind_in((*DERIVED, *CONTENTLESS))}"


def carry_exclusions(restored: Vault, present: Essentials) -> int:
    """Exclude again whoever is excluded now, and return how many people that is."""
    people, rows = restored.people, present.exclusions
    ours = {row["id"] for row in rows["entities"]}
    # Whom the backup knows by the same id is excluded by that. Otherwise the name has to do.
    new = ours.difference(people.directory.entities)
    names = [row["name"] for row in rows["entities"] if row["name"] and row["id"] in new]
    names += [row["alias"] for row in rows["aliases"] if row["entity_id"] in new]
    with restored.transaction():
        namesakes = {entity for name in names for entity in people.called_in_transcripts(name)}
        present.add_exclusions(restored.db)
        encoders = restored.state.encoders.get() | (present.state.get("encoders") or {})
        restored.state.encoders.set(encoders)
        people.reload()
        excluded = {people.directory.person(entity) for entity in ours}
        for entity in sorted(ours | namesakes):
            known = entity in people.directory.entities
            if known and people.directory.standing(entity) is not Standing.OWNER:
                erasure.forget(restored, Selection(person=entity, excluding=True))
    return len(excluded)


def carry_removals(restored: Vault, present: Essentials) -> int:
    """Take over the list of removed records, and return how much forgotten evidence is back."""
    db = restored.db
    back = present.add_removed(db)
    for table in ("records", "entities"):
        db.run(f"DELETE FROM removed WHERE digest IN (SELECT {DIGEST.format('id')} FROM {table})")
    return int(db.value(f"SELECT count(*) FROM records WHERE {EVIDENCE} AND id IN {ANY_OF}", back))


def record_ids(vault: Vault) -> set[str]:
    return set(vault.db.column("SELECT id FROM records"))


def is_blank(vault: Vault) -> bool:
    rows = vault.db.value("SELECT (SELECT count(*) FROM records) + (SELECT count(*) FROM entities)")
    return not rows and not any(vault.home.spool.glob("*"))
