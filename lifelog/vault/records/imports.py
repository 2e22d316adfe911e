"""Remembers what was imported, as keyed digests, so that nothing is taken in twice.

The digests outlast forgetting: that is how a forgotten file or line stays out.
"""

import hmac
import secrets
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from lifelog.domain.kinds import STATED
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.storage.database import ANY_OF, Database, from_micros
from lifelog.vault.storage.state import State

DIGEST_DIGITS = 20
# The lines that were stored, or left out on purpose. An interrupted import has not taken the rest.
TAKEN_LINES = """SELECT family, unnest(digests) AS digest FROM taken_lines
    JOIN taken_files ON taken_files.id = file_id WHERE file_id != $1 AND (
        coalesce(import_id, '') NOT IN (SELECT id FROM imports WHERE NOT complete)
        OR (import_id, part::VARCHAR) IN (
            SELECT (import_id, split_part(id, '-', 2)) FROM clips WHERE import_id NOT NULL))"""


@dataclass(frozen=True)
class TakenFile:
    id: str  # A digest of the file's SHA-256.
    name: str  # A digest too.
    family: str  # The id of the first version of a file that has grown since.
    import_id: str | None  # None once all of it is forgotten.
    # Of a recording: its length in bytes, a digest of the last of them, and the part that was read.
    size: int = 0
    tail: str = ""
    from_s: float = 0
    until_s: float = 0
    cut_off: bool = False


@dataclass(frozen=True)
class Overlap:
    """The lines that a transcript shares with a family of earlier ones."""

    family: str
    shared: frozenset[str]
    total: int  # Of the family's lines.
    names: frozenset[str]


