"""Single values that outlive a run, each stored as JSON under its name."""

from copy import copy
from dataclasses import dataclass
from datetime import date, datetime
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from lifelog.domain.ids import EntityId
from lifelog.domain.problems import Remedy
from lifelog.vault.storage.connection import Connection

Value = TypeVar("Value")


@dataclass(frozen=True)
class Pause:
    until: datetime | None = None  # None if it lasts until the owner resumes.


@dataclass(frozen=True)
class ScheduledBackup:
    """The last scheduled backup that succeeded, and any failure since."""

    file: str | None = None
    at: datetime | None = None
    stamp: str | None = None  # Of the last forgetting and the keys, when it was made.
    lacks: dict[str, int] | None = None  # What was too damaged to copy, by table.
    failure: str | None = None
    remedy: Remedy | None = None  # For the failure.


@dataclass(frozen=True)
class Shape(Generic[Value]):
    adapter: TypeAdapter[Value]
    default: Value  # For a value that was never set, or was cleared.


FLAG = Shape(TypeAdapter(bool), False)
TEXT = Shape[str | None](TypeAdapter(str | None), None)
TEXTS = Shape[list[str]](TypeAdapter(list[str]), [])
ENTITIES = Shape[list[EntityId]](TypeAdapter(list[EntityId]), [])
TEXTS_OR_NONE = Shape[list[str] | None](TypeAdapter(list[str] | None), None)
TABLE = Shape[dict[str, str]](TypeAdapter(dict[str, str]), {})
TABLES = Shape[list[dict[str, str]]](TypeAdapter(list[dict[str, str]]), [])
TIME = Shape[datetime | None](TypeAdapter(datetime | None), None)
DAY = Shape[date | None](TypeAdapter(date | None), None)
PAUSE = Shape[Pause | None](TypeAdapter(Pause | None), None)
BACKUP = Shape(TypeAdapter(ScheduledBackup), ScheduledBackup())


class Entry(Generic[Value]):
    def __init__(self, db: Connection, name: str, shape: Shape[Value]) -> None:
        self._db = db
        self._name = name
        self._shape = shape

    def get(self) -> Value:
        stored = self._db.value("SELECT value FROM state WHERE name = ?", self._name)
        if stored in (None, "null"):
            return copy(self._shape.default)
        return self._shape.adapter.validate_json(stored)

    def set(self, value: Value) -> None:
        self._write(self._shape.adapter.dump_json(value).decode())

    def clear(self) -> None:
        self._write("null")

    def _write(self, stored: str) -> None:
        self._db.run("INSERT OR REPLACE INTO state VALUES (?, ?)", self._name, stored)


class State:
    """The names in quotes are stored in vaults."""

    def __init__(self, db: Connection) -> None:
        # The owner's choices.
        self.consented_at = Entry(db, "consented_at", TIME)
        self.setup = Entry(db, "setup", TEXTS_OR_NONE)  # The finished steps of the first run.
        self.pause = Entry(db, "pause", PAUSE)
        self.camera_off = Entry(db, "camera_off", FLAG)
        self.learning_off = Entry(db, "learning_off", FLAG)

        # How far each kind of work has got.
        self.recorded_until = Entry(db, "recorded_until", TIME)
        self.regrouped_at = Entry(db, "regrouped_at", TIME)
        self.retained_at = Entry(db, "retained_at", TIME)
        self.digest_shown = Entry(db, "digest_shown", DAY)
        self.guests_checked_at = Entry(db, "guests_checked_at", TIME)
        self.encoders = Entry(db, "encoders", TABLE)  # For each model of prints, its setting.
        self.televisions = Entry(db, "televisions", ENTITIES)  # As fact extraction last saw them.

        # Keys, in hex.
        self.spool_keys = Entry(db, "spool_keys", TEXTS)
        self.digest_key = Entry(db, "digest_key", TEXT)
        self.segments = Entry(db, "segments", TABLES)  # The saved indexes, each with its key.

        # Forgetting.
        self.erasure_pending = Entry(db, "erasure_pending", FLAG)
        self.last_forgetting = Entry(db, "last_forgetting", TEXT)  # A token, new each time.
        self.removed_list = Entry(db, "removed_list", TEXT)  # Identifies the table `removed`.
        self.replaced_outdated = Entry(db, "replaced_outdated", FLAG)

        # Copies and repairs.
        self.scheduled_backup = Entry(db, "scheduled_backup", BACKUP)
        self.former_backups = Entry(db, "former_backups", TEXTS)
        self.notes_folders = Entry(db, "notes_folders", TEXTS)  # Those that hold pages.
        self.notes_pending = Entry(db, "notes_pending", TEXTS)  # Why some could not be written.
        self.unfinished = Entry(db, "unfinished", TEXTS)  # Paths of copies being written.
        self.incidents = Entry(db, "incidents", TEXTS)
        self.tables_with_losses = Entry(db, "tables_with_losses", TEXTS)
