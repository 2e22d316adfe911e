"""Rounds of looking, and then an answer."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from lifelog.jobs import Job
from lifelog.logs import log_failure
from lifelog.memory.record import Filter, Kind, Record, Status
from lifelog.memory.showing import presence_line, shortened
from lifelog.memory.vault import Vault
from lifelog.memory.words import terms
from lifelog.periods import EARLIEST, LATEST
from lifelog.recall.absence import absence
from lifelog.recall.confidence import confidence, is_timely
from lifelog.recall.inquiry import MAX_CITATIONS, ROUND_BUDGET, Finding, Inquiry, Reply, finding_of
from lifelog.recall.moves import Lead, Move, moves_of
from lifelog.recall.query import Query
from lifelog.recall.quoting import aside, quote
from lifelog.recall.search import Finder
from lifelog.recall.steering import Choice, choose
from lifelog.recall.tools import Tools
from lifelog.recall.wording import word
from lifelog_models.errors import Interrupted, ModelError
from lifelog_models.models import Models

HITS = 8
PICTURES_SHOWN = 2
# English. A trusted model reads the chat itself, and needs neither.
FOLLOW_UP = re.compile(
    r"(?i)^\W*(and|but|so|then|what about|how about)\b|\b(he|she|they|him|her|them|his|their|it)\b"
)
WHO_WAS_THERE = re.compile(
    r"(?i)\bwho\b.{0,20}\b(came|come|visited|(was|were) (t?here|around|home|in|over|present)"
    r"|did (i|we|you) (see|meet))\b|\bhow long (was|were|did) .{1,40}\b(t?here|stay|around)\b"
)
PRESENCE_WORDS = "around came come home house long meet over present room stay visit"


@dataclass(frozen=True)
class Watcher:
    """Either can end the looking by raising."""

    progress: Callable[[str], None]
    draft: Callable[[str], None]

    def tick(self, _: str) -> None:
        """While the model writes what is not the answer, so that it can be stopped there too."""
        self.draft("")


class Loop:
    def __init__(self, vault: Vault, models: Models, finder: Finder, rounds: int) -> None:
        self._vault, self._models, self._finder, self._rounds = vault, models, finder, rounds
        self.tools = Tools(vault, models, finder)

    def run(self, inquiry: Inquiry, trusted: Collection[Job], watcher: Watcher) -> Reply:
        watcher.progress("Searching")
        query, lead = self._begin(inquiry)
        reply, steered = None, Job.STEER in trusted
        try:
            if steered:
                self._steer(inquiry, lead, Job.DESCRIBE in trusted, watcher)
        except Interrupted:
            raise
        except ModelError as error:
            log_failure("steering", error)
            trusted = ()
        plain = self._by_rule(inquiry, query, lead, not steered, watcher)
        try:
            if Job.WORD in trusted and (inquiry.seen or inquiry.photo):
                watcher.progress("Writing the answer")
                reply = self._word(inquiry, Job.DESCRIBE in trusted, watcher)
        except Interrupted:
            raise
        except ModelError as error:
            log_failure("wording an answer", error)
        reply = reply or plain
        return (
            reply if reply and reply.answered else absence(self._vault, query.period, inquiry.now)
        )

    def lead(self, question: str) -> Lead | None:
        return self._begin(Inquiry(question, datetime.now().astimezone()))[1]

    def _begin(self, inquiry: Inquiry) -> tuple[Query, Lead | None]:
        """The first round is the question itself: no model is needed to think of that."""
        text, query = inquiry.question, self._finder.read(inquiry.question)
        asked = [m for m in inquiry.history if m.category != "answer"]
        if asked and (FOLLOW_UP.search(text) or (query.bare and not query.period)):
            same = not query.people or re.search(r"(?i)\b(answer|reply)", text)
            if query.bare and same and not query.period and not inquiry.photo:
                for last in self._vault.records.get(inquiry.history[-1].evidence[:1]):
                    around = [finding_of(last), *self.tools.open(last)]
                    inquiry.add("open", "the last answer's evidence", around)
                    return query, None
            text = self._carried_over(query, asked[-1].text, inquiry.history[-1])
            query = self._finder.read(text)
        about = set(() if query.bare else query.topics) - set(terms(PRESENCE_WORDS))
        if WHO_WAS_THERE.search(text) and query.period and not about:
            span = query.period.start, query.period.end
            inquiry.add("count", text, self.tools.count(" ".join(query.people.values()), *span))
            return query, None
        if query.bare and query.period and not query.people:
            inquiry.add("timeline", text, self.tools.timeline(query.period.start, query.period.end))
            return query, None
        found = list(self.tools.search(text, HITS, Filter(), (), inquiry.photo))
        inquiry.add("search", text, found)
        hits = [f.hit for f in found if f.hit]
        return query, Lead(query, hits, self._vault.people.directory.labels) if hits else None

    def _carried_over(self, query: Query, before: str, answer: Record) -> str:
        """A follow-up takes from the last exchange what it leaves out."""
        earlier = self._finder.read(before)
        parts = [query.text]
        if query.bare or re.search(r"(?i)\b(it|them)\b", query.text):
            parts.append(earlier.subject)
        if not query.people:
            cited = self._vault.records.get(answer.evidence[:1])
            speakers = [name for record in cited for name in record.names[:1]]
            meant = re.search(r"(?i)\b(he|she|they|him|her|his|their)\b", query.text)
            parts += earlier.people.values() or (speakers if meant else ())
        return " ".join(parts)

    def _steer(self, inquiry: Inquiry, lead: Lead | None, sees: bool, watcher: Watcher) -> None:
        advice = lead.advice(lead.next_move(moves_of(self._vault), ())) if lead else ""
        tried = {Choice(thought="", action="search", query=inquiry.question.casefold())}
        while len(inquiry.rounds) < self._rounds and inquiry.room > ROUND_BUDGET / 4:
            choice = choose(inquiry, self._models, advice, watcher.tick)
            if not choice or choice.action == "answer":
                return
            same = choice.model_copy(
                update={"thought": "", "query": choice.query.casefold().strip()}
            )
            if same in tried:
                return
            tried.add(same)
            watcher.progress(f"Looking further: {choice.action}")
            about = (choice.query, choice.since, choice.until, str(choice.record or ""))
            found = self._use(choice, inquiry, sees, watcher)
            inquiry.add(choice.action, " ".join(filter(None, about)), found)
            advice = ""

    def _use(
        self, choice: Choice, inquiry: Inquiry, sees: bool, watcher: Watcher
    ) -> Iterable[Finding]:
        tools, since, until = self.tools, _moment(choice.since, 0), _moment(choice.until, 1)
        span = since or EARLIEST.astimezone(), until or LATEST.astimezone()
        chosen = dict(enumerate(inquiry.findings, 1)).get(choice.record)
        record = chosen.records[0] if chosen and chosen.records else None
        match choice.action:
            case "search":
                return tools.search(choice.query, HITS, Filter((), since, until), inquiry.seen)
            case "open" if record:
                return tools.open(record)
            case "timeline":
                return tools.timeline(*span)
            case "profile":
                return tools.profile(choice.query)
            case "look" if record and sees:
                return tools.look(record, inquiry.question, watcher.tick)
            case "count":
                return tools.count(choice.query, *span)
        return ()

    def _word(self, inquiry: Inquiry, sees: bool, watcher: Watcher) -> Reply | None:
        records = [record for finding in inquiry.findings for record in finding.records]
        frames = [record for record in records if record.kind is Kind.FRAME and record.media]
        pictures = self.tools.pictures(frames[:PICTURES_SHOWN]) if sees else {}
        shown = inquiry if sees else replace(inquiry, photo=None)
        reply = word(
            shown, self._models, pictures, self._vault.people.directory.labels, watcher.draft
        )
        # Whether or not the model thought of it, a conflict is said aloud.
        for record in reply.citations if reply else ():
            for rival in self.tools.rivals(record):
                settled = rival.status is Status.SUPERSEDED
                if reply and not settled and all(rival.id != cited.id for cited in reply.citations):
                    citations = (*reply.citations[: MAX_CITATIONS - 1], rival)
                    text = f"{reply.text} {aside(rival, record)}"
                    reply = replace(reply, text=text, citations=citations)
        return reply

    def _by_rule(
        self, inquiry: Inquiry, query: Query, lead: Lead | None, moving: bool, watcher: Watcher
    ) -> Reply | None:
        """The answer that needs no language model."""
        first = inquiry.rounds[0]
        records = [record for finding in first.findings for record in finding.records]
        if first.tool == "count" and query.period and records:
            present = self._vault.surroundings.presence(query.period.start, query.period.end)
            lines = [
                presence_line(p, p.name)
                for p in present
                if not query.people or p.person in query.people
            ]
            return Reply("\n".join(lines), tuple(records[:MAX_CITATIONS]))
        if first.tool == "open":
            last, *around = records
            later = [r for r in around if r.kind is Kind.SPEECH and r.start >= last.start]
            others = [r for r in later if r.people != last.people] or later
            records = [last] if self.tools.rivals(last) else others[:1]
        elif first.tool == "timeline":
            records = [record for record in records if record.kind is not Kind.GAP]
        elif lead and confidence(lead.hits) > 0 and is_timely(lead.hits[0], query):
            records = lead.cited(self._move(inquiry, lead, watcher) if moving else ())
        else:
            return None
        return quote(records, query.topics, self.tools.rivals) if records else None

    def _move(self, inquiry: Inquiry, lead: Lead, watcher: Watcher) -> list[Finding]:
        weights, made, added = moves_of(self._vault), list[Move](), list[Finding]()
        while len(inquiry.rounds) < self._rounds:
            if (move := lead.next_move(weights, made)) is Move.STOP:
                break
            watcher.progress(f"Looking further: {move}")
            made.append(move)
            done = lead.make(move, self.tools)
            inquiry.add(done.tool, shortened(done.query), done.findings)
            added += done.findings[:1]
        return added


def _moment(text: str, days_later: int) -> datetime | None:
    """A day alone counts whole, at either end."""
    try:
        whole_day = len(text.strip()) == len(date.min.isoformat())
        return (
            datetime.fromisoformat(text.strip()) + timedelta(days_later * whole_day)
        ).astimezone()
    except (ValueError, OverflowError, OSError):
        return None