class Imports:
    def __init__(self, db: Database, state: State) -> None:
        self._db, self._state = db, state
        self._key: tuple[int, bytes] | None = None  # With the count of rollbacks when it was read.
        # The imports under way, each with the file that it is at. The database's lock guards it.
        self.running: dict[str, str | None] = {}

    def digest(self, data: str | bytes) -> str:
        message = data.encode(errors="replace") if isinstance(data, str) else data
        return hmac.digest(self._digest_key(), message, "sha256").hex()[:DIGEST_DIGITS]

    def _digest_key(self) -> bytes:
        with self._db.lock:
            if not self._key or self._key[0] != self._db.rollbacks:
                if not (stored := self._state.digest_key.get()):
                    self._state.digest_key.set(stored := secrets.token_hex(32))
                self._key = self._db.rollbacks, bytes.fromhex(stored)
            return self._key[1]

    def find(self, sha256: str) -> TakenFile | None:
        return next(iter(self._files("id = ?", self.digest(sha256))), None)

    def shorter_recordings(self, name: str, size: int) -> list[TakenFile]:
        """Return those that a file may continue, the longest first."""
        return self._files("tail != '' AND size < ? AND (name = ? OR cut_off)", size, name)

    def _files(self, test: str, *parameters: object) -> list[TakenFile]:
        sql = f"SELECT * FROM taken_files WHERE {test} ORDER BY size DESC"
        return [TakenFile(*row) for row in self._db.run(sql, *parameters)]

    def save(self, file: TakenFile, lines: Sequence[Sequence[str]] = ()) -> None:
        """`lines` has, for each clip of a transcript, the digests of the lines that are new."""
        rows = [{"file_id": file.id, "part": n, "digests": some} for n, some in enumerate(lines)]
        with self._db.transaction():
            self._db.insert("taken_files", [vars(file)], "OR REPLACE")
            self._db.insert("taken_lines", rows, "OR REPLACE")

    def overlaps(self, file: str, lines: Collection[str]) -> list[Overlap]:
        """Return the families of other files that have any of these lines, the closest first."""
        shared = defaultdict(set)
        sql = f"FROM ({TAKEN_LINES}) WHERE digest IN {ANY_OF.replace('?', '$2')}"
        for family, digest in self._db.run(sql, file, list(lines)):
            shared[family].add(digest)
        found = []
        for family in sorted(shared, key=lambda family: -len(shared[family])):
            sql = f"SELECT count(DISTINCT digest) FROM ({TAKEN_LINES}) WHERE family = $2"
            names = frozenset(one.name for one in self._files("family = ?", family))
            total = self._db.value(sql, file, family)
            found.append(Overlap(family, frozenset(shared[family]), total, names))
        return found

    def start_of(self, family: str) -> datetime | None:
        """Return the time that an earlier version of the file was given, unless it is forgotten."""
        sql = """SELECT start_at, utc_offset FROM imports
            WHERE id IN (SELECT import_id FROM taken_files WHERE family = ?) ORDER BY start_at"""
        return next((from_micros(*row) for row in self._db.run(sql, family)), None)

    def without_digests(self, name: str) -> list[str]:
        """Return the imports of this name that the first format has left."""
        sql = """SELECT id FROM imports WHERE name = ? AND complete
            AND id NOT IN (SELECT import_id FROM taken_files WHERE import_id NOT NULL)"""
        return self._db.column(sql, name)

    def stored_lines(self, families: Collection[str], file: str) -> set[tuple[datetime, str]]:
        """Return the start and each wording of the turns that are left of a file and its family."""
        rows = self._db.run(
            f"""WITH turns AS (FROM records WHERE {kind_in(STATED)} AND clip_id IN (
                SELECT id FROM clips WHERE import_id = ? OR import_id IN (
                    SELECT import_id FROM taken_files WHERE family IN {ANY_OF})))
            SELECT start_at, text FROM turns
            UNION SELECT start_at, versions.text FROM turns JOIN versions ON record_id = id""",
            *(file, list(families)),
        )
        return {(from_micros(start, 0), text) for start, text in rows}

    def is_imported(self, clip: str) -> bool:
        return bool(self._db.value("SELECT import_id FROM clips WHERE id = ?", clip))

    def reopen_emptied_clips(self, file: str) -> None:
        """Let the clips of which nothing is left be memorized again."""
        self._db.run(
            """DELETE FROM clips WHERE import_id = ?
            AND id NOT IN (SELECT clip_id FROM records WHERE clip_id NOT NULL)""",
            file,
        )

    def drop_emptied(self, files: Collection[str]) -> None:
        """Keep nothing but digests of the files of which no record is left."""
        db = self._db
        emptied = db.column(
            f"""SELECT id FROM imports WHERE id IN {ANY_OF} AND id NOT IN (
                SELECT import_id FROM clips
                WHERE import_id NOT NULL AND id IN (SELECT clip_id FROM records))""",
            list(files),
        )
        if not emptied:
            return
        # One that is under way keeps its clips, or it would bring them back as it resumes.
        db.run(f"UPDATE imports SET name = '' WHERE id IN {ANY_OF}", emptied)
        done = db.column(f"SELECT id FROM imports WHERE complete AND id IN {ANY_OF}", emptied)
        for file in map(self.digest, done):  # The first format has left none.
            db.insert("taken_files", [vars(TakenFile(file, "", file, None))], "OR IGNORE")
        db.run(f"UPDATE taken_files SET import_id = NULL WHERE import_id IN {ANY_OF}", done)
        db.run(f"DELETE FROM clips WHERE import_id IN {ANY_OF}", done)
        db.run(f"DELETE FROM imports WHERE id IN {ANY_OF}", done)

    def watched(self) -> set[str]:
        """Return the digests of the files in watched folders that have been tried."""
        return set(self._db.column("FROM watched_files"))

    def add_watched(self, digest: str) -> None:
        self._db.run("INSERT OR IGNORE INTO watched_files VALUES (?)", digest)

    def clear(self) -> None:
        """Delete all imports. Their digests stay if a watched folder could bring them back."""
        self._db.run("DELETE FROM imports; UPDATE taken_files SET import_id = NULL")
        if not self._db.value("SELECT count(*) FROM watched_files"):
            self._db.run("DELETE FROM taken_files; DELETE FROM taken_lines")
