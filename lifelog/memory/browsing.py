"""Light queries for views that show a small part of a large vault."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from lifelog.memory.database import ANY_OF, lived
from lifelog.memory.edits import REMEMBER
from lifelog.memory.record import Format, Kind
from lifelog.memory.vault import Vault
from lifelog.memory.words import plain

SENSED = "kind IN ('speech', 'sighting', 'frame')"
QUARTER_US = 900 * 10**6  # Every zone's midnight lies on a quarter of an hour.


@dataclass(frozen=True)
class Trace:
    """A record without its text."""

    id: str
    kind: Kind
    start: datetime
    end: datetime
    source: str
    entity: str | None
    media: bool


@dataclass(frozen=True)
class Usage:
    """In bytes."""

    audio: int
    pictures: int
    text: int  # The database, with its prints and vectors.


def _local(at: int) -> datetime:
    return lived(at, 0).astimezone()


def stamp(vault: Vault) -> tuple[int | None, ...]:
    """It differs after records have come or gone, and after the owner's edits."""
    sql = "SELECT (SELECT count(*) FROM records), count(*), max(added_at) FROM edits"
    return (*vault.db.run(sql)[0], vault.epoch)


def busy_days(vault: Vault, since: datetime, until: datetime) -> list[date]:
    sql = f"""SELECT DISTINCT start_at // {QUARTER_US} FROM records
        WHERE {SENSED} AND start_at >= ? AND start_at < ?"""
    return sorted({_local(n * QUARTER_US).date() for n in vault.db.column(sql, since, until)})


def last_busy_day(vault: Vault, before: datetime) -> date | None:
    at = vault.db.value(
        f"SELECT max(start_at) FROM records WHERE {SENSED} AND start_at < ?", before
    )
    return None if at is None else _local(at).date()


def import_starts(vault: Vault, imports: Sequence[str]) -> list[datetime]:
    sql = f"SELECT min(start_at) FROM clips WHERE import_id IN {ANY_OF} GROUP BY import_id"
    return [_local(at) for at in vault.db.column(sql, imports)]


def traces(vault: Vault, since: datetime, until: datetime) -> list[Trace]:
    """What was seen and heard, oldest first."""
    rows = vault.db.run(
        f"""SELECT id, kind, start_at, end_at, source, entity_id, key NOT NULL FROM records
        LEFT JOIN mentions ON mentions.record_id = id AND position = 0
        LEFT JOIN media ON media.record_id = id
        WHERE {SENSED} AND start_at >= ? AND start_at < ? ORDER BY start_at, added_at""",
        *(since, until),
    )
    return [Trace(i, Kind(k), _local(a), _local(b), *rest) for i, k, a, b, *rest in rows]


def last_met(vault: Vault) -> dict[str, datetime]:
    """For each entity."""
    sql = """SELECT entity_id, max(end_at) FROM mentions JOIN records ON id = record_id
        WHERE kind IN ('speech', 'sighting') GROUP BY entity_id"""
    return {entity: _local(at) for entity, at in vault.db.run(sql)}


def portraits(vault: Vault) -> dict[str, str]:
    """For each person, the sighting with the clearest face that still has its picture."""
    with vault.db.lock:
        rows = vault.db.run(
            """SELECT mentions.entity_id, arg_max(records.id, (coalesce(quality, 0), start_at))
            FROM records JOIN mentions ON mentions.record_id = records.id
            JOIN media ON media.record_id = records.id AND key NOT NULL
            LEFT JOIN prints ON prints.record_id = records.id
            WHERE kind = 'sighting' GROUP BY ALL ORDER BY max(coalesce(quality, 0))"""
        )
        return {vault.people.directory.person(entity): record for entity, record in rows}


def samples(vault: Vault, entities: Collection[str], kind: Kind, count: int) -> list[str]:
    """The latest first."""
    return vault.db.column(
        f"""SELECT id FROM records JOIN mentions ON id = record_id
        WHERE kind = ? AND entity_id IN {ANY_OF} ORDER BY start_at DESC, added_at DESC LIMIT ?""",
        *(kind, list(entities), count),
    )


def pinned(vault: Vault) -> list[str]:
    """Of any kind, the latest first."""
    return vault.db.column("SELECT id FROM records WHERE pinned ORDER BY start_at DESC")


def facts_with(vault: Vault, word: str) -> set[str]:
    """Those that have these letters in their text, or in the name of someone in them."""
    directory = vault.people.directory
    named = [e for e in directory.entities if plain(word) in plain(directory.label(e))]
    return set(
        vault.db.column(
            rf"""SELECT id FROM records WHERE kind = 'fact' AND (contains(
                lower(strip_accents(regexp_replace(text, '@\[\w+\]', '', 'g'))),
                lower(strip_accents(?)))
            OR id IN (SELECT record_id FROM mentions WHERE entity_id IN {ANY_OF}))""",
            *(word, named if plain(word) else []),
        )
    )


def edit_that_made(vault: Vault, ids: Sequence[str]) -> str | None:
    """The first change from chat that touched any of these records."""
    sql = f"""SELECT id FROM (SELECT id, added_at, unnest(touches) AS touched FROM edits
        WHERE action = ?) WHERE touched IN {ANY_OF} ORDER BY added_at LIMIT 1"""
    edit: str | None = vault.db.value(sql, REMEMBER, ids)
    return edit


def usage(vault: Vault) -> Usage:
    with vault.db.lock:
        sql = "SELECT format, sum(bytes) FROM media WHERE key NOT NULL GROUP BY format"
        media = dict(vault.db.run(sql))
        text = sum(f.stat().st_size for f in vault.home.folder.glob(f"{vault.keys.database}*"))
    return Usage(media.get(Format.OPUS, 0), media.get(Format.JPEG, 0), text)
