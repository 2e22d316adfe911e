"""Weighs each new fact against those that it may repeat or contradict."""

import re
from collections.abc import Callable, Collection, Iterator
from datetime import datetime, timedelta

from lifelog.dates.absolute import DATE_NOTE
from lifelog.domain.ids import RecordId
from lifelog.domain.record import LIVE_STATUSES, OWNER, Kind, Record
from lifelog.logs import log_failure
from lifelog.text.grounding import content_terms
from lifelog.upkeep.judge import Bearing, judge
from lifelog.vault.facts import lifecycle
from lifelog.vault.index.embed import embed
from lifelog.vault.undo import HOLDS, Edit
from lifelog.vault.vault import Vault
from lifelog_models.errors import Interrupted, ModelError, Unavailable
from lifelog_models.models import Models
from lifelog_models.types import Role

# Cosines of two facts. A judge can afford to look at more pairs than the owner can be asked about.
WORTH_JUDGING, WORTH_ASKING = 0.4, 0.62
MOST_JUDGED = 4
# An occasion's vote: the one whom the fact is about says so, a picture shows it, or others say so.
FIRST_HAND = 1.0
SEEN = 0.8
HEARSAY = 0.6
HALF_LIFE = timedelta(days=30)
CHANGE_BONUS = 4  # Having been true does not keep something true.
CLEAR_LEAD = 1.5


class Reviser:
    def __init__(self, vault: Vault, models: Models, judging: Callable[[], bool]) -> None:
        """`judging` says whether the language model is trusted to judge."""
        self._vault = vault
        self._models = models
        self._judging = judging

    def steps(self, only: Collection[RecordId] | None = None) -> Iterator[str]:
        """Judges one fact each time that it is resumed."""
        vault = self._vault
        model = self._models.name(Role.TEXT)
        waiting = [f for f in vault.queues.unjudged(Kind.FACT) if only is None or f in only]
        if not waiting or not model:
            return
        embedded = vault.vectors.of(Role.TEXT, model, waiting)
        embed(vault, self._models, vault.records.get([f for f in waiting if f not in embedded]))
        vectors = vault.vectors.of(Role.TEXT, model, waiting)
        # Until every fact has its vector, a rival may be missed, so each is judged again later.
        final = not vault.indexes.matching(
            lifecycle.LIVE_FACTS, vault.vectors.missing(Role.TEXT, model)
        )
        for left in range(len(waiting), 0, -1):
            yield f"Comparing facts: {left} to go"
            fact = waiting[-left]
            later = waiting[-left:]
            # A fact that is hidden, as the television's are, waits until it shows again.
            if fact in vectors and vault.indexes.matching(lifecycle.LIVE_FACTS, [fact]):
                cosines = vault.indexes.nearest(
                    Role.TEXT,
                    model,
                    vectors[fact],
                    MOST_JUDGED,
                    lifecycle.LIVE_FACTS,
                    without=later,
                )
                if self._revise(fact, cosines) and final:
                    vault.queues.set_judged(fact)
            elif all(f.status not in LIVE_STATUSES for f in vault.records.get([fact])):
                vault.queues.set_judged(fact)

    def _revise(self, new: RecordId, cosines: dict[RecordId, float]) -> bool:
        vault = self._vault
        for other in (other for other in cosines if cosines[other] >= WORTH_JUDGING):
            pair = self._pair(other, new)
            if not pair or pair[0].evidence[0] == pair[1].evidence[0]:
                continue  # Two facts of one turn were meant to stand together.
            if cosines[other] >= WORTH_ASKING or _share_a_matter(*pair):
                bearing = self._bearing(pair)
                with vault.edits.applying() as edit:
                    if pair != self._pair(other, new):
                        return False  # It has changed meanwhile, and is judged the next time.
                    if bearing:
                        self._settle(edit, bearing, *pair)
                    elif cosines[other] >= WORTH_ASKING and _may_clash(*pair):
                        self._mark(edit, *pair)
        return True

    def _pair(self, *ids: RecordId) -> list[Record] | None:
        """Return the two facts, the earlier first, or None unless both still hold."""
        pair = [fact for fact in self._vault.records.get(ids) if fact.status in LIVE_STATUSES]
        return sorted(pair, key=lambda fact: fact.end) if len(pair) == 2 else None

    def _bearing(self, pair: list[Record]) -> Bearing | None:
        earlier, later = pair
        try:
            if self._judging():
                return judge(earlier.text, later.text, self._models)
        except (Interrupted, Unavailable):
            raise
        except ModelError as error:
            log_failure("judging two facts", error)
        return None

    def _settle(self, edit: Edit, bearing: Bearing, earlier: Record, later: Record) -> None:
        if bearing in (Bearing.CHANGE, Bearing.CONFLICT):
            winner, loser, clear = self._vote(earlier, later, bearing is Bearing.CHANGE)
            if clear and not loser.pinned:
                lifecycle.supersede(edit, loser, winner)
            else:
                lifecycle.doubt(edit, loser, winner)
                if winner.written_by != OWNER:
                    lifecycle.doubt(edit, winner, loser)
        elif bearing is Bearing.SAME and _same_people(earlier, later):
            if _differ_in_numbers(earlier, later):  # Whatever the judge says.
                self._mark(edit, earlier, later)
            else:
                copy, kept = sorted((later, earlier), key=lambda fact: fact.written_by == OWNER)
                lifecycle.join(self._vault, edit, copy, kept)

    def _mark(self, edit: Edit, earlier: Record, later: Record) -> None:
        """Put the weaker fact in doubt. Likeness alone cannot tell a repeat from a change."""
        winner, loser, _ = self._vote(earlier, later, changed=True)
        lifecycle.doubt(edit, loser, winner)
        if winner.replaced_by == loser.id:
            edit.amend(winner.id, HOLDS)

    def _vote(self, earlier: Record, later: Record, changed: bool) -> tuple[Record, Record, bool]:
        """Return the winner, the loser, and whether it was clear."""
        old, new = (self._vault.records.get(fact.evidence) for fact in (earlier, later))
        if _is_owners(later, new):
            return later, earlier, True
        if _is_owners(earlier, old):  # What was overheard since may be true, so the owner is asked.
            return earlier, later, False
        before = _votes(earlier, old, later.end)
        after = _votes(later, new, later.end) * (CHANGE_BONUS if changed else 1)
        clear = max(before, after) >= CLEAR_LEAD * min(before, after)
        # However often the old state was told, news of a change is not thrown away unasked.
        return (
            (later, earlier, clear) if after >= before else (earlier, later, clear and not changed)
        )


