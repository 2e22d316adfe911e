"""Answers questions, holds conversations, and stores what the owner states."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import pairwise
from pathlib import Path

from lifelog.agenda.calendars import Events
from lifelog.dates.times import Clock
from lifelog.domain.ids import RecordId
from lifelog.domain.record import Filter, Kind, Record
from lifelog.llm.jobs import Job
from lifelog.notes.folder import NotesFolder
from lifelog.recall.answer.context import Callbacks, Reply
from lifelog.recall.answer.loop import Loop
from lifelog.recall.chat.chat import Answer, Chat, Message
from lifelog.recall.chat.orders import Order
from lifelog.recall.chat.starters import starters
from lifelog.recall.search.searcher import Searcher
from lifelog.service.diagnostics.trust import Trust
from lifelog.service.parts.search import load_photo
from lifelog.service.progress import Progress, quiet
from lifelog.settings.current import CurrentSettings
from lifelog.upkeep import summaries
from lifelog.upkeep.facts import Reviser
from lifelog.vault.index.embed import AT_ONCE, embed_missing
from lifelog.vault.records import browse
from lifelog.vault.vault import Vault
from lifelog_models.errors import ModelError
from lifelog_models.models import Models

ANSWERING = (Job.STEER, Job.WORD, Job.DESCRIBE)


@dataclass(frozen=True)
class Exchanged:
    question: Record
    answer: Answer


class Chats:
    def __init__(
        self,
        vault: Vault,
        models: Models,
        searcher: Searcher,
        reviser: Reviser,
        trust: Trust,
        obey: Callable[[Order], str],
        events: Events,
        notes: NotesFolder,
        settings: CurrentSettings,
        clock: Clock,
    ) -> None:
        """`obey` carries out an order such as "pause", and returns the reply to it."""
        self._vault = vault
        self._models = models
        self._searcher = searcher
        self._reviser = reviser
        self._trust = trust
        self._obey = obey
        self._events = events
        self._notes = notes
        self._settings = settings
        self._clock = clock

    def ask(
        self,
        question: str,
        conversation: str | None = None,
        progress: Progress = quiet,
        draft: Progress = quiet,
        image: Path | None = None,
        found: Progress = quiet,
    ) -> Answer:
        """Answer a question, and change no fact. `found` gets the evidence's ids early."""
        message = Message(question, conversation, load_photo(image))
        trust = partial(self._trust.allowed, ANSWERING, progress)
        return self._chat().reply(
            message, updating=False, trust=trust, callbacks=_callbacks(progress, draft, found)
        )

    def consult(self, question: str, progress: Progress = quiet) -> Reply:
        """Answer a question for another program. Nothing is stored."""
        trusted = self._trust.allowed(ANSWERING, progress)
        return self._chat().consult(question, trusted, Callbacks(progress, quiet))

    def send(
        self,
        text: str,
        conversation: str | None = None,
        progress: Progress = quiet,
        draft: Progress = quiet,
        image: Path | None = None,
        found: Progress = quiet,
    ) -> Answer:
        """Reply to any message: a question, a statement to store, or an order."""
        message = Message(text, conversation, load_photo(image))
        trust = partial(self._trust.allowed, (*ANSWERING, Job.EXTRACT), progress)
        return self._chat().reply(
            message, updating=True, trust=trust, callbacks=_callbacks(progress, draft, found)
        )

    def remember(
        self,
        text: str,
        at: datetime | None = None,
        image: Path | None = None,
        due: datetime | None = None,
        progress: Progress = quiet,
    ) -> Record:
        message = Message(text, None, load_photo(image))
        return self._chat().remember(message, at, due, self._trust.allowed([Job.EXTRACT], progress))

    def starters(self) -> list[str]:
        """Return a few questions that this memory can answer."""
        return starters(self._vault, self._clock())

    def conversations(self, count: int = 50) -> list[Record]:
        """Return the first message of each conversation, newest first."""
        return self._vault.records.get(self._vault.overview.chats(count))

    def conversation(self, conversation: str, count: int) -> list[Exchanged]:
        """Return a conversation's last exchanges, oldest first."""
        messages = self._vault.records.find(Filter((Kind.MESSAGE,), conversation=conversation))
        pairs = [
            (question, answer)
            for question, answer in pairwise(messages)
            if answer.is_answer and not question.is_answer
        ]
        return [self._exchanged(*pair) for pair in pairs[-count:]]

    def _exchanged(self, question: Record, answer: Record) -> Exchanged:
        vault = self._vault
        evidence = vault.records.get(answer.evidence)
        for place in [n for n, record in enumerate(evidence) if record.kind is Kind.FRAME][:1]:
            evidence[place] = replace(evidence[place], box=answer.box)  # Where a thing was seen.
        told = [record for record in evidence if question.id in record.evidence]
        steps = tuple(vault.answers.steps(answer.id))
        result = vault.answers.result(answer.id)
        cited = tuple(record for record in evidence if record not in told) if steps else ()
        made = [question.id, *(fact.id for fact in told if fact.evidence[0] == question.id)]
        return Exchanged(
            question,
            Answer(
                id=answer.id,
                answer=answer.text,
                answered=result.answered,
                citations=cited,
                steps=steps,
                quoted=result.quoted,
                conversation=str(answer.conversation),
                undo=browse.edit_that_made(vault, made) if told else None,
            ),
        )

    def _chat(self) -> Chat:
        stages = (self._vault, self._models, self._searcher)
        settings = self._settings.value
        loop = Loop(*stages, settings.rounds, events=self._events, by_policy=settings.search_policy)
        return Chat(*stages, loop, self._clock, self._revise, self._obey)

    def _revise(self, facts: Sequence[RecordId]) -> None:
        embed_missing(self._vault, self._models, AT_ONCE)
        with suppress(ModelError):  # Upkeep will judge them later.
            # First, since an exam that is under way would wait for the question to end.
            self._trust.examiner.trusted(Job.JUDGE)
            with self._models.question():
                for _ in self._reviser.steps(facts):
                    pass
        summaries.repair(self._vault)
        self._notes.correct()


def _callbacks(progress: Progress, draft: Progress, found: Progress) -> Callbacks:
    return Callbacks(progress, draft, lambda records: found(" ".join(r.id for r in records)))
