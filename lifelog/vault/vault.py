"""The vault: one encrypted database, with its media and the indexes over it."""

import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from lifelog.crypto.sealing import new_key
from lifelog.domain.ids import RecordId, new_id
from lifelog.errors import Damaged, LifelogError
from lifelog.home import Home
from lifelog.vault.facts.graph import Graph
from lifelog.vault.feedback import Feedback
from lifelog.vault.forget.removal import Removal
from lifelog.vault.index.dirty import Changes
from lifelog.vault.index.indexes import Indexes
from lifelog.vault.index.segments import Segments
from lifelog.vault.index.vectors import VectorStore
from lifelog.vault.people.listings import Listings
from lifelog.vault.people.prints import Prints
from lifelog.vault.people.store import People
from lifelog.vault.people.suggestions import Suggestions
from lifelog.vault.records.answers import Answers
from lifelog.vault.records.backlog import Backlog
from lifelog.vault.records.contents import FrameContents
from lifelog.vault.records.imports import Imports
from lifelog.vault.records.overview import Overview
from lifelog.vault.records.queues import Queues
from lifelog.vault.records.reminders import ReminderStore
from lifelog.vault.records.store import Records
from lifelog.vault.records.versions import Versions
from lifelog.vault.storage import migrations
from lifelog.vault.storage.database import Database, remove
from lifelog.vault.storage.essentials import Essentials, note_removed
from lifelog.vault.storage.keys import KeyFile, make_keys
from lifelog.vault.storage.media import Media
from lifelog.vault.storage.opening import Opened, Secret, open_files
from lifelog.vault.storage.opening import require_vault as require_vault
from lifelog.vault.storage.opening import vault_exists as vault_exists
from lifelog.vault.storage.rotation import (
    commit_keys,
    read_keys,
    remove_other_databases,
    staged_database,
)
from lifelog.vault.storage.state import State
from lifelog.vault.undo import Edits, Stores
from lifelog_models.types import Role


def create_vault(
    home: Home, passphrase: str | None, show: Callable[[str], None] = lambda _: None
) -> str:
    """Make an empty vault, and return its recovery key. `show` gets that before it holds."""
    if vault_exists(home):
        raise LifelogError(f"{home.folder} holds a vault already.")
    keys = make_keys(passphrase)
    home.create()
    remove(staged := staged_database(home, keys.file))
    db = Database(staged, keys.database_key, migrations.scripts())
    State(db).spool_keys.set([new_key().hex()])
    Essentials.of(db).write(home.folder / keys.file.database, keys.database_key)
    db.close()
    show(keys.recovery_key)
    commit_keys(home, keys.file)
    return keys.recovery_key


class Vault:
    def __init__(self, home: Home, secret: Secret | Opened) -> None:
        opened = secret if isinstance(secret, Opened) else open_files(home, secret)
        self.home = home
        self.keys = opened.keys
        self.db = db = opened.db
        self._forgettings = 0
        # Counts what was forgotten or reworded. Work that began at another count may quote that.
        self.epoch = 0
        self.erasures = 0
        self.segments = Segments(db, home.indexes)
        self.changes = Changes(db, self.segments)
        self.state = State(db)
        self.backlog = Backlog(db)
        self.imports = Imports(db, self.state)
        self.queues = Queues(db)
        self.answers = Answers(db)
        self.media = Media(db, home.media)
        self.contents = FrameContents(db)
        self.vectors = VectorStore(db, self.changes)
        self.people = People(db, self.changes, self._renamed)
        self.graph = Graph(db, self.people)
        self.overview = Overview(db, self.people)
        self.prints = Prints(db)
        self.suggestions = Suggestions(db, self.people)
        self.listings = Listings(db)
        self.reminders = ReminderStore(db, self.changes)
        self.feedback = Feedback(db)
        self.records = Records(db, self.people, self.vectors, self.changes)
        self.versions = Versions(db, self.records, self.changes, self._reworded)
        self.removal = Removal(db, self.versions, self.changes, self.people.stats, self._removed)
        self.indexes = Indexes(db, self.people, self.changes, self.segments)
        self.edits = Edits(
            db,
            Stores(
                self.people,
                self.prints,
                self.suggestions,
                self.records,
                self.versions,
                self.removal,
                self.feedback,
                self.reminders,
                self.listings,
            ),
        )

    def close(self) -> None:
        if self.db.incidents:
            with suppress(LifelogError):
                self.incidents()
            self.db.incidents.clear()
        self.db.close()
        if self.db.read_only:
            shutil.rmtree(self.db.scratch, ignore_errors=True)

    def transaction(self) -> AbstractContextManager[None]:
        return self.db.transaction()

    def incidents(self) -> list[str]:
        """Return the damage that was met and dealt with since the last repair."""
        with self.db.lock:
            noted = self.state.incidents.get()
            incidents = sorted({*noted, *self.db.incidents})
            if incidents != noted and not self.db.read_only:
                self.state.incidents.set(incidents)
        return incidents

    @property
    def forgetting(self) -> int:
        """A count that changes with each forgetting. A copy begun at another may hold that."""
        return self._forgettings + self.erasures

    def outdate_copies(self) -> None:
        """Note that the owner has forgotten something, which any earlier copy may still hold."""
        self._forgettings += 1
        self.state.last_forgetting.set(new_id())
        self.state.replaced_outdated.set(True)

    def rewrite(self, keys: KeyFile | None = None, since: int | None = None) -> None:
        """Move to a new file under a new key, which leaves every deleted row behind.

        Reads and writes go on meanwhile. What was forgotten after the epoch `since`, by default
        the present one, leaves the erasure pending.
        """
        since = self.epoch if since is None else since
        with self.db.copying:
            former = self.keys
            self.media.sweep()
            self.segments.sweep()
            try:
                self._move(keys or former, since)
            except Damaged:
                if not self.db.mend():
                    raise
                self._move(keys or former, since)
            if former.vault != self.keys.vault:
                former.leave_keyring()

    def _move(self, keys: KeyFile, since: int) -> None:
        db = self.db
        key = new_key()
        keys = keys.sealing(self.keys.next_database, key)
        remove(path := self.home.folder / keys.database)
        try:
            with db.snapshot(following=True) as snapshot:
                essentials = Essentials.of(snapshot)
                essentials.write(db.path, db.key)
                essentials.write(path, key)
                snapshot.copy_to(path, key)
                if self.epoch == since:
                    snapshot.run("DELETE FROM state WHERE name = 'erasure_pending'")
                snapshot.catch_up()
                with db.lock:
                    snapshot.catch_up()
                    try:
                        commit_keys(self.home, keys)
                    finally:
                        # Whatever failed, writing must go on in the file that keys.json names.
                        if read_keys(self.home).database == keys.database:
                            self.keys = keys
                            db.switch_to(snapshot, path, key)
        finally:
            remove_other_databases(self.home, self.keys)

    def _reworded(self, ids: list[RecordId]) -> None:
        self.epoch += 1
        self.vectors.remove(ids, [Role.TEXT])

    def _renamed(self, ids: list[RecordId]) -> None:
        # Derived text is embedded with names in it.
        self.vectors.remove(self.records.derived_among(ids), [Role.TEXT])
        self.queues.set_summarized(ids, done=False)
        self.changes.note(ids)

    def _removed(self, ids: list[RecordId]) -> None:
        note_removed(self.db, ids)
        self.vectors.remove(ids)
        self.changes.note(ids)
        self.feedback.unlearn()
