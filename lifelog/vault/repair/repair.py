"""Rebuilds the vault from all that can be read, and from backups. Nobody may hold it open."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from lifelog.crypto.sealing import new_key, write_private
from lifelog.domain.problems import Remedy
from lifelog.errors import Cancelled, Damaged, LifelogError, Locked
from lifelog.home import Home
from lifelog.vault.copies.replacing import new_replaced_folder, workshop
from lifelog.vault.forget.erasure import erase
from lifelog.vault.repair.donor import Backup, take_rows
from lifelog.vault.repair.files import SealedFile, media_files, spool_files
from lifelog.vault.repair.references import lost_records, reconnect, row_counts
from lifelog.vault.repair.salvage import Losses, fill_in_essentials, salvage
from lifelog.vault.storage import migrations
from lifelog.vault.storage.blocks import DatabaseFile, log_of
from lifelog.vault.storage.connection import Connection, start_duckdb
from lifelog.vault.storage.database import ANY_OF, Database, remove
from lifelog.vault.storage.essentials import Essentials
from lifelog.vault.storage.keys import KeyFile
from lifelog.vault.storage.opening import Opened
from lifelog.vault.storage.rotation import (
    commit_keys,
    database_files,
    erase_folder,
    remove_other_databases,
    settled_database,
    unsound_key_files,
)
from lifelog.vault.vault import Vault

FILES_A_STEP = 500
REBUILT_ANYWAY = ("vectors", "state", "removed")  # By upkeep, or from the essentials.
NO_WAY = "The database cannot be read at all, and is left as it is."
ONLY_BACKUP = "The database could not be read at all, so what came after the backup is lost."
NO_LIST = "The database cannot be read at all, and neither can the list of what you have forgotten."


@dataclass
class Repaired:
    records: int = 0  # That the vault has now.
    mended: int = 0  # Blocks and files in which flipped bits were corrected.
    from_backup: dict[str, int] = field(default_factory=dict)  # Rows by table, and `files`.
    lost: dict[str, int] = field(default_factory=dict)  # The same, and `waiting_clips`.
    latest_lost: bool = False  # An unknown number of the latest changes is lost too.
    problems: list[str] = field(default_factory=list)  # Such as why a backup was of no use.
    former: str | None = None  # Where the damaged database is kept, if rows were lost.


def repair(
    home: Home,
    keys: KeyFile,
    key: bytes,
    backups: Sequence[Backup],
    progress: Callable[[str], None],
) -> tuple[Repaired, bytes]:
    """Return what came of it, and the new database's key."""
    fresh = new_key()
    new_keys = keys.sealing(keys.next_database, fresh)
    with workshop(home) as room:
        work = _Repair(home, room, backups, progress)
        work.done.mended += len(unsound_key_files(home, keys))
        path = room.folder / new_keys.database
        essentials = Essentials.read(home.folder / keys.database, key)
        losses = work.save_rows(keys, key, path, fresh)
        if losses is None and not (backups and essentials):
            if backups:
                raise Damaged(NO_LIST, Remedy.RESTORE_BACKUP)
            raise Damaged(NO_WAY, Remedy.GIVE_BACKUP)
        opened = Opened(new_keys, Database(path, fresh, migrations.scripts()))
        with closing(Vault(home, opened)) as saved:
            work.complete(saved, losses, essentials)
            Essentials.of(saved.db).write(home.folder / path.name, fresh)
        remove(home.folder / path.name)
        path.rename(home.folder / path.name)
        if work.done.latest_lost or work.done.lost.keys() - {"files", "waiting_clips"}:
            work.done.former = str(_keep_former(home, keys))
        commit_keys(home, new_keys)
    remove_other_databases(home, new_keys)
    home.folder.chmod(0o700)
    return work.done, fresh


def _keep_former(home: Home, keys: KeyFile) -> Path:
    folder = new_replaced_folder(home)
    write_private(folder / home.keys.name, keys.encode())
    for path in database_files(home):
        if path.name.startswith(keys.database) and path.is_file():
            try:
                (folder / path.name).hardlink_to(path)
            except OSError:
                shutil.copy(path, folder)
    return folder


