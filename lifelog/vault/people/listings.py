"""Stores how the owner wants people listed: hidden or not, and with which portrait."""

from lifelog.domain.ids import EntityId, RecordId
from lifelog.vault.storage.database import Database


class Listings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, entity: EntityId) -> tuple[bool, RecordId | None]:
        """Return whether the entity is hidden, and its chosen portrait."""
        rows = self._db.run("SELECT hidden, portrait FROM listings WHERE entity_id = ?", entity)
        return rows[0] if rows else (False, None)

    def set(self, entity: EntityId, hidden: bool, portrait: RecordId | None) -> None:
        self._db.run("INSERT OR REPLACE INTO listings VALUES (?, ?, ?)", entity, hidden, portrait)

    def hidden(self) -> list[EntityId]:
        return self._db.column("SELECT entity_id FROM listings WHERE hidden")

    def portraits(self) -> list[tuple[EntityId, RecordId]]:
        """Return each entity with its chosen sighting, unless that has lost its picture."""
        return self._db.run(
            """SELECT entity_id, portrait FROM listings
            WHERE portrait IN (SELECT record_id FROM media WHERE key NOT NULL)"""
        )
