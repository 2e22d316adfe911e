"""The encrypted DuckDB file."""

import re
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import duckdb

from lifelog.errors import Damaged, LifelogError
from lifelog.vault.storage.blocks import DatabaseFile, Mending, log_of
from lifelog.vault.storage.connection import EPOCH, Connection, Fetch, Result, start_duckdb
from lifelog.vault.storage.connection import micros as micros
from lifelog.vault.storage.snapshot import Snapshot, Writes
from lifelog_models.errors import Interrupted

LOG_BYTES = 500_000  # A longer log takes seconds to replay after a crash.
CACHE_MB = 160
FEW = 16
BY_KEY = 1000
RECORD_ID = re.compile("[0-9a-f]{16}")
# For `column IN {ANY_OF}`, with a list of strings as the parameter.
ANY_OF = """(SELECT unnest(from_json(?, '["VARCHAR"]')))"""
NOT_WRITES = ("SELECT", "SET", "CALL", "TRANSACTION")  # Among DuckDB's types of statement.
STOP_AGAIN_S = 0.05
MENDED = "Flipped bits in the database were corrected."
LOG_CUT = "The database's log was damaged, and the last changes before a crash may be lost."


def among(ids: Collection[str]) -> tuple[Any, ...]:
    """Return SQL for `IN` with its parameters. A few values bound singly take half the time."""
    return (f"({', '.join('?' * len(ids))})", *ids) if 0 < len(ids) <= FEW else (ANY_OF, list(ids))


def keyed(ids: Collection[str]) -> tuple[Any, ...]:
    """Return SQL for `IN` with records' ids written out, which DuckDB then fetches by key."""
    if 0 < len(ids) <= BY_KEY and all(map(RECORD_ID.fullmatch, ids)):
        return ("('" + "', '".join(ids) + "')",)
    return ANY_OF, list(ids)


def offset_of(when: datetime) -> int:
    return int((when.utcoffset() or timedelta()).total_seconds())


def from_micros(at: int, utc_offset: int) -> datetime:
    return (EPOCH + timedelta(microseconds=at)).astimezone(timezone(timedelta(seconds=utc_offset)))


def remove(database: Path) -> None:
    for file in (log_of(database), database):
        file.unlink(missing_ok=True)


