"""Takes the owner's feedback, and shows or rolls back what was learned from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lifelog.dates.times import Clock
from lifelog.domain.ids import RecordId, new_id
from lifelog.domain.policies import LIFE_DAYS
from lifelog.domain.record import Filter, Kind, Record
from lifelog.errors import LifelogError
from lifelog.recall.search.ranking import WEIGHTS, weights_of
from lifelog.vault.facts.owner_edits import tidy_text
from lifelog.vault.feedback import Fate, PolicyVersion, Signal
from lifelog.vault.rules import life_of, rules_of
from lifelog.vault.vault import Vault

ANSWER_VALUE = 0.6  # Below 1, since a right answer may cite more than it needs.
OPENED_VALUE = 0.3  # Lower still, since the owner may open a citation out of doubt.


@dataclass(frozen=True)
class Policy:
    version: int = 0  # The latest that is adopted. 0 is as shipped.
    learning: bool = True
    signals: int = 0
    weights: dict[str, float] = field(default_factory=WEIGHTS.copy)
    rules: tuple[str, ...] = ()
    life_days: int = LIFE_DAYS
    versions: tuple[PolicyVersion, ...] = ()


class Learning:
    def __init__(self, vault: Vault, clock: Clock) -> None:
        self._vault = vault
        self._clock = clock

    def feedback(self, query: str, good: list[str], bad: list[str]) -> int:
        """Return how many records were marked."""
        liked, disliked = ([self._vault.records.one(i).id for i in ids] for ids in (good, bad))
        if not set(liked).isdisjoint(disliked):
            raise LifelogError("One record is marked both good and bad. Choose one.")
        with self._vault.transaction():
            self._mark(Signal.RATED, tidy_text(query), liked, 1)
            self._mark(Signal.RATED, tidy_text(query), disliked, -1)
        return len(liked) + len(disliked)

    def rate(self, answer: str, right: bool) -> int:
        record, question = self._exchange(answer)
        self._mark(Signal.ANSWER, question, record.evidence, ANSWER_VALUE * (1 if right else -1))
        return len(record.evidence)

    def note_opened(self, answer: str, citation: str) -> None:
        self._mark(Signal.OPENED, self._exchange(answer)[1], [RecordId(citation)], OPENED_VALUE)

    def policy(self) -> Policy:
        vault = self._vault
        versions = tuple(vault.feedback.versions())
        return Policy(
            max((v.version for v in versions if v.status is Fate.ADOPTED), default=0),
            not vault.state.learning_off.get(),
            len(vault.feedback.heeded()),
            weights_of(vault),
            tuple(rules_of(vault).sentences()),
            life_of(vault).days,
            versions,
        )

    def roll_back(self) -> Policy:
        if not (version := self.policy().version):
            raise LifelogError("Nothing has been learned, so there is nothing to roll back.")
        self._vault.feedback.roll_back(version)
        return self.policy()

    def reset(self) -> Policy:
        self._vault.feedback.clear()
        return self.policy()

    def switch(self, on: bool) -> Policy:
        self._vault.state.learning_off.set(not on)
        return self.policy()

    def _exchange(self, answer: str) -> tuple[Record, str]:
        """Return an answer's record and the text of its question."""
        record = self._vault.records.one(answer)
        chat = self._vault.records.find(Filter((Kind.MESSAGE,), conversation=record.conversation))
        earlier = chat[: chat.index(record)] if record.is_answer else []
        if not earlier or earlier[-1].is_answer:
            raise LifelogError(f"“{answer}” is not the id of an answer whose question is kept.")
        return record, earlier[-1].text

    def _mark(self, signal: Signal, query: str, records: Sequence[RecordId], value: float) -> None:
        with self._vault.transaction():
            for record in records:
                self._vault.feedback.add(new_id(), signal, record, value, query)
            self._vault.queues.note_use(records if value > 0 else (), self._clock())
