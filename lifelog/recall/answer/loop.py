"""Answers one question: reads it, looks things up in rounds, and words or quotes the result."""

import time
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime

from lifelog.agenda.calendars import Events, no_events
from lifelog.domain.record import LIVE_STATUSES, Filter, Kind, Record, by_model
from lifelog.llm.jobs import Job
from lifelog.logs import tolerating
from lifelog.recall.answer import by_rule, steer
from lifelog.recall.answer.confidence import confidence, is_pictured, is_timely
from lifelog.recall.answer.context import (
    MAX_CITATIONS,
    NOT_FOUND,
    Callbacks,
    Finding,
    Inquiry,
    Reply,
)
from lifelog.recall.answer.exact import Exact
from lifelog.recall.answer.gather import TICK, gather, successors
from lifelog.recall.answer.moves import Lead, Move, moves_of
from lifelog.recall.answer.no_answer import absence
from lifelog.recall.answer.quote import aside, quote
from lifelog.recall.answer.sheet import Line, line_of, sheet, within_budget
from lifelog.recall.answer.steer import Want
from lifelog.recall.answer.to_do import to_do
from lifelog.recall.answer.tools import Tools
from lifelog.recall.answer.whereabouts import with_what_was_seen
from lifelog.recall.answer.wording.generate import generate_answer
from lifelog.recall.answer.wording.look import look
from lifelog.recall.answer.wording.sentence import as_sentence, with_preposition, with_time_since
from lifelog.recall.search.query import Query
from lifelog.recall.search.searcher import Searcher
from lifelog.text.format import shortened
from lifelog.text.grounding import content_terms
from lifelog.vault.vault import Vault
from lifelog_models.errors import ModelError
from lifelog_models.models import Models
from lifelog_models.types import Role

HITS = 10
PATIENCE_S = 300  # Then the answer is quoted. The first ever question also reads the prefixes.


