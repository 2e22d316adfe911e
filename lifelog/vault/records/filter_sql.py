"""A filter as SQL over the table `records`."""

from collections.abc import Iterable
from typing import Any

from lifelog.domain.ids import EntityId
from lifelog.domain.people import Directory
from lifelog.domain.record import Filter, Kind, Outcome
from lifelog.vault.storage.database import ANY_OF

Condition = tuple[Any, ...]  # SQL, and then its parameters.

PICTURED = "kind = 'frame' AND id IN (SELECT record_id FROM media WHERE key NOT NULL)"
# Facts of which every occasion, a clip or a message, has one of the given entities speaking.
OVERHEARD = f"""SELECT record FROM (
        SELECT evidence.record_id AS record, bool_or(entity_id IN {ANY_OF}) AS theirs FROM evidence
        JOIN records cited ON cited.id = evidence_id AND cited.kind IN ('speech', 'message')
            AND evidence.position >= 0
        LEFT JOIN mentions ON mentions.record_id = cited.id
        WHERE evidence.record_id IN (
            SELECT id FROM records WHERE kind = 'fact' AND written_by != 'owner' AND {{}})
        GROUP BY record, coalesce(cited.clip_id, cited.id)
    ) GROUP BY record HAVING bool_and(coalesce(theirs, false))"""


def kind_in(kinds: Iterable[Kind]) -> str:
    """Return a test of the column `kind`. Literals let the scan itself apply it."""
    return f"kind IN ({', '.join(repr(Kind(kind).value) for kind in kinds)})"


def condition(where: Filter, directory: Directory, within: Condition = ("true",)) -> Condition:
    tests = {
        "end_at >= ?": where.since,
        "start_at < ?": where.until,
        f"id IN (SELECT record_id FROM mentions WHERE entity_id IN {ANY_OF})": where.person
        and directory.members(EntityId(where.person)),
        "clip_id = ?": where.clip,
        "conversation_id = ?": where.conversation,
        f"status IN {ANY_OF}": where.statuses,
        f"replaced_by IN {ANY_OF}": where.replaced_by,
        "category = ?": where.category,
        "(outcome IS NULL OR outcome = ?)": where.counting and Outcome.DONE,
    }
    given = {test: value for test, value in tests.items() if value}
    kinds = [kind_in(where.kinds)] if where.kinds else []
    sql = " AND ".join([within[0], *kinds, *given])
    parameters = *within[1:], *given.values()
    # Decided on reading, so that marking a voice and undoing that both reach the past.
    if (televisions := directory.televisions) and Kind.FACT in (where.kinds or Kind):
        heard = OVERHEARD.format(sql)
        return f"{sql} AND id NOT IN ({heard})", *parameters, televisions, *parameters
    return sql, *parameters
