"""The vault: one encrypted database, with its media and the indexes over it."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path

from lifelog.errors import LifelogError, NoVault
from lifelog.home import Home
from lifelog.memory import migrations
from lifelog.memory.database import Database
from lifelog.memory.edits import Edits
from lifelog.memory.keys import KeyFile, make_keys
from lifelog.memory.ledger import Ledger
from lifelog.memory.media import Media
from lifelog.memory.people import People
from lifelog.memory.prints import Prints
from lifelog.memory.record import Filter
from lifelog.memory.records import Records
from lifelog.memory.state import State
from lifelog.memory.suggestions import Suggestions
from lifelog.memory.vectors import VectorStore
from lifelog.memory.words import WordIndex
from lifelog.sealing import new_key


def vault_exists(home: Home) -> bool:
    return home.keys.exists() or any(home.folder.glob("vault-*.duckdb"))


def create_vault(home: Home, passphrase: str | None) -> str:
    """Make an empty vault, and return its recovery key."""
    if vault_exists(home):
        raise LifelogError(f"{home.folder} holds a vault already.")
    keys = make_keys(passphrase)
    home.create()
    # Writing keys.json is the commit. After a crash beyond that, `Vault` does the renaming.
    staged = _staged(home.folder / keys.file.database)
    for leftover in (staged, staged.with_name(staged.name + ".wal")):
        leftover.unlink(missing_ok=True)
    db = Database(staged, keys.database_key, migrations.scripts())
    State(db).set("spool_key", new_key().hex())
    db.close()
    keys.file.write(home.keys)
    staged.rename(home.folder / keys.file.database)
    return keys.recovery_key


def _staged(database: Path) -> Path:
    return database.with_name(database.name + ".new")


class Vault:
    def __init__(self, home: Home, secret: str | None) -> None:
        if not vault_exists(home):
            raise NoVault(f"Nothing is remembered in {home.folder} yet. Record or import first.")
        if not home.keys.exists():
            raise LifelogError(f"{home.keys} is missing, and the vault needs it. Restore it.")
        keys = KeyFile.read(home.keys)
        key, path = keys.database_key(secret), home.folder / keys.database
        if not path.exists():
            if not _staged(path).exists():
                raise LifelogError(f"{path} is missing. Restore it from a copy.")
            _staged(path).rename(path)
        self._db = db = Database(path, key, migrations.scripts())
        self._words: WordIndex | None = None
        self.state = State(db)
        self.ledger = Ledger(db)
        self.media = Media(db, home.media)
        self.vectors = VectorStore(db)
        self.people = People(db, self._renamed)
        self.prints = Prints(db)
        self.suggestions = Suggestions(db, self.people)
        self.edits = Edits(db, self.people, self.prints, self.suggestions)
        self.records = Records(db, self.people, self._changed)

    def close(self) -> None:
        self._db.close()

    def transaction(self) -> AbstractContextManager[None]:
        return self._db.transaction()

    def with_terms(self, terms: Collection[str], count: int, among: Collection[str]) -> list[str]:
        """Record ids by BM25, the best first. The first search pays for the index."""
        with self._db.lock:
            if self._words is None:
                words = WordIndex()
                words.put(self.records.find(Filter()))
                self._words = words
            return self._words.search(terms, count, among)

    def _changed(self, ids: list[str]) -> None:
        if self._words:
            self._words.put(self.records.get(ids))

    def _renamed(self, ids: list[str]) -> None:
        self.vectors.outdate(ids)
        self._db.on_commit(lambda: self._changed(ids))
