"""Reads and copies the database as it was at one moment, while others go on using it."""

import secrets
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from lifelog.errors import LifelogError
from lifelog.vault.storage.connection import Connection, Fetch, Result
from lifelog_models.errors import Interrupted

Writes = list[tuple[str, list[Any]]]  # One transaction's statements, with their parameters.
CATCH_UP_ROUNDS = 20  # After these, a writer that outpaces the copy has to wait for it.


class Snapshot(Connection):
    """A connection of its own. `Database.snapshot` makes it."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, path: Path, source: str) -> None:
        super().__init__(connection, path)
        self.source = source
        self._stopped = False
        self.copy = f"vault_{secrets.token_hex(4)}"  # The name that a copy is attached by.
        self.later: deque[Writes] = deque()  # What the copy has yet to follow.
        self.run(f"USE {source}; BEGIN")
        self.run("SELECT count(*) FROM migrations")  # The first read fixes the moment.

    def copy_to(self, path: Path, key: bytes) -> None:
        """Write the rows to a new file, with no trace of deleted ones, and go on in that file."""
        self.attach(path, key, self.copy)
        self.run(f"COPY FROM DATABASE {self.source} TO {self.copy}")
        self.run(f"COMMIT; USE {self.copy}; CHECKPOINT {self.copy}")

    def catch_up(self) -> None:
        """Repeat in the copy what has been written since, until little or nothing is left."""
        for _ in range(CATCH_UP_ROUNDS):
            for _ in range(len(self.later)):
                self.run("BEGIN")
                for sql, bound in self.later.popleft():
                    self._execute(sql, bound, lambda _: None)
                self.run("COMMIT")

    def stop(self) -> None:
        """Make the running statement and all later ones raise. Call it from another thread."""
        self._stopped = True
        with suppress(duckdb.Error):  # It has just been closed.
            self._connection.interrupt()

    def end(self, detach: str) -> None:
        self._stopped = False
        for sql in ("ROLLBACK", "USE memory", f"DETACH DATABASE IF EXISTS {detach}"):
            with suppress(duckdb.Error, LifelogError, Interrupted):
                self.run(sql)
        self.close()

    def _execute(self, sql: str, bound: list[Any], fetch: Fetch[Result]) -> Result:
        with suppress(duckdb.InterruptException):
            if not self._stopped:
                return super()._execute(sql, bound, fetch)
        raise Interrupted("Lifelog is closing.")
