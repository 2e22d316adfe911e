"""Turns what the owner does again and again into rules.

A rule is drawn from the earlier signals, and holds only if the latest one bears it out.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from difflib import SequenceMatcher

from lifelog.domain.categories import FactType
from lifelog.domain.ids import RecordId
from lifelog.domain.kinds import DERIVED
from lifelog.domain.policies import PolicyKind, Rules
from lifelog.domain.record import CHAT, Kind, Record
from lifelog.learning.validation import Candidate, probes
from lifelog.text.topics import topic_terms
from lifelog.vault.feedback import Mark, Signal

Counting = Callable[[str, datetime], int]  # How many facts of a type there are from a time on.
MIN_DISMISSALS = 4
DISMISSED_SHARE = 0.8
MIN_USES = 8


def propose_rules(
    marks: Sequence[Mark],
    records: Mapping[RecordId, Record],
    names: Collection[str],
    written: Counting,
    present: Rules,
) -> Candidate | None:
    rules = Rules(dict(_spellings(marks, records, names)), tuple(_skipped(marks, records, written)))
    if rules == present:
        return None
    spoiled = sum(rules.spelled(text) != text for text in probes(PolicyKind.WRITE))
    figures = {"signals": float(len(marks)), "probes_changed": float(spoiled)}
    if spoiled:
        return Candidate(rules, "It would rewrite the probe sentences.", figures, adopted=False)
    new = [sentence for sentence in rules.sentences() if sentence not in present.sentences()]
    return Candidate(rules, " ".join(new) or "A rule no longer holds.", figures, adopted=True)


def _spellings(
    marks: Sequence[Mark], records: Mapping[RecordId, Record], names: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yield the corrected spellings of names. Other words may be right the next time."""
    became: dict[str, dict[str, str]] = defaultdict(dict)
    for mark in (mark for mark in marks if mark.signal is Signal.RESPELLED):
        old, new = (
            re.findall(r"\w+", text) for text in (mark.query or "", records[mark.record].text)
        )
        for change, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if change in ("replace", "equal") and b - a == d - c:
                for heard, right in zip(old[a:b], new[c:d], strict=True):
                    became[heard.lower()][mark.record] = right if heard.istitle() else heard
    known = {word.lower() for name in names for word in name.split()}
    for heard, turns in became.items():
        *earlier, latest = turns.values()
        named = latest[0].isupper() and latest.lower() != heard and topic_terms(heard)
        if earlier and set(earlier) == {latest} and named and heard not in known:
            yield heard, latest


def _skipped(
    marks: Sequence[Mark], records: Mapping[RecordId, Record], written: Counting
) -> Iterator[str]:
    marked = defaultdict(list)
    for mark in marks:
        record = records[mark.record]
        if record.kind is Kind.FACT and record.category and record.source != CHAT:
            marked[record.category].append(mark)
    # A promise is also dismissed when it has been called off.
    for category in sorted(marked.keys() - {FactType.PROMISE}):
        own = marked[category]
        starts = [records[mark.record].start for mark in own if mark.signal is Signal.DISMISSED]
        if own[-1].signal is Signal.DISMISSED and len(starts) >= max(
            MIN_DISMISSALS, DISMISSED_SHARE * written(category, min(starts))
        ):
            yield category


def propose_life(
    marks: Sequence[Mark], records: Mapping[RecordId, Record], present: timedelta
) -> Candidate | None:
    """Propose a longer life for facts, if the owner comes back to old ones."""
    liked = (mark for mark in marks if mark.value > 0 and records[mark.record].kind in DERIVED)
    ages = [(mark.at - records[mark.record].end).days for mark in liked]
    earlier = sorted(ages[: len(ages) // 2])
    later = ages[len(ages) // 2 :]
    if len(ages) < MIN_USES or (days := 2 * earlier[len(earlier) * 3 // 4]) <= present.days:
        return None
    before, after = (
        sum(2 * age <= life for age in later) / len(later) for life in (present.days, days)
    )
    reason = f"Old facts get used, so unused ones now last {days} days."
    figures = {"held_out_before": round(before, 3), "held_out_after": round(after, 3)}
    return Candidate(
        days, reason if after > before else "Later use was not as old.", figures, after > before
    )
