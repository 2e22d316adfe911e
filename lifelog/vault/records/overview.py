"""Overviews of the records: who was there in a period, when recording began, and the chats."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime, timedelta

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.kinds import HAS_PERSON
from lifelog.domain.people import Standing
from lifelog.domain.presence import Presence, Visit
from lifelog.vault.people.store import People
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.storage.database import Database, from_micros, micros

ONE_TALK = timedelta(minutes=5)  # Turns further apart than this are no neighbours.
ONE_VISIT = timedelta(minutes=10)  # Someone who is unseen and unheard for longer has left.


class Overview:
    def __init__(self, db: Database, people: People) -> None:
        self._db, self._people = db, people

    def presence(self, since: datetime, until: datetime) -> list[Presence]:
        """Return everyone seen or heard, in the order of their coming."""
        with self._db.lock:
            rows = self._db.run(
                f"""SELECT entity_id, id, kind = 'speech', greatest(start_at, $1), least(end_at, $2)
                FROM records JOIN mentions ON id = record_id
                WHERE {kind_in(HAS_PERSON)} AND end_at >= $1 AND start_at < $2
                ORDER BY start_at, added_at""",
                *(micros(since), micros(until)),
            )
            directory = self._people.directory
        visits: dict[EntityId, list[Visit]] = defaultdict(list)
        turns: dict[EntityId, int] = defaultdict(int)
        for entity, record, spoke, start, end in rows:
            if directory.standing(entity) is not Standing.TELEVISION:
                own = visits[person := directory.person(entity)]
                visit = Visit(
                    from_micros(start, 0).astimezone(), from_micros(end, 0).astimezone(), record
                )
                if own and visit.start - own[-1].end <= ONE_VISIT:
                    own[-1] = replace(own[-1], end=max(own[-1].end, visit.end))
                else:
                    own.append(visit)
                turns[person] += spoke
        return [Presence(p, directory.label(p), tuple(visits[p]), turns[p]) for p in visits]

    def first_recorded(self) -> datetime | None:
        """Return when live capture first left anything."""
        first = self._db.value(
            "SELECT min(start_at) FROM records WHERE source = 'live' AND kind != 'summary'"
        )
        return None if first is None else from_micros(first, 0)

    def chats(self, count: int) -> list[RecordId]:
        """Return the first message of each conversation in chat, the latest conversation first."""
        return self._db.column(
            """SELECT arg_min(id, added_at) FROM records
            WHERE kind = 'message' AND conversation_id NOT NULL
            GROUP BY conversation_id ORDER BY max(added_at) DESC LIMIT ?""",
            count,
        )
