"""The owner's side of the memory: questions, answers and statements, kept as messages."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from lifelog.errors import LifelogError
from lifelog.jobs import Job
from lifelog.logs import log_failure
from lifelog.memory import facts
from lifelog.memory.amendments import tidy_text
from lifelog.memory.grounding import only_asks
from lifelog.memory.record import (
    CHAT,
    OWNER,
    RULE,
    Filter,
    Format,
    Kind,
    Record,
    Status,
    Step,
    new_id,
)
from lifelog.memory.selection import Selection
from lifelog.memory.topics import topic_terms
from lifelog.memory.vault import Vault
from lifelog.recall.confidence import confidence
from lifelog.recall.inquiry import MAX_CITATIONS, Inquiry, Reply
from lifelog.recall.loop import Loop, Watcher
from lifelog.recall.managing import Intent, Told, as_told, intent_by_model, intent_by_rule
from lifelog.recall.search import Finder
from lifelog.recall.stating import store_told
from lifelog.times import Clock
from lifelog_models.errors import Interrupted, ModelError
from lifelog_models.models import Models

RELATED = 6
ATTEMPTS = 3
CHANGE_WORDS = {
    "added": "Remembered",
    "repeated": "Known already, and now surer",
    "replaced": "No longer holds",
    "doubted": "May conflict, and is on your review list",
}
PROPOSAL = "I can forget that. Nothing is gone until you confirm it."
NOTHING_TO_FORGET = "I found nothing of that kind to forget."


@dataclass(frozen=True)
class Change:
    action: Literal["added", "repeated", "replaced", "doubted"]
    fact: Record


@dataclass(frozen=True)
class Answer:
    id: str
    answer: str
    answered: bool
    citations: tuple[Record, ...]
    steps: tuple[Step, ...]
    conversation: str
    changes: tuple[Change, ...] = ()
    undo: str | None = None  # The edit that takes the changes back.
    forget: Selection | None = None  # What the owner seems to want gone. Only they can confirm it.


@dataclass(frozen=True)
class Message:
    text: str
    conversation: str | None = None
    photo: bytes | None = None


class Chat:
    def __init__(
        self,
        vault: Vault,
        models: Models,
        finder: Finder,
        rounds: int,
        clock: Clock,
        revise: Callable[[Sequence[str]], None],
    ) -> None:
        """`revise` weighs new facts against the known ones."""
        self._vault, self._models, self._clock, self._revise = vault, models, clock, revise
        self._finder, self._loop = finder, Loop(vault, models, finder, rounds)

    def reply(
        self, message: Message, updating: bool, trusted: Collection[Job], watcher: Watcher
    ) -> Answer:
        """Query, answer, and then update, unless the message is to be taken as a mere question."""
        vault, conversation = self._vault, message.conversation or new_id()
        said = _from_owner(message.text, self._clock(), conversation)
        for _ in range(ATTEMPTS):
            epoch = vault.epoch
            history = vault.records.find(Filter((Kind.MESSAGE,), conversation=conversation))
            inquiry = Inquiry(said.text, said.start, history, message.photo)
            with self._models.question():
                intent = Intent(asks=True)
                if updating:
                    intent = self._intent(said, history, bool(message.photo), trusted, watcher)
                reply = self._loop.run(inquiry, trusted, watcher) if intent.asks else Reply("")
                forget = self._unwanted(intent, history)
            steps = tuple(done.step for done in inquiry.rounds)
            with vault.transaction():
                # What was forgotten or corrected meanwhile must not come back in an answer.
                if vault.epoch == epoch and len(
                    vault.records.get([r.id for r in reply.citations])
                ) == len(reply.citations):
                    self._keep(said, message.photo if not intent.told else None)
                    stated, edit = store_told(vault, said, intent.told, message.photo)
                    if not stated:
                        return self._answer(said, reply, steps, (), None, forget, intent)
                    break
        else:
            raise LifelogError("The memory kept changing while I looked. Ask again.")
        self._revise(stated)
        with vault.transaction():
            if vault.epoch != epoch:
                reply, steps = Reply(""), ()
            return self._answer(
                said, reply, steps, self._changes(stated, said), edit, forget, intent
            )

    def remember(
        self, message: Message, at: datetime | None, due: datetime | None, trusted: Collection[Job]
    ) -> Record:
        """As in chat, where the message can only be a statement."""
        vault, said = self._vault, _from_owner(message.text, at or self._clock(), None)
        told: Sequence[Told] = (as_told(said.text),)
        if Job.EXTRACT in trusted:
            quiet = Watcher(lambda _: None, lambda _: None)
            with self._models.question():
                told = self._intent(said, [], bool(message.photo), trusted, quiet).told or told
        with vault.transaction():
            self._keep(said, None)
            stated, _ = store_told(vault, said, told, message.photo, due)
        self._revise(stated)
        return vault.records.one(stated[0])

    def _intent(
        self,
        said: Record,
        history: Sequence[Record],
        has_photo: bool,
        trusted: Collection[Job],
        watcher: Watcher,
    ) -> Intent:
        by_rule = intent_by_rule(said.text, has_photo)
        if Job.EXTRACT not in trusted or only_asks(said.text) or by_rule.unwanted_words is not None:
            return by_rule
        watcher.progress("Reading the related memory")
        vault = self._vault
        hits = self._finder.search(said.text, RELATED, facts.LIVE_FACTS)
        cited = vault.records.get(history[-1].evidence if history else ())
        related = list({r.id: r for r in (*cited, *(hit.record for hit in hits))}.values())
        people = [vault.people.directory.label(p) for p in vault.people.directory.people]
        try:
            return (
                intent_by_model(
                    said,
                    history,
                    related,
                    has_photo,
                    people,
                    self._models,
                    lambda _: watcher.draft(""),
                )
                or by_rule
            )
        except Interrupted:
            raise
        except ModelError as error:
            log_failure("reading a message", error)
            return by_rule

    def _unwanted(self, intent: Intent, history: Sequence[Record]) -> Selection | None:
        if (words := intent.unwanted_words) is None:
            return Selection(ids=intent.unwanted) if intent.unwanted else None
        if re.fullmatch(r"(?i)(it )?all|everything", words):
            return Selection(everything=True)
        query = self._finder.read(re.sub(r"(?i)\b(all|everything)\b", "", words))
        since, until = (query.period.start, query.period.end) if query.period else (None, None)
        if query.bare and len(query.people) == 1 and not since:
            return Selection(person=next(iter(query.people)))
        if query.bare and query.people:
            wheres = (Filter((Kind.SPEECH,), since, until, person) for person in query.people)
            said = tuple(turn for where in wheres for turn in self._vault.records.ids(where))
            return Selection(ids=said) if said else None
        if query.bare and since:
            return Selection(since=since, until=until)
        if not topic_terms(words):  # "Forget that."
            ids = history[-1].evidence[:1] if history else ()
        else:
            hits = self._finder.search(
                words, MAX_CITATIONS, Filter((Kind.SPEECH, Kind.FACT, Kind.FRAME))
            )
            ids = tuple(hit.record.id for hit in hits if confidence([hit]) > 0)
        return Selection(ids=ids) if ids else None

    def _keep(self, said: Record, photo: bytes | None) -> None:
        self._vault.records.add([said])
        if photo:
            self._vault.media.add(said.id, Format.JPEG, photo)

    def _changes(self, stated: Sequence[str], said: Record) -> tuple[Change, ...]:
        records, changes = self._vault.records, []
        for fact in records.get(stated):
            if fact.outcome:
                changes += [Change("repeated", r) for r in records.get([fact.replaced_by or ""])]
                continue
            changes.append(Change("added" if fact.evidence[0] == said.id else "repeated", fact))
            for other in facts.overruled_by(self._vault, [fact.id]):
                if other.status is Status.UNCERTAIN:
                    changes.append(Change("doubted", other))
                elif not other.outcome and fact.evidence[0] == said.id:
                    changes.append(Change("replaced", other))
        return tuple(changes)

    def _answer(
        self,
        said: Record,
        reply: Reply,
        steps: tuple[Step, ...],
        changes: tuple[Change, ...],
        edit: str | None,
        forget: Selection | None,
        intent: Intent,
    ) -> Answer:
        vault, now = self._vault, max(self._clock(), said.end)
        lines = [reply.text, *(f"{CHANGE_WORDS[c.action]}: {c.fact.text}" for c in changes)]
        if forget or intent.unwanted_words is not None:
            lines.append(PROPOSAL if forget else NOTHING_TO_FORGET)
        cited = [record.id for record in reply.citations]
        answer = replace(
            said,
            id=new_id(),
            start=now,
            end=now,
            text="\n".join(filter(None, lines)),
            evidence=(*cited, *(change.fact.id for change in changes)),
            category="answer",
            written_by=reply.written_by or RULE,
        )
        vault.records.add([answer])
        vault.records.add_steps(answer.id, steps)
        vault.queues.note_use(cited, now)
        answered = reply.answered and bool(cited)
        return Answer(
            answer.id,
            answer.text,
            answered,
            reply.citations,
            steps,
            str(said.conversation),
            changes,
            edit,
            forget,
        )


def _from_owner(text: str, when: datetime, conversation: str | None) -> Record:
    return Record(
        kind=Kind.MESSAGE,
        start=when,
        end=when,
        text=tidy_text(text),
        source=CHAT,
        written_by=OWNER,
        conversation=conversation,
    )
