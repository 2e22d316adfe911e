"""Tells which days have changed, without reading their records."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from lifelog.domain.ids import EntityId
from lifelog.domain.kinds import HAS_PERSON
from lifelog.vault.records.browse import QUARTER_US
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.storage.database import from_micros
from lifelog.vault.vault import Vault

WORDED = """(kind IN ('speech', 'sighting', 'fact') OR category = 'conversation'
    OR (kind = 'writing' AND category IS NULL))"""
SHOWN = f"{WORDED} AND coalesce(outcome, '') NOT IN ('dismissed', 'joined')"
CONTENTS = f"""SELECT start_at // {QUARTER_US},
        bit_xor(hash(id, text, start_at, end_at, status, outcome, due_at, category))
    FROM records WHERE {SHOWN} GROUP BY 1"""
# A sighting can last past midnight, so the quarter of its end counts too.
PEOPLE = f"""SELECT quarter, entity_id, bool_or(met), bit_xor(hash(id, position, end_at)) FROM (
        SELECT id, end_at, {kind_in(HAS_PERSON)} AS met, unnest(list_distinct(
            [start_at // {QUARTER_US}, if(met, end_at, start_at) // {QUARTER_US}])) AS quarter
        FROM records WHERE {SHOWN})
    JOIN mentions ON id = record_id GROUP BY 1, 2"""


@dataclass(frozen=True)
class DayVersion:
    digest: str  # It changes with the day's records, and with the names of their people.
    met: frozenset[EntityId]


def day_versions(vault: Vault) -> dict[date, DayVersion]:
    parts, met = defaultdict[date, list[str]](list), defaultdict[date, set[EntityId]](set)
    with vault.db.lock:
        contents, people = vault.db.run(CONTENTS), vault.db.run(PEOPLE)
        directory = vault.people.directory
    quarters = {row[0] for row in (*contents, *people)}
    days = {
        quarter: from_micros(quarter * QUARTER_US, 0).astimezone().date() for quarter in quarters
    }
    for quarter, digest in contents:
        parts[days[quarter]].append(str(digest))
    for quarter, entity, present, digest in people:
        person = directory.person(entity)
        parts[days[quarter]].append(f"{digest} {person} {directory.label(person)}")
        if present:
            met[days[quarter]].add(person)
    return {
        day: DayVersion(vault.imports.digest("\n".join(sorted(own))), frozenset(met[day]))
        for day, own in parts.items()
    }
