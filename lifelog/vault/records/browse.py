"""Light queries for views that show a small part of a large vault."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.kinds import HAS_PERSON, SENSED
from lifelog.domain.names import name_contains
from lifelog.domain.record import Format, Kind
from lifelog.text.terms import plain
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.storage.database import ANY_OF, from_micros
from lifelog.vault.undo import REMEMBER
from lifelog.vault.vault import Vault

QUARTER_US = 900 * 10**6  # Every zone's midnight lies on a quarter of an hour.


@dataclass(frozen=True)
class Trace:
    """A record without its text."""

    id: RecordId
    kind: Kind
    start: datetime
    end: datetime
    source: str
    entity: EntityId | None
    media: bool


@dataclass(frozen=True, order=True)
class Portrait:
    """The greater is the better."""

    quality: float
    start: int
    sighting: RecordId


@dataclass(frozen=True)
class Usage:
    """In bytes."""

    audio: int
    pictures: int
    text: int  # The database, with its prints and vectors.


def _local(at: int) -> datetime:
    return from_micros(at, 0).astimezone()


def stamp(vault: Vault) -> tuple[int | None, ...]:
    """Return a value that changes when records come or go, and with the owner's edits."""
    sql = "SELECT (SELECT count(*) FROM records), count(*), max(added_at) FROM edits"
    return (*vault.db.run(sql)[0], vault.epoch)


def busy_days(vault: Vault, since: datetime, until: datetime) -> list[date]:
    sql = f"""SELECT DISTINCT start_at // {QUARTER_US} FROM records
        WHERE {kind_in(SENSED)} AND start_at >= ? AND start_at < ?"""
    return sorted({_local(n * QUARTER_US).date() for n in vault.db.column(sql, since, until)})


def last_busy_day(vault: Vault, before: datetime) -> date | None:
    at = vault.db.value(
        f"SELECT max(start_at) FROM records WHERE {kind_in(SENSED)} AND start_at < ?", before
    )
    return None if at is None else _local(at).date()


def import_starts(vault: Vault, imports: Sequence[str]) -> list[datetime]:
    sql = f"SELECT min(start_at) FROM clips WHERE import_id IN {ANY_OF} GROUP BY import_id"
    return [_local(at) for at in vault.db.column(sql, imports)]


def _id_range(vault: Vault, test: str, *parameters: object) -> tuple[str | None, str | None]:
    """Return the lowest and highest matching id, which lets DuckDB prune row groups in joins."""
    sql = f"SELECT min(id), max(id) FROM records WHERE {test}"
    first, last = vault.db.run(sql, *parameters)[0]
    return first, last


def traces(vault: Vault, since: datetime, until: datetime) -> list[Trace]:
    """Return what was seen and heard, oldest first."""
    test = f"{kind_in(SENSED)} AND start_at >= $1 AND start_at < $2"
    with vault.db.lock:
        rows = vault.db.run(
            f"""SELECT id, kind, start_at, end_at, source, entity_id, key NOT NULL FROM records
            LEFT JOIN (FROM mentions WHERE record_id BETWEEN $3 AND $4 AND position = 0) who
                ON who.record_id = id
            LEFT JOIN (FROM media WHERE record_id BETWEEN $3 AND $4) kept ON kept.record_id = id
            WHERE {test} ORDER BY start_at, added_at""",
            *(since, until, *_id_range(vault, test, since, until)),
        )
    return [Trace(i, Kind(k), _local(a), _local(b), *rest) for i, k, a, b, *rest in rows]


def last_met(vault: Vault, after: int) -> dict[EntityId, datetime]:
    """Return when each entity was last met, among records stored after `after` microseconds."""
    sql = f"""WITH part AS MATERIALIZED (
            SELECT id, end_at FROM records WHERE {kind_in(HAS_PERSON)} AND added_at > ?)
        SELECT entity_id, max(end_at) FROM mentions JOIN part ON id = record_id GROUP BY 1"""
    return {entity: _local(at) for entity, at in vault.db.run(sql, after)}


