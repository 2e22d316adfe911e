"""Chooses the records that the language model reads for an answer. Tokens are the cost."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import chain, zip_longest

from lifelog.domain.record import OWNER, RULE, Filter, Kind, Record, Status
from lifelog.recall.answer.context import Finding, Inquiry
from lifelog.recall.answer.moves import Lead
from lifelog.recall.answer.tools import Tools
from lifelog.text.format import shortened
from lifelog.text.grounding import content_terms, only_asks
from lifelog.text.topics import topic_terms
from lifelog.vault.vault import Vault

WORDED = (Kind.SPEECH, Kind.FACT, Kind.WRITING)
LEADING = 3  # Hits that come before all else.
MARGIN = 7  # A hit that scores this much under the best is not worth its tokens.
MOST_TURNS = 3  # Of one fact.
FURTHER = 2  # Hits of each further search.
MIN_LATER_COSINE = 0.3
SHORT_TURN_TERMS = 8  # With fewer, a turn says little without the ones beside it.
TICK = timedelta(seconds=1)


def gather(
    lead: Lead, inquiry: Inquiry, vault: Vault, tools: Tools, rounds: int
) -> Iterator[Record]:
    """Yield candidates, the most needed first. Further searches are added to the inquiry."""
    floor = lead.hits[0].score - MARGIN
    near = (f.record for f in inquiry.rounds[-1].findings if not f.hit or f.hit.score >= floor)
    if not (first := list(filter(_has_words, near))):
        return
    further: list[Sequence[Record]] = []
    for text, where, left_out in _further_searches(lead, first):
        if len(inquiry.rounds) < rounds:
            found = tools.search(text, FURTHER, where, {record.id for record in left_out})
            close = (finding for finding in found if _is_close(finding, text))
            further.append(inquiry.add("search", shortened(text), close).records)
    further.append([finding.record for finding in tools.linked(lead.query)][:FURTHER])
    second = [r for r in chain(*zip_longest(*further, first[LEADING:])) if r]
    for place, record in enumerate([*first[:LEADING], *second]):
        for one in (record, *tools.rivals(record)):
            yield from _as_said(one, vault)
        if place < 2 * LEADING:
            yield from _context(record, vault)


def successors(record: Record, vault: Vault, tools: Tools) -> list[Record]:
    """Return what was said when a superseded record's matter last changed."""
    seen = {record.id}
    while later := [r for r in tools.rivals(record)[:1] if r.id not in seen]:
        record = later[0]
        if record.status is not Status.SUPERSEDED:
            return _as_said(record, vault)
        seen.add(record.id)
    return []


def _as_said(record: Record, vault: Vault) -> list[Record]:
    """Return the turns in place of a model's fact, so that no slip in it reaches the answer."""
    if record.kind is not Kind.FACT or record.written_by == OWNER or record.outcome:
        return [record]
    return vault.records.get(record.evidence[:MOST_TURNS])


def _further_searches(
    lead: Lead, found: Sequence[Record]
) -> Iterator[tuple[str, Filter, Sequence[Record]]]:
    """Yield a search for later talk on the same matter, and one for a question of two steps."""
    query = lead.query
    best = found[0]
    if not query.period:
        # "Go down to two and a half" shares more words with the first dose than with the question.
        later = Filter(WORDED, best.end + TICK)
        yield f"{query.subject} {shortened(best.text, 200)}", later, found[:LEADING]
    for record in found[:LEADING]:
        said = set(topic_terms(record.text))
        missing = [w for w in re.findall(r"\w+", query.subject) if set(topic_terms(w)) - said]
        if missing and (name := lead.name_in(record)):
            yield " ".join([name, *missing]), Filter(WORDED), found
            return


def _has_words(record: Record) -> bool:
    captioned = record.kind is Kind.EPISODE and record.written_by != RULE
    return bool(record.text) and (record.kind in WORDED or captioned)


def _is_close(finding: Finding, sought: str) -> bool:
    hit = finding.hit
    text = finding.record.text
    near = hit and hit.cosine is not None and hit.cosine >= MIN_LATER_COSINE
    return bool(text and (not hit or near or content_terms(text) & content_terms(sought)))


def _context(record: Record, vault: Vault) -> list[Record]:
    """Return the reply to a turn that asks, and the question before a short one."""
    if record.kind is not Kind.SPEECH:
        return []
    run = vault.records.get(vault.indexes.neighbours([record.id], 1).get(record.id, []))
    place = next((n for n, turn in enumerate(run) if turn.id == record.id), 0)
    short = len(content_terms(record.text)) < SHORT_TURN_TERMS
    after = run[place + 1 :] if short or only_asks(record.text) else []
    before = [turn for turn in run[:place] if short and "?" in turn.text]
    return [turn for turn in (*after, *before) if turn.text]
