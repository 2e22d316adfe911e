"""The Python API. It reads the memory, and leaves no trace in it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from lifelog.dates.times import now, parse_period
from lifelog.domain.kinds import LISTED
from lifelog.domain.record import Filter, Kind, Record
from lifelog.errors import LifelogError
from lifelog.home import Home
from lifelog.service.ipc.host import Access
from lifelog.service.ipc.remote import Client
from lifelog.service.ipc.session import Session
from lifelog.service.progress import quiet
from lifelog.vault.people.store import Person
from lifelog_models.errors import ModelError

__all__ = ["Answer", "Kind", "LifelogError", "Memory", "Person", "Record", "connect"]

MOST_FOUND = 10_000


@dataclass(frozen=True)
class Answer:
    answer: str
    answered: bool  # If not, `answer` says why.
    citations: tuple[Record, ...]


class Memory:
    """What `connect` gives.

    A time is a datetime, ISO 8601 or words such as "yesterday 15:00", and is local unless it has an
    offset. A person is an id, a name or an alias.
    """

    def __init__(self, service: Client) -> None:
        self._connected: Client | None = service

    def search(
        self,
        query: str,
        *,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        person: str | None = None,
        kinds: Iterable[Kind | str] = (),
        limit: int = 10,
    ) -> list[Record]:
        """Find records by meaning or words, best first."""
        if not 1 <= limit <= MOST_FOUND:
            raise LifelogError(f"A search gives 1 to {MOST_FOUND:,} records.")
        with self._service() as service:
            return service.search.records(query, limit, _filter(since, until, person, kinds))

    def timeline(
        self,
        *,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        person: str | None = None,
        kinds: Iterable[Kind | str] = (),
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Record]:
        """List records, oldest first. Frames and messages are left out unless `kinds` has them."""
        if offset < 0 or (limit is not None and limit < 1):
            raise LifelogError("The limit is at least 1, and the offset at least 0.")
        with self._service() as service:
            return service.records.page(
                _filter(since, until, person, kinds or LISTED), offset, limit
            )

    def ask(self, question: str) -> Answer:
        """Answer from the memory. The question is not kept, and nothing is learned from it."""
        with self._service() as service:
            # With someone following its progress, a long call gives way to a starting app.
            reply = service.chat.consult(question, progress=quiet)
        return Answer(reply.text, reply.answered and bool(reply.citations), reply.citations)

    def people(self) -> list[Person]:
        """Return everyone who was seen, heard or enrolled."""
        with self._service() as service:
            return service.people.all()

    @contextmanager
    def _service(self) -> Iterator[Client]:
        if not self._connected:
            raise LifelogError("This memory is closed. Use it within `with lifelog.connect()`.")
        try:
            yield self._connected
        except ModelError as error:  # The API has one root exception.
            raise LifelogError(str(error)) from None


@contextmanager
def connect(
    home: str | os.PathLike[str] | None = None, *, passphrase: str | None = None
) -> Iterator[Memory]:
    """Reach the memory through the running app, or else open its vault for the block.

    `home` and `passphrase` stand in for LIFELOG_HOME and LIFELOG_PASSPHRASE. It never prompts.
    """
    place = Home.from_environment()
    if home is not None:
        place = replace(place, folder=Path(home).expanduser().absolute())
    secret = passphrase or os.environ.get("LIFELOG_PASSPHRASE") or None
    with Session(place, Access(secret)) as service:
        memory = Memory(service)
        try:
            yield memory
        finally:
            memory._connected = None  # A later call would take the vault and never give it back.


def _filter(
    since: datetime | str | None,
    until: datetime | str | None,
    person: str | None,
    kinds: Iterable[Kind | str],
) -> Filter:
    start, end = parse_period(str(since) if since else None, str(until) if until else None, now())
    if start and end and end <= start:
        raise LifelogError("`until` is not after `since`. A day alone means its beginning.")
    try:
        wanted = tuple(
            Kind(kind.lower()) for kind in ([kinds] if isinstance(kinds, str) else kinds)
        )
    except ValueError:
        raise LifelogError(f"A kind is one of {', '.join(Kind)}.") from None
    return Filter(wanted, start, end, person or None)