class Loop:
    def __init__(
        self,
        vault: Vault,
        models: Models,
        searcher: Searcher,
        rounds: int,
        timer: Callable[[], float] = time.monotonic,
        events: Events = no_events,
        by_policy: bool = False,
    ) -> None:
        """With `by_policy`, a quoted answer also takes further rounds."""
        self._by_policy = by_policy
        self._vault = vault
        self._models = models
        self._searcher = searcher
        self._rounds = rounds
        self._timer = timer
        self._events = events
        self.tools = Tools(vault, searcher)

    def run(self, inquiry: Inquiry, trusted: Collection[Job], callbacks: Callbacks) -> Reply:
        callbacks.progress("Searching")
        query = self._searcher.read(inquiry.question)
        callbacks = self._impatient(callbacks)
        reply = None
        lead = None
        want = Want.FIND
        if self._asks_for_the_reply(query, inquiry, trusted):
            reply = self._next_turn(inquiry, query)
        if not reply:
            query = self._in_context(query, inquiry, Job.STEER in trusted, callbacks)
            lead = self._search(query, inquiry)
            callbacks.found(lead.cited(())[:3] if lead and confidence(lead.hits) > 0 else [])
            want = self._want(query, inquiry, Job.STEER in trusted, callbacks)
            if want is Want.PROMISES:
                reply = to_do(self._vault, self._events, query, inquiry)
            else:
                reply = Exact(self._vault, self.tools).answer(want, query, inquiry)
            if not reply and want is Want.VISITORS and query.period:
                reply = NOT_FOUND
            elif not reply and query.period and (want is Want.SUMMARY or _names_only_a_time(query)):
                reply = self._timeline(query, inquiry)
        if not reply and lead and Job.WORD in trusted:
            with tolerating("wording an answer"):
                reply = self._worded(lead, want, inquiry, Job.DESCRIBE in trusted, callbacks)
        if not reply and lead:
            reply = self._quoted(lead, inquiry, callbacks)
        with tolerating("looking for a thing"):
            reply = with_what_was_seen(reply, query, inquiry, self._vault, self._models)
        if not reply or not reply.answered:
            reply = absence(self._vault, query.period, inquiry.now)
        return replace(reply, text=query.with_caveat(reply.text))

    def lead(self, question: str) -> Lead | None:
        """Return a question's first search."""
        inquiry = Inquiry(question, datetime.now().astimezone())
        return self._search(self._searcher.read(question), inquiry)

    def _impatient(self, callbacks: Callbacks) -> Callbacks:
        deadline = self._timer() + PATIENCE_S

        def draft(text: str) -> None:
            callbacks.draft(text)
            if self._timer() > deadline:
                raise ModelError("The language model is too slow.")

        return replace(callbacks, draft=draft)

    def _asks_for_the_reply(self, query: Query, inquiry: Inquiry, trusted: Collection[Job]) -> bool:
        rewritten = Job.STEER in trusted and by_rule.FORMERLY.search(query.text)
        follows = inquiry.history and not inquiry.photo and not rewritten
        return bool(follows) and by_rule.asks_for_the_reply(query)

    def _next_turn(self, inquiry: Inquiry, query: Query) -> Reply | None:
        """Quote what followed the last answer's evidence, or its earlier state."""
        for last in self._vault.records.get(inquiry.history[-1].evidence[:1]):
            last = self._changed_fact(last) if by_rule.FORMERLY.search(query.text) else last
            around = self.tools.open(last)
            inquiry.add("open", "the last answer's evidence", [Finding(last), *around])
            turns = [f.record for f in around if f.record.kind is Kind.SPEECH]
            later = [turn for turn in turns if turn.start >= last.start]
            others = [turn for turn in later if turn.people != last.people] or later
            records = [last] if self.tools.rivals(last) else others[:1]
            return quote(records, query.topics, self.tools.rivals) if records else NOT_FOUND
        return None

    def _changed_fact(self, said: Record) -> Record:
        """Return the turn's fact if it replaced another or was replaced, or else the turn."""
        facts = self._vault.records.find(Filter((Kind.FACT,), said.start, said.end + TICK))
        return next((f for f in facts if said.id in f.evidence and self.tools.rivals(f)), said)

    def _in_context(
        self, query: Query, inquiry: Inquiry, steers: bool, callbacks: Callbacks
    ) -> Query:
        """Complete a follow-up from the last exchange."""
        asked = [message for message in inquiry.history if not message.is_answer]
        if not asked or not by_rule.is_follow_up(query):
            return query
        answer = inquiry.history[-1]
        text = None
        before = as_searched(self._vault, asked[-1], answer)
        with tolerating("completing a follow-up"):
            if steers:
                text = steer.completed(
                    before, answer.text, query.text, self._models, callbacks.tick
                )
        cited = self._vault.records.get(answer.evidence[:1])
        earlier = self._searcher.read(before)
        return self._searcher.read(text or by_rule.carried_over(query, earlier, cited))

    def _search(self, query: Query, inquiry: Inquiry) -> Lead | None:
        found = self.tools.search(query.text, HITS, Filter(), (), inquiry.photo)
        hits = [f.hit for f in inquiry.add("search", query.text, found).findings if f.hit]
        return Lead(query, hits, self._vault.people.directory.labels) if hits else None

    def _want(self, query: Query, inquiry: Inquiry, steers: bool, callbacks: Callbacks) -> Want:
        if inquiry.photo:
            return Want.FIND
        if by_rule.asks_what_is_to_do(query):
            return Want.PROMISES
        with tolerating("reading a question"):
            if steers:
                return steer.route(query.text, self._models, callbacks.tick)
        return by_rule.want_by_rule(query)

    def _timeline(self, query: Query, inquiry: Inquiry) -> Reply | None:
        assert query.period
        found = self.tools.timeline(query.period.start, query.period.end)
        records = inquiry.add("timeline", query.text, found).records
        return quote(records, query.topics, self.tools.rivals) if records else None

    def _worded(
        self, lead: Lead, want: Want, inquiry: Inquiry, sees: bool, callbacks: Callbacks
    ) -> Reply | None:
        """Return the model's answer, or None where a picture answers better than words."""
        vault, query = self._vault, lead.query
        if inquiry.photo or (lead.best.kind is Kind.FRAME and is_pictured(lead.hits[0])):
            return look(lead, inquiry, vault, self._models, callbacks) if sees else None
        records = list(gather(lead, inquiry, vault, self.tools, self._rounds))
        if not (lines := self._lines(records, query, inquiry.now)):
            return None
        callbacks.progress("Writing the answer")
        labels = vault.people.directory.labels
        if not (
            written := generate_answer(query.text, lines, labels, self._models, callbacks.draft)
        ):
            return NOT_FOUND
        past = want is Want.EARLIER or query.period or by_rule.FORMERLY.search(query.text)
        main = written[1][0]
        later = successors(main.record, vault, self.tools) if main.outdated and not past else []
        # Where it has given the old state, it is asked again with only what replaced that.
        if newer := self._lines(later, query, inquiry.now):
            lines += newer
            again = generate_answer(query.text, newer, labels, self._models, callbacks.draft)
            written = again or written
        short = with_preposition(query.text, written[0], sheet(written[1]))
        short = sentence = with_time_since(query.text, short, inquiry.now)
        with tolerating("making a sentence of an answer"):
            sentence = as_sentence(
                query.text, short, labels, self._models, lambda _: callbacks.draft(short)
            )
        return self._reply(sentence, short, [line.record for line in written[1]], lines)

    def _lines(self, records: list[Record], query: Query, now: datetime) -> list[Line]:
        outdated = self._vault.records.overruled([record.id for record in records])
        return within_budget(line_of(r, query.topics, now, r.id in outdated) for r in records)

    def _reply(self, text: str, short: str, cited: list[Record], lines: list[Line]) -> Reply:
        """Add what the model leaves out: an open conflict, or that its answer has changed since."""
        main = cited[0]
        facts = self._vault.records.facts_on([main.id])
        words = content_terms(short)
        # The fact is what the owner can correct, and what may be in doubt.
        for fact in facts:
            if words & content_terms(fact.text) and not fact.outcome:
                cited.append(main := fact)
                break
        for rival in self.tools.rivals(main)[:1]:
            used = any(one.id in (rival.id, *rival.evidence) for one in cited)
            if rival.status in LIVE_STATUSES and not used:
                text += f" {aside(rival, main)}"
                cited.insert(1, rival)
        citations = tuple({record.id: record for record in cited}.values())[:MAX_CITATIONS]
        read = tuple(line.record.id for line in lines if line.record not in citations)
        return Reply(text, citations, by_model(self._models.name(Role.LANGUAGE)), uncited=read)

    def _quoted(self, lead: Lead, inquiry: Inquiry, callbacks: Callbacks) -> Reply | None:
        if confidence(lead.hits) <= 0 or not is_timely(lead.hits[0], lead.query):
            return None
        weights = moves_of(self._vault)
        made = list[Move]()
        added = list[Finding]()
        while self._by_policy and len(inquiry.rounds) < self._rounds:
            if (move := lead.next_move(weights, made)) is Move.STOP:
                break
            callbacks.progress(f"Looking further: {move}")
            made.append(move)
            done = lead.make(move, self.tools)
            inquiry.add(done.tool, shortened(done.query), done.findings)
            added += done.findings[:1]
        return quote(lead.latest_first(lead.cited(added)), lead.query.topics, self.tools.rivals)


def as_searched(vault: Vault, question: Record, answer: Record) -> str:
    """Return an earlier question as it was searched for, which for a follow-up is in full."""
    searches = (step.query for step in vault.answers.steps(answer.id) if step.tool == "search")
    return next(searches, question.text)


def _names_only_a_time(query: Query) -> bool:
    return query.bare and not query.people