def _is_owners(fact: Record, evidence: list[Record]) -> bool:
    return fact.written_by == OWNER or any(record.kind is Kind.MESSAGE for record in evidence)


def _votes(fact: Record, evidence: list[Record], now: datetime) -> float:
    occasions: dict[str, float] = {}
    for record in evidence:
        own = not fact.people or record.people[:1] == fact.people[:1]
        source = SEEN if record.kind is not Kind.SPEECH else FIRST_HAND if own else HEARSAY
        vote = source * 0.5 ** ((now - record.end) / HALF_LIFE)
        occasion = record.clip or record.id
        occasions[occasion] = max(vote, occasions.get(occasion, 0))
    return sum(occasions.values())


def _share_a_matter(a: Record, b: Record) -> bool:
    """True if both have a word other than a name or a date. Names alone make vectors alike."""
    ours, theirs = (content_terms(DATE_NOTE.sub("", fact.text)) for fact in (a, b))
    return bool(ours & theirs - content_terms(" ".join((*a.names, *b.names))))


def _same_people(a: Record, b: Record) -> bool:
    ours, theirs = lifecycle.subjects(a), lifecycle.subjects(b)
    return not ours or not theirs or ours == theirs


def _differ_in_numbers(a: Record, b: Record) -> bool:
    ours, theirs = (set(re.findall(r"\d+", fact.text)) for fact in (a, b))
    return not (ours <= theirs or theirs <= ours)


def _may_clash(a: Record, b: Record) -> bool:
    """True if two facts can conflict. Two from one utterance were meant to stand together."""
    return _same_people(a, b) and set(a.evidence).isdisjoint(b.evidence)


def end_plans(vault: Vault, now: datetime) -> None:
    """Mark plans whose date has passed as historical. Promises stay open."""
    for plan in vault.records.get(vault.queues.overtaken_plans(now)):
        with vault.edits.applying() as edit:
            lifecycle.close(vault, edit, plan, None, plan.due or now)
