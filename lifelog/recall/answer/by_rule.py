"""Reads a question by rule, for when no language model is trusted to steer. English only."""

import re

from lifelog.domain.record import Record
from lifelog.recall.answer.steer import Want
from lifelog.recall.search.query import Query
from lifelog.text.terms import terms

FOLLOW_UP = re.compile(
    r"(?i)^\W*(and|but|so|then|what about|how about)\b|\b(he|she|they|him|her|them|his|their|it)\b"
)
FORMERLY = re.compile(r"(?i)\b(before|earlier|previously|formerly|originally)\b")
WHO_WAS_THERE = re.compile(
    r"(?i)\bwho\b.{0,20}\b(came|come|visited|(was|were) (t?here|around|home|in|over|present)"
    r"|did (i|we|you) (see|meet))\b|\bhow long (was|were|did) .{1,40}\b(t?here|stay|around)\b"
)
LAST_MET = re.compile(r"(?i)^\W*when\b.*\blast\b")
PRESENCE_WORDS = """around came come everybody everyone home house last list long meet name over
    present room stay time visit"""
SUMMARY_WORDS = "summarise summarize summary recap conversation day"

TO_DO = re.compile(
    r"(?i)\b(to[ -]?do|(over)?due|promise[ds]?|reminders|tasks|plan(s|ned)"
    r"|calendar|agenda|schedule)\b"
)
TO_DO_WORDS = """agenda agree calendar coming due got left list must need offer open overdue plan
    promise reminder schedule still supposed task thing todo up"""


def is_only_about_tasks(query: Query) -> bool:
    """False if it names a particular matter, as "What did I promise about the roof?" does."""
    return query.bare or set(query.topics) <= set(terms(TO_DO_WORDS))


def asks_what_is_to_do(query: Query) -> bool:
    return bool(TO_DO.search(query.text)) and is_only_about_tasks(query)


def want_by_rule(query: Query) -> Want:
    topics = set(() if query.bare else query.topics)
    if topics <= set(terms(PRESENCE_WORDS)):
        if WHO_WAS_THERE.search(query.text) and query.period:
            return Want.VISITORS
        if LAST_MET.search(query.text) and query.people and not query.period:
            return Want.LAST_MET
    if topics and topics <= set(terms(SUMMARY_WORDS)):
        return Want.SUMMARY
    return Want.EARLIER if FORMERLY.search(query.text) else Want.FIND


def is_follow_up(query: Query) -> bool:
    return bool(FOLLOW_UP.search(query.text)) or (query.bare and not query.period)


def asks_for_the_reply(query: Query) -> bool:
    """True of a follow-up with no matter of its own, such as "And what did he say?"."""
    same = not query.people or re.search(r"(?i)\b(answer|reply)", query.text)
    return bool(query.bare and same and not query.period)


def carried_over(query: Query, earlier: Query, cited: list[Record]) -> str:
    """Return a follow-up with what it leaves out, taken from the last question and its evidence."""
    parts = [query.text]
    if query.bare or re.search(r"(?i)\b(it|them)\b", query.text):
        parts.append(earlier.subject)
    if not query.people:
        speakers = [name for record in cited for name in record.names[:1]]
        meant = re.search(r"(?i)\b(he|she|they|him|her|his|their)\b", query.text)
        parts += earlier.people.values() or (speakers if meant else ())
    return " ".join(parts)
