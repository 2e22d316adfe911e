"""Copies every row that can be read out of a damaged database."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import duckdb

from lifelog.crypto.sealing import new_key
from lifelog.domain.ids import new_id
from lifelog.errors import Damaged
from lifelog.vault.repair.references import reconnect
from lifelog.vault.storage import migrations
from lifelog.vault.storage.connection import Connection
from lifelog.vault.storage.database import Database
from lifelog.vault.storage.essentials import Essentials
from lifelog.vault.storage.opening import Opened
from lifelog.vault.vault import Vault

Result = TypeVar("Result")
Losses = dict[str, int]  # Rows of each table that could not be read.

# What fails is tried again in groups of rows, and then in vectors, the least that DuckDB reads.
STEPS = (16384, 2048)
SCHEMA = """SELECT table_name, column_name FROM duckdb_columns()
    WHERE database_name = ? AND table_name != 'migrations' AND NOT internal ORDER BY ALL"""


def salvage(db: Connection, source: str, path: Path, key: bytes) -> Losses:
    """Copy the attached database `source` to a new file, less its unreadable rows."""
    db.attach(path, key, "saved")
    try:
        db.run(f"COPY FROM DATABASE {source} TO saved (SCHEMA)")
        losses = {}
        sql = "SELECT table_name, estimated_size FROM duckdb_tables() WHERE database_name = ?"
        for table, size in db.run(sql, source):
            with suppress(Damaged):
                size = db.value(f"SELECT coalesce(max(rowid) + 1, 0) FROM {source}.{table}")
            if lost := _copy_rows(db, source, table, range(size), STEPS):
                losses[table] = lost
        if losses.pop("migrations", 0):
            db.run("INSERT INTO saved.migrations FROM range(1, ? + 1)", _version_of(db, source))
    finally:
        db.run("DETACH saved")
    return losses


def _copy_rows(db: Connection, source: str, table: str, ids: range, steps: tuple[int, ...]) -> int:
    rows = f"FROM {source}.{table} WHERE rowid >= {ids.start} AND rowid < {ids.stop}"
    with suppress(Damaged):
        db.run(f"INSERT INTO saved.{table} {rows}")
        return 0
    if steps:
        parts = (ids[start : start + steps[0]] for start in range(0, len(ids), steps[0]))
        return sum(_copy_rows(db, source, table, part, steps[1:]) for part in parts)
    with suppress(Damaged):
        return int(db.value(f"SELECT count(*) {rows}"))
    return len(ids)


def _version_of(db: Connection, source: str) -> int:
    """Tell the database's format by its columns."""
    fitting = []
    with duckdb.connect() as trial:
        for version, script in enumerate(migrations.scripts(), 1):
            trial.execute(script)
            if trial.execute(SCHEMA, ["memory"]).fetchall() == db.run(SCHEMA, source):
                fitting.append(version)
    if not fitting:
        raise Damaged("The database's format is unknown. Update Lifelog, or restore a backup.")
    return fitting[-1]


def fill_in_essentials(saved: Vault, losses: Losses, essentials: Essentials | None) -> None:
    """Replace the lost rows that the essentials have, or without which the vault does not run."""
    state = saved.state
    if "state" in losses:
        known: dict[str, object] = {"spool_keys": [new_key().hex()], "removed_list": new_id()}
        # The owner may have paused since, so Lifelog asks again before it records.
        known |= (essentials.state if essentials else {}) | {"consented_at": None}
        for name in ("unfinished", "replaced_outdated", "erasure_pending"):
            known.pop(name, None)
        rows = [{"name": name, "value": json.dumps(value)} for name, value in known.items()]
        saved.db.insert("state", rows, "OR IGNORE")
    if essentials and not losses.keys().isdisjoint(essentials.exclusions):
        essentials.add_exclusions(saved.db)
        saved.people.reload()
    if "removed" in losses:
        if essentials:
            essentials.add_removed(saved.db)
        else:
            state.removed_list.set(new_id())


def despite_damage(vault: Vault, work: Callable[[Vault, Losses], Result]) -> Result:
    """Do work that only reads: on the vault, or if need be on a copy of its readable rows."""
    with suppress(Damaged):
        return work(vault, {})
    if vault.db.mend():
        with suppress(Damaged):
            return work(vault, {})
    with _readable_copy(vault) as (copy, losses):
        return work(copy, losses)


@contextmanager
def _readable_copy(vault: Vault) -> Iterator[tuple[Vault, Losses]]:
    db = vault.db
    key = new_key()
    path = Path(tempfile.mkdtemp(dir=db.scratch), "readable.duckdb")
    try:
        with db.copying, db.lock:
            losses = salvage(db, db.name, path, key)
            essentials = Essentials.read(vault.home.folder / vault.keys.database, db.key)
        opened = Opened(vault.keys, Database(path, key, migrations.scripts()))
        with closing(Vault(vault.home, opened)) as copy:
            fill_in_essentials(copy, losses, essentials)
            reconnect(copy)
            copy.state.tables_with_losses.set(sorted(losses))
            yield copy, losses
    finally:
        shutil.rmtree(path.parent)
