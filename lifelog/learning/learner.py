"""Proposes a new version of each policy that has new feedback, and records the verdict."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from datetime import datetime

from lifelog.domain.ids import RecordId
from lifelog.domain.policies import PolicyKind
from lifelog.domain.record import Filter, Kind
from lifelog.learning import ranking_weights, rules, search_policy
from lifelog.learning.validation import Candidate
from lifelog.recall.answer.loop import Loop
from lifelog.recall.answer.moves import moves_of
from lifelog.recall.search.ranking import weights_of
from lifelog.recall.search.searcher import Searcher
from lifelog.vault.feedback import Fate, Mark, Signal
from lifelog.vault.rules import life_of, rules_of
from lifelog.vault.vault import Vault

ON_QUESTIONS = (Signal.RATED, Signal.ANSWER, Signal.OPENED)
FROM_QUESTIONS = (PolicyKind.RETRIEVAL, PolicyKind.SEARCH)
MIN_QUESTIONS = 6
MOST_QUESTIONS = 100  # The latest. Each is searched for again, so this bounds the work.
Proposing = Generator[str, None, Candidate | None]


class Learner:
    def __init__(self, vault: Vault, searcher: Searcher, loop: Loop) -> None:
        self._vault = vault
        self._searcher = searcher
        self._loop = loop

    def steps(self, new_signals: int) -> Iterator[str]:
        vault = self._vault
        if vault.state.learning_off.get():
            return
        marks = vault.feedback.heeded()
        asked = [mark for mark in marks if mark.signal in ON_QUESTIONS]
        done = [mark for mark in marks if mark.signal not in ON_QUESTIONS]
        for kind, some in (
            (PolicyKind.RETRIEVAL, asked),
            (PolicyKind.SEARCH, asked),
            (PolicyKind.WRITE, done),
            (PolicyKind.MAINTENANCE, marks),
        ):
            ids = {mark.id for mark in some}
            new = ids - vault.feedback.last_taught_by(kind)
            if len(new) >= (new_signals if kind in FROM_QUESTIONS else 1):
                candidate = yield from self._propose(kind, some)
                with vault.transaction():
                    # Some of it may have been forgotten or reset meanwhile.
                    if candidate and ids <= {mark.id for mark in vault.feedback.heeded()}:
                        fate = Fate.ADOPTED if candidate.adopted else Fate.REJECTED
                        about = candidate.body, candidate.reason, candidate.figures
                        vault.feedback.add_version(kind, *about, ids, fate)

    def _propose(self, kind: PolicyKind, marks: Sequence[Mark]) -> Proposing:
        vault = self._vault
        if kind in FROM_QUESTIONS:
            questions = _by_question(marks)
            if len(questions) < MIN_QUESTIONS:
                return None
            learn = self._retrieval if kind is PolicyKind.RETRIEVAL else self._search
            return (yield from learn(questions))
        records = {record.id: record for record in vault.records.get([m.record for m in marks])}
        marks = [mark for mark in marks if mark.record in records]
        if kind == PolicyKind.MAINTENANCE:
            return rules.propose_life(marks, records, life_of(vault))
        names = vault.people.directory.labels

        def written(category: str, since: datetime) -> int:
            return len(vault.records.ids(Filter((Kind.FACT,), since, category=category)))

        return rules.propose_rules(marks, records, names, written, rules_of(vault))

    def _retrieval(self, questions: dict[str, dict[RecordId, float]]) -> Proposing:
        examples = []
        for number, (question, values) in enumerate(questions.items()):
            yield f"Learning from feedback: {len(questions) - number} searches to go"
            if example := ranking_weights.Example.of(
                self._searcher.search(question, None, Filter()), values
            ):
                examples.append(example)
        if len(examples) < MIN_QUESTIONS:
            return Candidate(
                None, "Search comes near too few of the marked records.", {}, adopted=False
            )
        return ranking_weights.propose(examples, weights_of(self._vault))

    def _search(self, questions: dict[str, dict[RecordId, float]]) -> Proposing:
        cases = []
        for number, (question, values) in enumerate(questions.items()):
            yield f"Training the search policy: {len(questions) - number} questions to go"
            good = [record for record, value in values.items() if value > 0]
            if lead := good and self._loop.lead(question):
                cases.append(search_policy.Case.of(lead, self._loop.tools, good))
        if len(cases) < MIN_QUESTIONS:
            return Candidate(
                None, "Too few questions have a record marked good.", {}, adopted=False
            )
        return search_policy.propose(cases, moves_of(self._vault))


def _by_question(marks: Sequence[Mark]) -> dict[str, dict[RecordId, float]]:
    """Group the marks by question. A later mark replaces an earlier one, unless it is weaker."""
    questions: dict[str, dict[RecordId, float]] = defaultdict(dict)
    for mark in marks:
        values = questions[" ".join(str(mark.query).split())]
        if abs(mark.value) >= abs(values.get(mark.record, 0)):
            values[mark.record] = mark.value
    return dict(list(questions.items())[-MOST_QUESTIONS:])