class Database(Connection):
    def __init__(
        self,
        path: Path,
        key: bytes,
        migrations: Sequence[str],
        scratch: Path | None = None,
        read_only: bool = False,
    ) -> None:
        """`scratch` is the folder for spill files and copies, if not the database's own."""
        self.scratch = scratch or path.parent
        spill = self.scratch / f"{path.name}.spill"
        super().__init__(start_duckdb(spill, {path.parent, self.scratch}), path)
        self.key = key
        self.read_only = read_only
        self.name = "vault"
        self.rollbacks = 0  # Whoever caches rows can tell by this that they may be void.
        self.incidents: set[str] = set()  # Damage that was met and dealt with.
        # Held for a snapshot, and for work around one. It comes before `lock`.
        self.copying = threading.RLock()
        self._hooks: list[Callable[[], object]] | None = None
        self._snapshot: Snapshot | None = None
        self._followed: Writes | None = None  # The open transaction's, while a copy follows.
        self._mendable = not read_only
        self._closing = False
        try:
            self._open()
            self._migrate(migrations)
        except BaseException:
            self._connection.close()
            raise

    def _open(self) -> None:
        log = log_of(self.path)
        found = self._mend_file(False) if self._mendable and self.path.exists() else Mending()
        try:
            self.attach(self.path, self.key, self.name, self.read_only)
        except Damaged:
            if not self.mend() and not found.log_unknown:
                raise
            if found.log_unknown:
                log.replace(log.with_suffix(".wal.damaged"))
            self.attach(self.path, self.key, self.name)
        self.run(f"USE {self.name}")
        self._memory_limit = self.value("SELECT current_setting('memory_limit')")

    def _migrate(self, migrations: Sequence[str]) -> None:
        if not self.read_only:
            self.run("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)")
        version = self.value("SELECT coalesce(max(version), 0) FROM migrations")
        if version > len(migrations):
            raise LifelogError("A newer Lifelog wrote this vault. Update Lifelog to open it.")
        if not self.read_only:
            self.run("CHECKPOINT")
        for number, script in enumerate(migrations[version:], version + 1):
            with self.transaction():
                self.run(script)
                self.run("INSERT INTO migrations VALUES (?)", number)
            self.run("CHECKPOINT")

    def mend(self) -> bool:
        """Correct flipped bits in the file. True if that makes another try worth while."""
        with self.lock, suppress(OSError):  # Windows lets nobody else open a file in use.
            if self._mendable:
                found = self._mend_file(True)
                self._mendable = not found.left  # Or each failing read would scan the file.
                return bool(found.mended)
        return False

    def _mend_file(self, blocks: bool) -> Mending:
        found = DatabaseFile(self.path, self.key).mend(blocks)
        if found.mended:
            self.incidents.add(MENDED)
        if found.log_cut:
            self.incidents.add(LOG_CUT)
        return found

    def stop_copying(self) -> None:
        """Break off the copy under way, wait for its end, and allow no other."""
        self._closing = True
        while not self.copying.acquire(timeout=STOP_AGAIN_S):
            if snapshot := self._snapshot:
                snapshot.stop()
        self.copying.release()

    def require_running(self) -> None:
        """Let long work around a copy end early when Lifelog closes."""
        if self._closing:
            raise Interrupted("Lifelog is closing.")

    def close(self) -> None:
        self.stop_copying()
        super().close()

    @contextmanager
    def snapshot(self, following: bool = False) -> Iterator[Snapshot]:
        """Open a snapshot. With `following`, it collects all later writes for its copy."""
        with self.copying:
            self.require_running()
            with self.lock:
                snapshot = self._snapshot = Snapshot(
                    self._connection.cursor(), self.path, self.name
                )
                self._followed = [] if following else None
            try:
                yield snapshot
            finally:
                with self.lock:
                    self._followed = None
                snapshot.end(snapshot.source if self.name == snapshot.copy else snapshot.copy)
                self._snapshot = None

    def switch_to(self, snapshot: Snapshot, path: Path, key: bytes) -> None:
        """Go on in the snapshot's copy, which has caught up under the lock that is still held."""
        self._followed = None
        self.name = snapshot.copy
        self.path = path
        self.key = key
        self._mendable = True
        self.run(f"USE {self.name}")

    def shed_cache(self) -> None:
        """Shrink DuckDB's cache, which otherwise grows to most of the machine's memory."""
        with self.lock:
            if self._snapshot:  # A copy would run out of memory.
                return
            try:
                with suppress(duckdb.OutOfMemoryException):  # It has dropped what it could.
                    self.run(f"SET memory_limit = '{CACHE_MB}MB'")
            finally:
                # RESET would leave the low limit in force.
                self.run("SET memory_limit = ?", self._memory_limit)

    def _execute(self, sql: str, bound: list[Any], fetch: Fetch[Result]) -> Result:
        with self.lock:
            try:
                result = super()._execute(sql, bound, fetch)
            except Damaged:
                if not self.mend():
                    raise
                if self._hooks is not None:  # DuckDB has ended the transaction.
                    raise LifelogError(f"{MENDED} Try again.") from None
                result = super()._execute(sql, bound, fetch)
            if self._followed is not None and self._is_write(sql):
                self._followed.append((sql, bound))
                if self._hooks is None:
                    self._pass_on_writes()
            return result

    def _is_write(self, sql: str) -> bool:
        statements = self._connection.extract_statements(sql)
        return any(statement.type.name not in NOT_WRITES for statement in statements)

    def _pass_on_writes(self) -> None:
        if self._snapshot and self._followed:
            self._snapshot.later.append(self._followed)
            self._followed = []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Open a transaction. One inside another joins it."""
        with self.lock:
            if self._hooks is not None:
                yield
                return
            self.run("BEGIN")
            hooks = self._hooks = []
            try:
                yield
                self.run("COMMIT")
                self._pass_on_writes()
            except BaseException:
                self.rollbacks += 1
                if self._followed:
                    self._followed = []
                with suppress(duckdb.Error, LifelogError):  # A failed commit has ended it.
                    self.run("ROLLBACK")
                raise
            finally:
                self._hooks = None
            for hook in hooks:
                hook()
            # DuckDB writes no checkpoint while a snapshot needs the earlier rows.
            log = log_of(self.path)
            if not self._snapshot and log.exists() and log.stat().st_size > LOG_BYTES:
                self.run("CHECKPOINT")

    def on_commit(self, hook: Callable[[], object]) -> None:
        assert self._hooks is not None
        self._hooks.append(hook)
