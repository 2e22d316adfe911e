"""What the retention rules take. Age counts from when a record was stored."""

from datetime import datetime

from lifelog.domain.ids import RecordId
from lifelog.domain.kinds import DERIVED
from lifelog.domain.record import Format
from lifelog.vault.forget.erasure import erase
from lifelog.vault.storage.database import ANY_OF
from lifelog.vault.vault import Vault


def _held(condition: str) -> str:
    """SQL for the records that meet the condition, with all that they stand on."""
    return f"""WITH RECURSIVE held(id) AS (
            SELECT id FROM records WHERE {condition}
            UNION SELECT evidence_id FROM held JOIN evidence ON record_id = id AND position >= 0)
        FROM held"""


# Media that may go: not what is pinned, nor a photo that the owner has named a thing in.
EXPIRABLE = f"""FROM media JOIN records ON id = record_id WHERE key NOT NULL
    AND id NOT IN ({_held("pinned")}) AND id NOT IN (SELECT object_id FROM relations)"""


def expire_media(vault: Vault, kind: Format, before: datetime) -> None:
    with vault.transaction():
        _expire(
            vault,
            vault.db.column(f"SELECT id {EXPIRABLE} AND format = ? AND added_at < ?", kind, before),
        )


def bytes_used(vault: Vault) -> int:
    media = vault.db.value("SELECT coalesce(sum(bytes), 0) FROM media WHERE key NOT NULL")
    database = (vault.home.folder / vault.keys.database).stat().st_size
    return int(media) + database + vault.segments.bytes_used()


def free_media(vault: Vault, wanted_bytes: int) -> None:
    """Expire media until it fits, beginning with what was used or stored longest ago."""
    with vault.transaction():
        sql = f"""SELECT id {EXPIRABLE} QUALIFY sum(bytes) OVER (
            ORDER BY greatest(added_at, coalesce(used_at, 0)), id) - bytes < ?"""
        _expire(vault, vault.db.column(sql, wanted_bytes))


def expire_text(vault: Vault, before: datetime) -> None:
    """Derived records go with their evidence. What the owner stated stays, like what is pinned."""
    with vault.transaction():
        held = set(vault.db.column(_held("pinned OR (kind = 'fact' AND written_by = 'owner')")))
        old = vault.db.column(
            f"SELECT id FROM records WHERE added_at < ? AND kind NOT IN {ANY_OF}", before, DERIVED
        )
        if ids := set(old) - held:
            erase(vault, ids, spared=held)


def _expire(vault: Vault, ids: list[RecordId]) -> None:
    if ids:
        vault.db.run(f"UPDATE media SET key = NULL WHERE record_id IN {ANY_OF}", ids)
        vault.contents.drop(ids)
        vault.state.erasure_pending.set(True)
        vault.db.on_commit(lambda: vault.media.delete_files(ids))
