"""Takes lost rows and files from a backup, less all that has been taken out since it was made."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.vault.copies.backup import unpack_backup
from lifelog.vault.forget.erasure import drop_entities, erase
from lifelog.vault.forget.select import CLIP_US
from lifelog.vault.repair.references import lost_records
from lifelog.vault.storage.database import ANY_OF, Database
from lifelog.vault.storage.essentials import CHANGED, DIGEST
from lifelog.vault.vault import Vault

NEVER_TAKEN = ("migrations", "state", "removed")
# These hold no words but those of records and people. Forgetting can take words out of any other
# table without taking a record, so the others only come from a backup made since the last one.
OF_RECORDS_ALONE = (
    *("records", "evidence", "media", "vectors", "mentions", "relations", "votes", "beside"),
    *("entities", "aliases", "bonds", "prints", "clips", "backlog"),
    *("taken_files", "taken_lines", "frame_words", "frame_regions", "answers"),
)


@dataclass(frozen=True)
class Backup:
    file: Path
    secret: str | None
    required: bool = True  # If not, the repair goes on without it where it cannot be used.


def take_rows(saved: Vault, backup: Backup, tables: Collection[str], room: Home) -> None:
    """Unpack the backup in `room`, where its media stays, and fill these tables from it."""
    keys, key = unpack_backup(backup.file, backup.secret, room)
    # The first format names its vault by a key that may have changed. See `_forget_in`.
    if keys.format > 1 and keys.identity != saved.keys.identity:
        raise LifelogError(f"{backup.file} is a backup of another vault.")
    if not tables:
        return
    with closing(Vault(room, key)) as donor:
        current = _forget_in(donor, saved)
        if not saved.state.digest_key.get():  # Without it, the imports' digests tell nothing.
            saved.state.digest_key.set(donor.state.digest_key.get())
    db = saved.db
    db.attach(donor.db.path, key, "donor", read_only=True)
    try:
        for table in set(tables).difference(NEVER_TAKEN):
            if current or table in OF_RECORDS_ALONE:
                _add_missing(db, table)
    finally:
        db.run("DETACH donor")
    saved.people.reload()


def _forget_in(donor: Vault, saved: Vault) -> bool:
    """Take out of the backup what has left the vault. True if the owner forgot nothing since."""

    def listed(table: str, suffix: str = "") -> set[Any]:
        test = f"""{DIGEST.format("id || ?")} IN (SELECT unnest(from_json(?, '["BIGINT"]')))"""
        return set(db.column(f"SELECT id FROM {table} WHERE {test}", suffix, digests))

    db = donor.db
    digests = saved.db.column("FROM removed")
    if donor.state.removed_list.get() == saved.state.removed_list.get():
        gone, unknown = listed("records"), listed("entities")
    else:
        # Nothing lists what has gone, so only what has left a trace is known to exist.
        traces = lost_records(saved.db) | {file.name for file in saved.home.media.glob("*/*")}
        gone = set(db.column("SELECT id FROM records")) - traces
        unknown = set(db.column("SELECT id FROM entities WHERE kind = 'person'"))
        unknown.difference_update(saved.people.with_records())
    gone.difference_update(saved.db.column(f"SELECT id FROM records WHERE id IN {ANY_OF}", gone))
    if (
        donor.state.removed_list.get() == saved.state.removed_list.get()
        and donor.state.last_forgetting.get() == saved.state.last_forgetting.get()
    ):
        donor.removal.withdraw(gone)
        return True
    erase(donor, gone)
    drop_entities(donor, unknown)
    _undo_changes(db, listed("records", CHANGED) | listed("entities", CHANGED))
    return False


def _undo_changes(db: Database, ids: set[str]) -> None:
    """Take from these records and people all that a forgetting may have taken from them."""
    db.run(
        f"""UPDATE records SET text = first.text, written_by = first.written_by FROM (
            SELECT DISTINCT ON (record_id) * FROM versions ORDER BY version) first
        WHERE id = record_id AND id IN {ANY_OF}""",
        ids,
    )
    db.run(
        f"""UPDATE records SET end_at = least(end_at, start_at + ?)
        WHERE kind = 'sighting' AND id IN {ANY_OF}""",
        *(CLIP_US, ids),
    )
    db.run(f"UPDATE entities SET name = NULL WHERE id IN {ANY_OF}", ids)
    db.run(f"DELETE FROM aliases WHERE entity_id IN {ANY_OF}", ids)


def _add_missing(db: Database, table: str) -> None:
    key = db.value(
        """SELECT constraint_column_names FROM duckdb_constraints()
        WHERE database_name = 'donor' AND table_name = ? AND constraint_type = 'PRIMARY KEY'""",
        table,
    )
    if key:
        columns = ", ".join(f'"{column}"' for column in key)
        db.run(f"INSERT INTO {table} FROM donor.{table} AS d ANTI JOIN {table} USING ({columns})")
    else:
        db.run(f"INSERT INTO {table} (FROM donor.{table} EXCEPT FROM {table})")
