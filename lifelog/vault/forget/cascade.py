"""Follows the evidence links, to find all that goes with some records."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from lifelog.domain.ids import RecordId
from lifelog.domain.kinds import CONTENTLESS, DERIVED
from lifelog.domain.record import OWNER, Kind
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.storage.database import ANY_OF, Database


@dataclass(frozen=True)
class Choice:
    """The records that a request surely means, and those that it may mean."""

    sure: set[RecordId] = field(default_factory=set)
    doubtful: set[RecordId] = field(default_factory=set)

    def __or__(self, other: "Choice") -> "Choice":
        sure = self.sure | other.sure
        return Choice(sure, (self.doubtful | other.doubtful) - sure)


@dataclass(frozen=True)
class Reach:
    gone: frozenset[RecordId]
    trimmed: frozenset[RecordId]  # Facts that lose evidence, and that another occasion bears out.


def with_evidence(db: Database, ids: Collection[RecordId]) -> set[RecordId]:
    """Add the evidence of derived records, from which they could be quoted or written again."""
    found, new = set(ids), set(ids)
    while new:
        cited = db.column(
            f"""SELECT id FROM records WHERE NOT {kind_in(CONTENTLESS)} AND id IN (
                SELECT evidence_id FROM evidence WHERE position >= 0 AND record_id IN (
                    SELECT id FROM records WHERE {kind_in(DERIVED)} AND id IN {ANY_OF}))""",
            new,
        )
        new = set(cited) - found
        found |= new
    return found


def reach_of(
    db: Database,
    ids: Collection[RecordId],
    forgetting: bool,
    spared: Collection[RecordId] = (),
    changed: Collection[RecordId] = (),
) -> Reach:
    """Return the records with all that was derived from them, or from the `changed` ones.

    Only forgetting reaches chat, what the owner has edited or pinned, and former evidence.
    """
    gone = {*ids, *changed}
    trimmed = set[RecordId]()
    new = {*ids, *changed}
    staying = set(changed).difference(ids)
    while new:
        rows = db.run(
            f"""WITH lost AS {ANY_OF}, links AS (
                SELECT record_id FROM evidence
                WHERE evidence_id IN (FROM lost) AND (position >= 0 OR ?)
                UNION SELECT record_id FROM mentions WHERE via IN (FROM lost)
                -- A model may have taken words from anything that it was shown.
                UNION SELECT message_id FROM (SELECT message_id, unnest(found) AS id FROM steps)
                WHERE id IN (FROM lost)
                AND message_id IN (SELECT id FROM records WHERE written_by LIKE 'model:%'))
            SELECT id, kind, written_by, pinned OR outcome IN ('done', 'dismissed')
            FROM records WHERE id IN (FROM links)""",
            *(new, forgetting),
        )
        touched = {
            record: kind
            for record, kind, writer, handled in rows
            if record not in gone and record not in spared
            if forgetting or (kind != Kind.MESSAGE and writer != OWNER and not handled)
        }
        borne_out = _borne_out(db, [r for r in touched if touched[r] == Kind.FACT], gone)
        new = touched.keys() - borne_out
        gone = gone | new
        trimmed = (trimmed | borne_out) - new
    if staying:  # A changed record may itself be derived from one that goes.
        staying -= reach_of(db, ids, forgetting, spared).gone
    return Reach(frozenset(gone - staying), frozenset(trimmed))


def _borne_out(db: Database, facts: list[RecordId], gone: set[RecordId]) -> set[RecordId]:
    """Return the facts that another clip or message, of which nothing goes, attests too.

    Evidence taken over from a joined fact does not count, since that had other words.
    """
    whole: dict[tuple[RecordId, RecordId], bool] = defaultdict(lambda: True)
    borrowed = set()
    for fact, evidence, occasion, position in db.run(
        f"""SELECT record_id, id, coalesce(clip_id, id), position FROM evidence own
        JOIN records ON id = evidence_id WHERE record_id IN {ANY_OF} AND id NOT IN (
            SELECT evidence_id FROM evidence JOIN records joined ON joined.id = record_id
            WHERE joined.replaced_by = own.record_id AND joined.outcome = 'joined')""",
        facts,
    ):
        if position >= 0:
            whole[fact, occasion] &= evidence not in gone
        elif evidence in gone:
            borrowed.add(fact)
    return {fact for (fact, _), left in whole.items() if left} - borrowed