class _Repair:
    def __init__(
        self, home: Home, room: Home, backups: Sequence[Backup], progress: Callable[[str], None]
    ) -> None:
        self._home = home
        self._room = room
        self._backups = backups
        self._progress = progress
        self.done = Repaired()

    def save_rows(self, keys: KeyFile, key: bytes, path: Path, fresh: bytes) -> Losses | None:
        """Copy the readable rows to `path`. Return None if the database does not open at all."""
        self._progress("Reading the database")
        try:
            source = settled_database(self._home, keys)
        except Damaged:
            return None
        mending = DatabaseFile(source, key).mend(blocks=True)
        self.done.mended += mending.mended
        self.done.latest_lost = mending.log_cut
        spill = self._room.folder / "spill"
        with closing(Connection(start_duckdb(spill, [self._home.folder]), source)) as db:
            return salvage(db, "damaged", path, fresh) if self._attach(db, source, key) else None

    def _attach(self, db: Connection, source: Path, key: bytes) -> bool:
        with suppress(Damaged):
            db.attach(source, key, "damaged", read_only=True)
            return True
        # What is left to try may lose the latest changes, so it is tried on a copy.
        copy = Path(shutil.copyfile(source, self._room.folder / "damaged.duckdb"))
        DatabaseFile(copy, key).fall_back_on_other_header()
        with suppress(FileNotFoundError):
            shutil.copyfile(log_of(source), log_of(copy))
        self.done.latest_lost = True
        for _ in ("with its log", "without"):
            with suppress(Damaged):
                db.attach(copy, key, "damaged", read_only=True)
                return True
            log_of(copy).unlink(missing_ok=True)
        return False

    def complete(self, saved: Vault, losses: Losses | None, essentials: Essentials | None) -> None:
        """Fill the gaps from the essentials and the backups, and put the rest in order."""
        db = saved.db
        done = self.done
        unopened = losses is None
        if losses is None:
            db.run("DELETE FROM state")
            losses = dict.fromkeys(row_counts(db), 0)
            done.latest_lost = True
        fill_in_essentials(saved, losses, essentials)
        if essentials and (forgotten := essentials.add_removed(db)):  # In a log that was lost.
            essentials.add_exclusions(db)
            saved.people.reload()
            erase(saved, forgotten)
        tables = {*losses, *saved.state.tables_with_losses.get()}
        if lost_records(db):
            tables.add("records")
        readable = row_counts(db)
        missing = self._mend_files(media_files(saved, db))
        missing, used = self._take_from_backups(saved, tables, missing)
        if unopened and not used:
            raise Damaged(" ".join(done.problems))
        if unopened:
            done.problems.append(ONLY_BACKUP)
        filled = row_counts(db)
        reconnect(saved)
        final = row_counts(db)
        for table in final.keys() - set(REBUILT_ANYWAY):
            taken = filled[table] - readable[table]
            _count(done.from_backup, table, min(taken, final[table]))
            dropped = max(0, filled[table] - final[table])
            _count(done.lost, table, max(0, losses.get(table, 0) - taken) + dropped)
        wanting = {table for table in tables if not used or table in done.lost} | set(done.lost)
        saved.state.tables_with_losses.set(sorted(wanting.difference(REBUILT_ANYWAY)))
        self._give_up_on(saved, missing)
        saved.state.incidents.clear()
        saved.state.retained_at.clear()
        saved.state.regrouped_at.clear()
        saved.segments.clear()  # Rows have come and gone behind their back.
        done.records = final["records"]

    def _take_from_backups(
        self, saved: Vault, tables: set[str], missing: list[SealedFile]
    ) -> tuple[list[SealedFile], bool]:
        """Return the media files that are missing still, and whether any backup could be read."""
        used = False
        for backup in self._backups if tables or missing else ():
            try:
                missing = self._take_from(backup, saved, tables, missing)
                used = True
            except LifelogError as error:
                if isinstance(error, Locked) and (backup.required or not backup.secret):
                    raise LifelogError(
                        f"{backup.file} is needed, and is locked.", Remedy.GIVE_BACKUP_SECRET
                    ) from None
                if backup.required or isinstance(error, Cancelled):
                    raise
                self.done.problems.append(f"{backup.file} was of no use. {error.problem.cause}")
        return missing, used

    def _take_from(
        self, backup: Backup, saved: Vault, tables: set[str], missing: list[SealedFile]
    ) -> list[SealedFile]:
        """Return the media files that are missing still."""
        self._progress(f"Reading the backup {backup.file}")
        (unpacked := replace(self._room, folder=self._room.folder / "backup")).create()
        known = set(saved.media.kept())
        try:
            take_rows(saved, backup, tables, unpacked)
            added = [file for file in media_files(saved, saved.db) if file.path.name not in known]
            left = []
            for file in (*missing, *self._mend_files(added)):
                if data := replace(file, folder=unpacked.media).mended():
                    write_private(file.path, data)
                    _count(self.done.from_backup, "files", 1)
                else:
                    left.append(file)
            return left
        finally:
            erase_folder(unpacked.folder)

    def _mend_files(self, files: list[SealedFile]) -> list[SealedFile]:
        """Return those that cannot be mended."""
        missing = []
        for number, file in enumerate(files):
            if not number % FILES_A_STEP:
                self._progress(f"Reading audio and pictures: {len(files) - number} to go")
            if file.is_whole():
                continue
            with suppress(OSError):
                file.path.parent.chmod(0o700)
                file.path.chmod(0o600)
            if data := file.mended():
                write_private(file.path, data)
                self.done.mended += 1
            else:
                missing.append(file)
        return missing

    def _give_up_on(self, saved: Vault, media: list[SealedFile]) -> None:
        ids = [file.path.name for file in media]
        saved.db.run("UPDATE media SET lost = NULL WHERE lost")
        sql = f"UPDATE media SET lost = true WHERE record_id IN {ANY_OF}"
        _count(self.done.lost, "files", saved.db.value(sql, ids))
        for clip in self._mend_files(spool_files(saved)):
            clip.path.unlink()
            _count(self.done.lost, "waiting_clips", 1)


def _count(counts: dict[str, int], name: str, more: int) -> None:
    if more:
        counts[name] = counts.get(name, 0) + more
