"""A connection to DuckDB that binds Lifelog's values, and raises errors that quote no memory."""

import json
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import duckdb_extension_httpfs
import numpy as np
from numpy.typing import NDArray

from lifelog.domain.problems import Remedy
from lifelog.errors import Damaged, LifelogError

Result = TypeVar("Result")
Fetch = Callable[[duckdb.DuckDBPyConnection], Result]

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_file_encryption": True,  # Spill files are plaintext otherwise.
    # DuckDB counts a transaction's index buffers too, so at 1 MB every clip would checkpoint.
    "checkpoint_threshold": "64MB",
}
# A lookup reads at least a group of rows, and a checkpoint writes one. DuckDB's own has 122,880.
OPTIONS = "ENCRYPTION_KEY ?, STORAGE_VERSION 'v1.5.0', ROW_GROUP_SIZE 16384"
# DuckDB tells the causes of its errors apart by words alone.
DISK_FULL = re.compile(r"(?i)No space left|not enough space|quota exceeded|File too large")
DAMAGE = re.compile(r"(?i)AES tag|checksum|Corrupt database|Could not read (all|enough|from)")
READ_ONLY = re.compile(r"(?i)read-only")


def micros(when: datetime) -> int:
    return (when - EPOCH) // timedelta(microseconds=1)


def start_duckdb(spill: Path, folders: Iterable[Path]) -> duckdb.DuckDBPyConnection:
    """Start an instance of DuckDB that can reach these folders and nothing else."""
    (extension,) = Path(duckdb_extension_httpfs.__file__).parent.rglob("*.duckdb_extension")
    connection = duckdb.connect(config=CONFIG | {"temp_directory": str(spill)})
    connection.load_extension(str(extension))
    connection.execute(f"SET allowed_directories = [{', '.join(map(_literal, folders))}]")
    connection.execute("SET enable_external_access = false")
    return connection


class Connection:
    """One thread uses it at a time: shared freely, DuckDB returns wrong rows."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, path: Path) -> None:
        """`path` is the file that errors name."""
        self.lock = threading.RLock()
        self.path, self._connection = path, connection
        self._types: dict[str, dict[str, str]] = {}
        connection.execute("SET enable_progress_bar = false")  # It would be drawn amid JSON.

    def close(self) -> None:
        with self.lock:
            self._connection.close()

    def attach(self, path: Path, key: bytes, name: str, read_only: bool = False) -> None:
        options = f"{OPTIONS}, READ_ONLY" if read_only else OPTIONS
        try:
            # The key is bound, since DuckDB's errors repeat a literal.
            self._connection.execute(f"ATTACH {_literal(path)} AS {name} ({options})", [key.hex()])
        except duckdb.Error as error:
            if DISK_FULL.search(str(error)):
                raise LifelogError(f"{path} does not open: the disk is full. Make room.") from None
            if re.search(r"(?i)lock on file|already attached|used by another", str(error)):
                raise LifelogError(f"{path} does not open: it is in use.") from None
            raise Damaged(
                f"{path} does not open: it is damaged, or not the one that keys.json belongs to.",
                Remedy.REPAIR,
            ) from None
        if not read_only:
            path.chmod(0o600)

    def run(self, sql: str, *parameters: Any) -> list[Any]:
        """Return the result's rows.

        A datetime is bound as microseconds, and a collection as JSON.
        """
        return self._execute(sql, list(map(_bindable, parameters)), lambda rows: rows.fetchall())

    def arrays(self, sql: str, *parameters: Any) -> list[NDArray[Any]]:
        """Return the result's columns, for many rows of numbers."""
        columns = self._execute(sql, list(map(_bindable, parameters)), lambda r: r.fetchnumpy())
        return list(map(np.asarray, columns.values()))

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.run(sql, *parameters)]

    def value(self, sql: str, *parameters: Any) -> Any:
        return next(iter(self.column(sql, *parameters)), None)

    def insert(self, table: str, rows: Sequence[dict[str, Any]], clash: str = "") -> None:
        """Insert rows as one JSON parameter, which is many times faster than binding each value."""
        if not rows:
            return
        if table not in self._types:
            self._types[table] = {row[0]: row[1] for row in self.run(f"DESCRIBE {table}")}
        types = {name: self._types[table][name] for name in rows[0]}
        shape = json.dumps(
            [{name: kind.replace("BLOB", "VARCHAR") for name, kind in types.items()}]
        )
        values = (f'unhex(r."{n}")' if kind == "BLOB" else f'r."{n}"' for n, kind in types.items())
        names = ", ".join(f'"{name}"' for name in types)
        self.run(
            f"INSERT {clash} INTO {table} ({names}) "
            f"SELECT {', '.join(values)} FROM (SELECT unnest(from_json(?, '{shape}')) AS r)",
            list(rows),
        )

    def _execute(self, sql: str, bound: list[Any], fetch: Fetch[Result]) -> Result:
        with self.lock:
            try:
                return fetch(self._connection.execute(sql, bound or None))
            except RuntimeError as error:
                if "interrupted" in str(error):  # What DuckDB makes of Ctrl-C.
                    raise KeyboardInterrupt from None
                raise
            except duckdb.Error as error:
                if explained := self._explained(error):
                    raise explained from None
                raise

    def _explained(self, error: duckdb.Error) -> LifelogError | None:
        """Word an error of the storage anew, since DuckDB's own message may quote a row."""
        failed = f"{self.path} cannot be read or written"
        message = str(error)
        if DISK_FULL.search(message):
            return LifelogError(f"{failed}: the disk is full. Make room, and start Lifelog again.")
        if DAMAGE.search(message):
            return Damaged(f"{failed}: it is damaged.", Remedy.REPAIR)
        if READ_ONLY.search(message):
            return LifelogError(
                "Lifelog's folder is read-only, so the memory can only be read, exported and "
                "backed up. Make the folder writable, or restore a backup elsewhere."
            )
        if isinstance(error, duckdb.IOException | duckdb.FatalException):
            return LifelogError(f"{failed}: the disk fails. Start Lifelog again, and back up.")
        return None


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return micros(value)
    return value.hex() if isinstance(value, bytes) else list(value)


def _bindable(value: Any) -> Any:
    if isinstance(value, list | tuple | set | frozenset):
        value = json.dumps(value, default=_plain, ensure_ascii=False)
    if isinstance(value, str):
        # A file name or argument that is not UTF-8 holds surrogates, which DuckDB refuses.
        return value.encode(errors="replace").decode()
    return micros(value) if isinstance(value, datetime) else value


def _literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"
