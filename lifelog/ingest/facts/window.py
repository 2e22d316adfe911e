"""A stretch of one conversation, and the turns in it that bear a written line out."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.record import Record
from lifelog.text.grounding import QUESTION_MARKS, content_terms, is_grounded, only_asks, sentences
from lifelog.text.speaker import FIRST_PERSON
from lifelog.text.terms import terms

MOST_CITED = 3
MIN_COVERED = 0.5  # Of a line's words. The rest may be paraphrase, which the model then checks.
# English. In other languages, a fact about someone who is only addressed is dropped.
THIRD_PERSON = re.compile(r"(?i)\b(he|she)\b")
ADDRESSING = re.compile(r"(?i)\b(you|your|yours|we|our|us|let['’]s)\b")
# English, and only a first guard: the model looks for what-ifs in any language.
SUPPOSING = re.compile(
    r"(?i)^\W*(?:imagine|suppose)\b|\b(?:what if|i wish)\b"
    r"|^(?=.*\bif\b)(?=.*(?:['’]d|\bwould|\bcould)\b)"
)


@dataclass(frozen=True)
class Window:
    turns: Sequence[Record]  # With a few from before, so that "it" and "she" can be understood.
    fresh: Collection[RecordId]  # The ids of those that can give a fact.
    following: Sequence[Record] = ()  # The next turn may take a statement back.
    known: Sequence[str] = ()  # Everyone's name.

    @cached_property
    def speakers(self) -> dict[str, EntityId]:
        """Map each speaker's label, and their given name unless it is shared, to their id."""
        labels = {turn.who: turn.people[0] for turn in self.turns if turn.people}
        given = [label.split()[0] for label in labels]
        short = {
            first: labels[label]
            for first, label in zip(given, labels, strict=True)
            if given.count(first) == 1 and not label[-1].isdigit()
        }
        return short | labels

    def named_in(self, line: str) -> list[EntityId]:
        """Return the ids of the speakers whom a line names, in its order."""
        names = "|".join(map(re.escape, sorted(self.speakers, key=len, reverse=True)))
        found = re.findall(rf"(?<!\w)(?:{names})(?!\w)", line) if names else []
        return list(dict.fromkeys(self.speakers[name] for name in found))

    def telling(self) -> list[Record]:
        """Return the fresh turns that state enough to hold a fact."""
        found = []
        for turn in self.turns:
            answers = any(last.text.endswith(QUESTION_MARKS) for last in self.before(turn)[-1:])
            personal = FIRST_PERSON.search(turn.text)
            if turn.id in self.fresh and len(_stated(turn)) >= (1 if answers or personal else 2):
                found.append(turn)
        return found

    def before(self, turn: Record) -> Sequence[Record]:
        return self.turns[: self.turns.index(turn)]

    def evidence_for(self, line: str, turn: Record, noted: Sequence[str]) -> list[Record]:
        """Return the turn and the earlier ones that a line has words from; none if it says more.

        A line also has to add something of its turn to the lines that are `noted` already.
        """
        words = content_terms(line)
        wanted = words - self._name_terms
        alike = max(map(content_terms, noted), key=lambda old: len(old & words), default=set())
        repeats = len(alike & words) > len(words) / 2
        own = wanted & _stated(turn)
        if not own - (alike if repeats else set()) or (wanted - own) & _supposed(turn):
            return []
        left = wanted - self._terms[turn.id]
        cited = [turn]
        while len(cited) < MOST_CITED:
            best = max(
                [turn, *self.before(turn)[::-1]], key=lambda t: len(left & self._terms[t.id])
            )
            if not left & self._terms[best.id]:
                break
            cited.append(best)
            left -= self._terms[best.id]
        said = " ".join(f"{one.who}. {one.text}" for one in (*self.before(turn), turn))
        covered = len(left) <= (1 - MIN_COVERED) * len(wanted)
        # A capital says nothing of the first word, which is often a name.
        invented = content_terms(line.split()[0]) - content_terms(said)
        sound = covered and not invented and self._involves(self.named_in(line)[:1], cited)
        sound = sound and not (line.startswith(f"{turn.who} ") and _is_of_another(turn, own))
        return cited if sound and is_grounded(line, said, self.known) else []

    def after(self, turn: Record) -> Sequence[Record]:
        """Return the next two turns."""
        return [*self.turns, *self.following][self.turns.index(turn) + 1 :][:2]

    def borrowed(self, line: str, cited: Sequence[Record]) -> list[RecordId]:
        """Return the other turns that a line has words from."""
        own = set().union(*(self._terms[turn.id] for turn in cited))
        foreign = content_terms(line) - own - self._name_terms
        return [turn.id for turn in self.turns if foreign & self._terms[turn.id]]

    def turn_of(self, person: EntityId, cited: Sequence[Record]) -> Record:
        """Return the turn through which a fact refers to a speaker: a cited one, if there is."""
        return next(turn for turn in (*cited, *self.turns) if turn.people[:1] == (person,))

    def _involves(self, subjects: list[EntityId], cited: Sequence[Record]) -> bool:
        """True if each subject speaks, is named or is addressed in the cited turns."""
        named = self.named_in(" ".join(turn.text for turn in cited))
        involved = {*named, *(person for turn in cited for person in turn.people)}
        return involved.issuperset(subjects) or bool(ADDRESSING.search(cited[0].text))

    @cached_property
    def _terms(self) -> dict[RecordId, set[str]]:
        return {turn.id: content_terms(turn.text) for turn in self.turns}

    @cached_property
    def _name_terms(self) -> set[str]:
        return set().union(*(content_terms(t.who) | set(terms(t.who)) for t in self.turns))


def _stated(turn: Record) -> set[str]:
    """Return the words of the turn's sentences that neither ask nor suppose."""
    told = (s for s in sentences(turn.text) if not only_asks(s) and not SUPPOSING.search(s))
    return content_terms(" ".join(told))


def _supposed(turn: Record) -> set[str]:
    return content_terms(" ".join(filter(SUPPOSING.search, sentences(turn.text))))


def _is_of_another(turn: Record, words: set[str]) -> bool:
    """True if the turn says these words of "he" or "she", and nothing there of its speaker."""
    said = " ".join(s for s in sentences(turn.text) if content_terms(s) & words)
    return bool(THIRD_PERSON.search(said)) and not FIRST_PERSON.search(said)
