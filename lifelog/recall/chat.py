"""The owner's side of the memory: questions, answers and stated facts, kept as messages."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import datetime

from lifelog.errors import LifelogError
from lifelog.jobs import Job
from lifelog.memory.embedding import embed
from lifelog.memory.record import CHAT, OWNER, Filter, Kind, Record, Step, new_id
from lifelog.memory.vault import Vault
from lifelog.recall.inquiry import Inquiry
from lifelog.recall.loop import Loop
from lifelog.times import Clock
from lifelog_models.models import Models

MAX_CHARACTERS = 10_000


@dataclass(frozen=True)
class Answer:
    id: str
    answer: str
    answered: bool
    citations: tuple[Record, ...]
    steps: tuple[Step, ...]
    conversation: str


class Chat:
    def __init__(self, vault: Vault, models: Models, rounds: int, clock: Clock) -> None:
        self._vault, self._models, self._clock = vault, models, clock
        self._loop = Loop(vault, models, rounds)

    def ask(
        self,
        question: str,
        conversation: str | None,
        trusted: Collection[Job],
        progress: Callable[[str], None],
    ) -> Answer:
        records, conversation = self._vault.records, conversation or new_id()
        asked = _from_owner(question, self._clock(), conversation)
        history = records.find(Filter((Kind.MESSAGE,), conversation=conversation))
        with self._models.question():
            reply, steps = self._loop.run(
                Inquiry(asked.text, asked.start, history), trusted, progress
            )
        now, cited = self._clock(), tuple(record.id for record in reply.citations)
        answer = replace(
            asked,
            id=new_id(),
            start=now,
            end=now,
            text=reply.text,
            evidence=cited,
            category="answer",
            written_by=reply.written_by,
        )
        with self._vault.transaction():
            records.add([asked, answer])
            records.add_steps(answer.id, steps)
        return Answer(
            answer.id, reply.text, bool(cited), reply.citations, tuple(steps), conversation
        )

    def remember(self, text: str, at: datetime | None) -> Record:
        """A fact in the owner's own words, with the message as its evidence."""
        told = _from_owner(text, at or self._clock(), None)
        fact = replace(told, id=new_id(), kind=Kind.FACT, evidence=(told.id,))
        self._vault.records.add([told, fact])
        embed(self._vault, self._models, [fact])
        return self._vault.records.get([fact.id])[0]


def _from_owner(text: str, when: datetime, conversation: str | None) -> Record:
    if not 0 < len(text := text.strip()) <= MAX_CHARACTERS:
        raise LifelogError(f"A message has 1 to {MAX_CHARACTERS:,} characters.")
    return Record(
        kind=Kind.MESSAGE,
        start=when,
        end=when,
        text=text,
        source=CHAT,
        written_by=OWNER,
        conversation=conversation,
    )
