"""Finds rows that point to lost rows, and puts the vault in order without those."""

from collections.abc import Iterator

from lifelog.domain.ids import RecordId
from lifelog.domain.kinds import DERIVED
from lifelog.vault.forget.removal import ROWS
from lifelog.vault.records.backlog import Task
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.storage.connection import Connection
from lifelog.vault.storage.database import ANY_OF
from lifelog.vault.storage.essentials import DIGEST
from lifelog.vault.vault import Vault

NOT_ONLY_RECORDS = ("records", "suggestions", "backlog")
TO_RECORDS = [
    *((t, c) for t, columns in ROWS.items() for c in columns if t not in NOT_ONLY_RECORDS),
    ("vectors", "record_id"),
    ("records", "replaced_by"),
    ("mentions", "via"),
]
TO_ENTITIES = [
    *((table, "entity_id") for table in ("mentions", "prints", "aliases", "listings")),
    ("bonds", "a"),
    ("bonds", "b"),
]
UNFOUNDED = f"""SELECT id FROM records WHERE {kind_in(DERIVED)}
    AND id NOT IN (SELECT record_id FROM evidence WHERE position >= 0)"""


def _astray(table: str, column: str, target: str) -> str:
    return f"FROM {table} WHERE {column} NOT NULL AND {column} NOT IN (SELECT id FROM {target})"


def broken_references(db: Connection) -> Iterator[str]:
    for target, pointers in (("records", TO_RECORDS), ("entities", TO_ENTITIES)):
        for table, column in pointers:
            if count := db.value(f"SELECT count(*) {_astray(table, column, target)}"):
                yield f"Rows of {table} whose {column} leads nowhere: {count}."
    if count := db.value(f"SELECT count(*) FROM ({UNFOUNDED})"):
        yield f"Derived records without evidence: {count}."


def lost_records(db: Connection) -> set[RecordId]:
    """Return the ids that rows still point to, though their records are not there."""
    selects = (f"SELECT {c} {_astray(table, c, 'records')}" for table, c in TO_RECORDS)
    return set(db.column(" UNION ".join(selects)))


def row_counts(db: Connection) -> dict[str, int]:
    return {t: db.value(f"SELECT count(*) FROM {t}") for t in db.column("SHOW TABLES")}


def reconnect(vault: Vault) -> None:
    """Drop what stood on lost records. Whoever has lost their entity stays, without a name."""
    db = vault.db
    with vault.transaction():
        db.run(
            f"""INSERT INTO entities (id, kind, number, added_at) SELECT entity_id, 'person',
                (SELECT coalesce(max(number), 0) FROM entities) + row_number() OVER (), 0
            FROM (SELECT DISTINCT entity_id {_astray("mentions", "entity_id", "entities")})"""
        )
        for table, column in TO_ENTITIES:
            db.run(f"DELETE {_astray(table, column, 'entities')}")
        vault.people.reload()
        before = db.column("SELECT id FROM records")
        lost = lost_records(db)
        _derive_again(vault, lost)
        gone = lost.union(db.column(UNFOUNDED))
        while gone:
            vault.removal.withdraw(gone)
            gone = set(db.column(UNFOUNDED))
        ends = "(SELECT id FROM records UNION ALL SELECT id FROM entities)"
        db.run(f"DELETE FROM relations WHERE subject_id NOT IN {ends} OR object_id NOT IN {ends}")
        # These were not taken out on purpose, so a later repair may fetch them from a backup.
        db.run(
            f"""DELETE FROM removed WHERE digest IN (
                SELECT {DIGEST.format("id")} FROM {ANY_OF} AS t(id))""",
            lost.union(before).difference(db.column("SELECT id FROM records")),
        )


def _derive_again(vault: Vault, lost: set[RecordId]) -> None:
    """Have upkeep summarize and describe anew the records that lost ones stood on."""
    sql = f"SELECT DISTINCT evidence_id FROM evidence WHERE record_id IN {ANY_OF}"
    grounds = vault.db.column(sql, lost)
    vault.queues.set_summarized(grounds, done=False)
    for clip in vault.db.column(
        f"""SELECT clip_id FROM records WHERE id IN {ANY_OF} AND clip_id IN (SELECT id FROM clips)
        EXCEPT SELECT clip_id FROM records WHERE kind = 'episode'""",
        grounds,
    ):
        vault.backlog.queue(Task.DESCRIBE, clip)
