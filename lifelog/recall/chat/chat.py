"""The owner's side of the memory: questions, answers and statements, kept as messages."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from lifelog.dates.times import Clock
from lifelog.domain.ids import RecordId, new_id, new_record_id
from lifelog.domain.record import (
    ANSWER,
    Filter,
    Format,
    Kind,
    Record,
    Step,
)
from lifelog.errors import LifelogError
from lifelog.llm.jobs import Job
from lifelog.recall.answer.context import Callbacks, Inquiry, Reply
from lifelog.recall.answer.loop import Loop
from lifelog.recall.chat.forgetting import unwanted
from lifelog.recall.chat.orders import Obey, Order, order_in
from lifelog.recall.chat.reader import OFFER, Plan, Reader
from lifelog.recall.chat.store_facts import Change, Told, changes_of, from_owner, store_told
from lifelog.recall.search.searcher import Searcher
from lifelog.vault.forget.select import Selection
from lifelog.vault.records.answers import Result
from lifelog.vault.vault import Vault
from lifelog_models.models import Models

Trust = Callable[[], Collection[Job]]
SILENCE = Reply("")
ATTEMPTS = 3
CHANGE_WORDS = {
    "added": "Remembered",
    "repeated": "Known already, and now surer",
    "replaced": "No longer holds",
    "doubted": "May conflict, and is on your review list",
}
PROPOSAL = "I can forget that. Nothing is gone until you confirm it."
UNSETTLED = "The memory kept changing while I looked. Ask again."
NOTHING_TO_FORGET = "I found nothing of that kind to forget."


@dataclass(frozen=True)
class Answer:
    id: RecordId
    answer: str
    answered: bool
    citations: tuple[Record, ...]
    steps: tuple[Step, ...]
    conversation: str
    changes: tuple[Change, ...] = ()
    undo: str | None = None  # The edit that takes the changes back.
    forget: Selection | None = None  # What the owner seems to want gone. Only they can confirm it.
    quoted: bool = False  # It quotes what a search found, since no model worded an answer.
    offer: str | None = None  # The message, if it may be a statement and was not stored.


@dataclass(frozen=True)
class Message:
    text: str
    conversation: str | None = None
    photo: bytes | None = None


@dataclass(frozen=True)
class _Turn:
    """What has been made of a message, before anything is stored."""

    epoch: int
    reply: Reply = SILENCE
    steps: tuple[Step, ...] = ()
    told: tuple[Told, ...] = ()
    forget: Selection | None = None
    order: Order | None = None
    offer: str | None = None


class Chat:
    def __init__(
        self,
        vault: Vault,
        models: Models,
        searcher: Searcher,
        loop: Loop,
        clock: Clock,
        revise: Callable[[Sequence[RecordId]], None],
        obey: Obey,
    ) -> None:
        """`revise` weighs new facts against the known ones."""
        self._vault = vault
        self._models = models
        self._clock = clock
        self._revise = revise
        self._loop = loop
        self._searcher, self._obey = searcher, obey

    def reply(self, message: Message, updating: bool, trust: Trust, callbacks: Callbacks) -> Answer:
        """Answer a message and, if `updating`, do what it says."""
        vault = self._vault
        said = from_owner(message.text, self._clock(), message.conversation or new_id())
        # An order waits for no model, and for no exam.
        order = order_in(said.text) if updating else None
        for _ in range(ATTEMPTS):
            turn = _Turn(vault.epoch, order=order)
            if not order:
                trusted = trust()
                with self._models.question():
                    turn = self._consider(said, message.photo, updating, trusted, callbacks)
            if turn.order:
                turn = replace(turn, reply=Reply(self._obey(turn.order)))
            with vault.transaction():
                if self._still_stands(turn):
                    vault.records.add([said])
                    if message.photo and not turn.told:
                        vault.media.add(said.id, Format.JPEG, message.photo)
                    stated, edit = store_told(vault, said, turn.told, message.photo)
                    if not stated:
                        return self._answer(said, turn, (), None)
                    break
        else:
            raise LifelogError(UNSETTLED)
        self._revise(stated)
        with vault.transaction():
            turn = turn if self._still_stands(turn) else _Turn(vault.epoch)
            return self._answer(said, turn, changes_of(vault, stated, said), edit)

    def consult(self, question: str, trusted: Collection[Job], callbacks: Callbacks) -> Reply:
        """Answer without storing a message, or noting that the citations were of use."""
        said = from_owner(question, self._clock(), new_id())
        for _ in range(ATTEMPTS):
            with self._models.question():
                turn = self._consider(
                    said, None, updating=False, trusted=trusted, callbacks=callbacks
                )
            if self._still_stands(turn):
                return turn.reply
        raise LifelogError(UNSETTLED)

    def remember(
        self, message: Message, at: datetime | None, due: datetime | None, trusted: Collection[Job]
    ) -> Record:
        """Store a message as a fact, whatever it says."""
        vault = self._vault
        said = from_owner(message.text, at or self._clock(), None)
        with self._models.question():
            told = Reader(vault, self._models, Job.EXTRACT in trusted, lambda _: None).told(
                said.text
            )
        with vault.transaction():
            vault.records.add([said])
            stated, _ = store_told(vault, said, [told], message.photo, due)
        self._revise(stated)
        return vault.records.one(stated[0])

    def _consider(
        self,
        said: Record,
        photo: bytes | None,
        updating: bool,
        trusted: Collection[Job],
        callbacks: Callbacks,
    ) -> _Turn:
        vault = self._vault
        epoch = self._vault.epoch
        plan = Plan(asks=True)
        history = vault.records.find(Filter((Kind.MESSAGE,), conversation=said.conversation))
        if updating:
            reader = Reader(vault, self._models, Job.EXTRACT in trusted, callbacks.tick)
            plan = reader.plan(said.text, history, bool(photo))
        inquiry = Inquiry(said.text, said.start, history, photo)
        reply = self._loop.run(inquiry, trusted, callbacks) if plan.asks else SILENCE
        forget = None
        says = plan.says
        if plan.forget is not None:
            forget = unwanted(plan.forget, history, vault, self._searcher)
            says = PROPOSAL if forget else NOTHING_TO_FORGET
        return _Turn(
            epoch,
            replace(reply, text=f"{reply.text}\n{says}".strip()),
            steps=tuple(done.step for done in inquiry.rounds),
            told=plan.told,
            forget=forget and replace(forget, request=said.id),
            order=plan.order,
            offer=said.text if says == OFFER else None,
        )

    def _still_stands(self, turn: _Turn) -> bool:
        """False if anything was forgotten or corrected while the reply was being made."""
        cited = [record.id for record in turn.reply.citations]
        return self._vault.epoch == turn.epoch and len(self._vault.records.get(cited)) == len(cited)

    def _answer(
        self, said: Record, turn: _Turn, changes: tuple[Change, ...], edit: str | None
    ) -> Answer:
        vault = self._vault
        reply = turn.reply
        now = max(self._clock(), said.end)
        lines = [reply.text, *(f"{CHANGE_WORDS[c.action]}: {c.fact.text}" for c in changes)]
        cited = [record.id for record in reply.citations]
        answer = replace(
            said,
            id=new_record_id(),
            start=now,
            end=now,
            text="\n".join(filter(None, lines)),
            evidence=(*cited, *(change.fact.id for change in changes)),
            category=ANSWER,
            written_by=reply.written_by,
            box=next((r.box for r in reply.citations if r.kind is Kind.FRAME), None),
        )
        vault.records.add([answer])
        vault.records.add_erasure_links(answer.id, reply.uncited)
        result = Result(reply.answered and (bool(cited) or reply.from_calendar), reply.quoted)
        vault.answers.add(answer.id, result, turn.steps)
        vault.queues.note_use(cited, now)
        return Answer(
            id=answer.id,
            answer=answer.text,
            answered=result.answered,
            citations=reply.citations,
            steps=turn.steps,
            conversation=str(said.conversation),
            changes=changes,
            undo=edit,
            forget=turn.forget,
            quoted=result.quoted,
            offer=turn.offer,
        )
