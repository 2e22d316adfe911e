"""Questions for the owner, where Lifelog will not decide by itself."""

import hashlib
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.names import name_key
from lifelog.domain.people import Standing
from lifelog.domain.problems import Remedy
from lifelog.errors import LifelogError
from lifelog.vault.people.store import People
from lifelog.vault.storage.database import ANY_OF, Database


class Question(StrEnum):
    NAME = "name"  # Is the speaker of the record `subject` called `proposal`?
    MERGE = "merge"  # Are the entities `subject` and `proposal` one person?
    SPLIT = "split"  # Is the evidence someone other than the entity `subject`?
    LINK = "link"  # Is the voice `subject` that of the face `proposal`? It is shown as a merge.


OF_TWO = (Question.MERGE, Question.LINK)
WORDING = {
    Question.NAME: "Is {} called {name}?",
    Question.MERGE: "Are {} and {} one person?",
    Question.SPLIT: "Is some of {} someone else?",
    Question.LINK: "Does the voice of {} belong to the face of {}?",
}


@dataclass(frozen=True)
class Doubt:
    kind: Question
    subject: str
    proposal: str
    evidence: Sequence[RecordId]

    @property
    def id(self) -> str:
        """The same question always has the same id, so that an answer to it lasts."""
        question = f"{self.kind} {self.subject} {self.proposal}"
        return hashlib.sha256(question.encode()).hexdigest()[:10]


@dataclass(frozen=True)
class Suggestion:
    id: str
    kind: Question
    text: str
    people: tuple[EntityId, ...]
    name: str | None
    evidence: tuple[RecordId, ...]


class Suggestions:
    def __init__(self, db: Database, people: People) -> None:
        self._db, self._people = db, people

    def add(self, doubts: Collection[Doubt]) -> None:
        for doubt in doubts:
            self._db.run(
                """INSERT OR IGNORE INTO suggestions
                VALUES (?, ?, ?, ?, from_json(?, '["VARCHAR"]'), 'open', ?)""",
                *(doubt.id, doubt.kind, doubt.subject, doubt.proposal),
                *(list(doubt.evidence), time.time_ns() // 1000),
            )

    def withdraw(self, kind: Question, subjects: Collection[str]) -> None:
        sql = f"DELETE FROM suggestions WHERE status = 'open' AND kind = ? AND subject IN {ANY_OF}"
        self._db.run(sql, kind, list(subjects))

    def set_dismissed(self, suggestion: str, dismissed: bool) -> None:
        status = "dismissed" if dismissed else "open"
        self._db.run("UPDATE suggestions SET status = ? WHERE id = ?", status, suggestion)

    def find(self, wanted: str) -> Suggestion:
        for suggestion in self.open():
            if suggestion.id == wanted.strip().lower():
                return suggestion
        raise LifelogError(f"No suggestion has the id “{wanted}”.", Remedy.LIST_SUGGESTIONS)

    def open(self) -> list[Suggestion]:
        """Return the questions that still make sense, each once, however often it was raised."""
        with self._db.lock:
            rows = self._db.run(
                "SELECT * EXCLUDE (added_at) FROM suggestions ORDER BY added_at, id"
            )
            directory = self._people.directory
            speakers = self._people.entities_of([r[2] for r in rows])
            strangers = {p.id for p in self._people.all() if p.standing is Standing.PROVISIONAL}
        asked: dict[tuple[object, ...], Suggestion] = {}
        dismissed = set()
        for question, kind, subject, proposal, evidence, status in rows:
            entities = [speakers.get(subject, subject)]
            if kind in OF_TWO:
                entities.append(proposal)
            if entities[0] not in directory.entities:
                continue
            people = tuple(map(directory.person, entities))
            name = proposal if kind == Question.NAME else None
            text = WORDING[kind].format(*map(directory.label, people), name=name)
            if name:
                moot = bool(directory.name(people[0]))
            else:  # Strangers stay out of the way, unless they spoke in front of the camera.
                moot = kind != Question.LINK and strangers.issuperset(people)
            key = (kind, frozenset(people), "" if kind in OF_TWO else name_key(proposal))
            if status != "open" or moot:
                dismissed.add(key)
            shown = Question.MERGE if kind in OF_TWO else Question(kind)
            first = asked.setdefault(key, Suggestion(question, shown, text, people, name, ()))
            asked[key] = replace(first, evidence=tuple(dict.fromkeys((*first.evidence, *evidence))))
        return [suggestion for key, suggestion in asked.items() if key not in dismissed]