def portraits(vault: Vault, after: int) -> dict[EntityId, Portrait]:
    """Return each entity's clearest face that has its picture, among those stored after that."""
    test = "kind = 'sighting' AND added_at > $1"
    with vault.db.lock:
        rows = vault.db.run(
            f"""WITH part AS MATERIALIZED (SELECT id, start_at FROM records WHERE {test})
            SELECT who.entity_id, max((coalesce(quality, 0), start_at, part.id)) FROM part
            JOIN (FROM mentions WHERE record_id BETWEEN $2 AND $3) who ON who.record_id = part.id
            JOIN (FROM media WHERE record_id BETWEEN $2 AND $3 AND key NOT NULL) kept
                ON kept.record_id = part.id
            LEFT JOIN (FROM prints WHERE record_id BETWEEN $2 AND $3) face
                ON face.record_id = part.id
            GROUP BY 1""",
            *(after, *_id_range(vault, test, after)),
        )
    return {entity: Portrait(*best) for entity, best in rows}


def samples(vault: Vault, entities: Collection[EntityId], kind: Kind, count: int) -> list[RecordId]:
    """Return the entities' sightings or turns, the latest first."""
    return vault.db.column(
        f"""SELECT id FROM records JOIN mentions ON id = record_id
        WHERE kind = ? AND entity_id IN {ANY_OF} ORDER BY start_at DESC, added_at DESC LIMIT ?""",
        *(kind, list(entities), count),
    )


def spans_of_talk(vault: Vault, after: datetime) -> list[tuple[datetime, datetime]]:
    """Return, for each day, the span of the turns that were stored after a time."""
    sql = f"""SELECT min(start_at), max(end_at) + 1 FROM records
        WHERE kind = 'speech' AND added_at >= ? GROUP BY start_at // {96 * QUARTER_US}"""
    return [(_local(since), _local(until)) for since, until in vault.db.run(sql, after)]


def pinned(vault: Vault) -> list[RecordId]:
    """Return the pinned records of any kind, the latest first."""
    return vault.db.column("SELECT id FROM records WHERE pinned ORDER BY start_at DESC")


def facts_with(vault: Vault, word: str) -> set[RecordId]:
    """Return the facts that have these letters in their text, or in a person's name."""
    directory = vault.people.directory
    named = [e for e in directory.entities if name_contains(directory.label(e), word)]
    return set(
        vault.db.column(
            rf"""SELECT id FROM records WHERE kind = 'fact' AND (contains(
                lower(strip_accents(regexp_replace(text, '@\[\w+\]', '', 'g'))),
                lower(strip_accents(?)))
            OR id IN (SELECT record_id FROM mentions WHERE entity_id IN {ANY_OF}))""",
            *(word, named if plain(word) else []),
        )
    )


def last_edit(vault: Vault) -> str | None:
    edit: str | None = vault.db.value("SELECT arg_max(id, added_at) FROM edits")
    return edit


def edits_after(vault: Vault, edit: str | None) -> list[str]:
    sql = """SELECT id FROM edits
        WHERE added_at > coalesce((SELECT added_at FROM edits WHERE id = ?), -1)"""
    return vault.db.column(sql, edit)


def edit_that_made(vault: Vault, ids: Sequence[RecordId]) -> str | None:
    """Return the first change from chat that touched any of these records."""
    sql = f"""SELECT id FROM (SELECT id, added_at, unnest(touches) AS touched FROM edits
        WHERE action = ?) WHERE touched IN {ANY_OF} ORDER BY added_at LIMIT 1"""
    edit: str | None = vault.db.value(sql, REMEMBER, ids)
    return edit


def usage(vault: Vault) -> Usage:
    with vault.db.lock:
        sql = "SELECT format, sum(bytes) FROM media WHERE key NOT NULL GROUP BY format"
        media = dict(vault.db.run(sql))
        text = sum(f.stat().st_size for f in vault.home.folder.glob(f"{vault.keys.database}*"))
        text += vault.segments.bytes_used()
    return Usage(media.get(Format.OPUS, 0), media.get(Format.JPEG, 0), text)
