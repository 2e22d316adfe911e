"""Gives records their vectors."""

from collections.abc import Sequence

from lifelog.domain.ids import RecordId
from lifelog.domain.record import Kind, Record
from lifelog.errors import LifelogError
from lifelog.logs import tolerating
from lifelog.vault.vault import Vault
from lifelog_models.models import Models
from lifelog_models.types import Role

BATCH = 64
AT_ONCE = 512  # While someone waits. Naming a person can leave a year of records without a vector.


def embed(vault: Vault, models: Models, records: Sequence[Record]) -> None:
    """Embed records that were just stored. `embed_missing` finds any that fail here."""
    frames = [record for record in records if record.kind is Kind.FRAME]
    for role, some in ((Role.TEXT, [r for r in records if r.text]), (Role.PICTURES, frames)):
        _embed(vault, models, role, [record.id for record in some])


def embed_missing(vault: Vault, models: Models, most: int | None = None) -> None:
    """Catch up after a crash, a correction or a change of model, the newest records first."""
    for role in (Role.TEXT, Role.PICTURES):
        if model := models.name(role):
            ids = vault.vectors.missing(role, model)[:most]
            for start in range(0, len(ids), BATCH):
                _embed(vault, models, role, ids[start : start + BATCH])


def _embed(vault: Vault, models: Models, role: Role, ids: list[RecordId]) -> None:
    model = models.name(role)
    records = vault.records.get(ids) if model else []  # Some may have been forgotten since.
    if not records or not model:
        return
    pictures = {}
    if role is Role.PICTURES:  # One that is damaged must not cost the others their vectors.
        pictures = vault.media.readable(record.id for record in records)
        if not (records := [record for record in records if record.id in pictures]):
            return
    ids, texts = [record.id for record in records], [record.text for record in records]
    vectors = None
    with tolerating(f"embedding {role}", LifelogError):
        if role is Role.TEXT:
            vectors = models.embed_texts(texts)
        else:
            vectors = models.embed_pictures(list(pictures.values()))
    with vault.transaction():
        # A correction may have changed a name meanwhile. They then stay missing, for the next time.
        if vectors is not None and texts == [record.text for record in vault.records.get(ids)]:
            vault.vectors.add(role, model, ids, vectors)
