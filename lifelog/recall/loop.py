"""Rounds of search, and then an answer."""

from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from lifelog.errors import LifelogError
from lifelog.jobs import Job
from lifelog.logs import log_failure
from lifelog.memory.record import Filter, Kind, Step
from lifelog.memory.vault import Vault
from lifelog.recall.inquiry import NOT_FOUND, Inquiry, Reply
from lifelog.recall.quoting import quote
from lifelog.recall.search import Finder
from lifelog.recall.steering import next_move
from lifelog.recall.wording import word
from lifelog_models.errors import ModelError
from lifelog_models.models import Models

HITS_PER_SEARCH = 8
PICTURES_SHOWN = 2


class Loop:
    def __init__(self, vault: Vault, models: Models, rounds: int) -> None:
        self._vault, self._models, self._rounds = vault, models, rounds
        self._finder = Finder(vault, models)

    def run(
        self, inquiry: Inquiry, trusted: Collection[Job], progress: Callable[[str], None]
    ) -> tuple[Reply, list[Step]]:
        directory = self._vault.people.directory
        people = [n for p in directory.people for n in (directory.label(p), *directory.aliases(p))]
        reply = None
        # The first round is always the question itself: no model is needed to think of that.
        self._search(inquiry, inquiry.question, Filter(), progress)
        try:
            if Job.STEER in trusted:
                self._steer(inquiry, progress)
            if not inquiry.shown:
                reply = NOT_FOUND
            elif Job.WORD in trusted:
                progress("Writing the answer")
                pictures = self._pictures(inquiry) if Job.DESCRIBE in trusted else {}
                reply = word(inquiry, self._models, pictures, people)
        except ModelError as error:
            log_failure("answering", error)
        steps = [
            Step("search", query, tuple(hit.record.id for hit in hits))
            for query, hits in inquiry.searches
        ]
        return reply or quote(inquiry, people, directory.with_names(inquiry.question)), steps

    def _steer(self, inquiry: Inquiry, progress: Callable[[str], None]) -> None:
        tried = {(inquiry.question.casefold(), Filter())}
        while len(inquiry.searches) < self._rounds:
            move = next_move(inquiry, self._models)
            if not move or move.action == "answer" or not (query := move.query.strip()):
                return
            where = Filter(since=_midnight(move.since, 0), until=_midnight(move.until, 1))
            if (query.casefold(), where) in tried:
                return
            tried.add((query.casefold(), where))
            self._search(inquiry, query, where, progress)

    def _search(
        self, inquiry: Inquiry, query: str, where: Filter, progress: Callable[[str], None]
    ) -> None:
        progress("Searching again" if inquiry.searches else "Searching")
        seen = [hit.record.id for _, hits in inquiry.searches for hit in hits]
        inquiry.searches.append(
            (query, self._finder.search(query, HITS_PER_SEARCH, where, seen=seen))
        )

    def _pictures(self, inquiry: Inquiry) -> dict[str, bytes]:
        pictures = {}
        for frame in [record for record in inquiry.shown if record.kind is Kind.FRAME][
            :PICTURES_SHOWN
        ]:
            with suppress(LifelogError):
                pictures[frame.id] = self._vault.media.read(frame.id)
        return pictures


def _midnight(day: str, days_later: int) -> datetime | None:
    try:
        return datetime.combine(
            date.fromisoformat(day) + timedelta(days_later), time()
        ).astimezone()
    except (ValueError, OverflowError, OSError):
        return None
