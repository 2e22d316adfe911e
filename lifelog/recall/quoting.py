"""The answer without a language model: the records that bear on the question, word for word."""

from collections.abc import Iterable

from lifelog.memory.record import Kind, Record
from lifelog.memory.showing import gist, shortened
from lifelog.memory.words import searchable, terms
from lifelog.recall.inquiry import NOT_FOUND, Inquiry, Reply
from lifelog.recall.search import Hit
from lifelog.recall.topics import topic_terms
from lifelog.times import spoken

QUOTES = 3
# A record bears on a question if it has most of its topic words, or is this near to it.
MIN_SHARE = 0.6
MIN_TEXT_COSINE = 0.5
MIN_PICTURE_COSINE = 0.08


def quote(inquiry: Inquiry, people: Iterable[str], question: str) -> Reply:
    """`question` is the inquiry's, with the name behind each alias."""
    topics = set(topic_terms(question))
    # Whoever is named is in half of all records, so a name counts only where it is all there is.
    topics = topics - set(terms(" ".join(people))) or topics
    found = [hit.record for _, hits in inquiry.searches for hit in hits if _bears(hit, topics)]
    cited: list[Record] = []
    # An episode would only repeat what it stands on.
    for record in sorted(found, key=lambda record: record.kind is Kind.EPISODE):
        if not any(other.id in record.evidence or record.id in other.evidence for other in cited):
            cited.append(record)
    cited = cited[:QUOTES]
    return Reply("\n".join(map(_sentence, cited)), tuple(cited)) if cited else NOT_FOUND


def _bears(hit: Hit, topics: set[str]) -> bool:
    share = len(topics.intersection(terms(searchable(hit.record)))) / max(1, len(topics))
    near = hit.text_cosine >= MIN_TEXT_COSINE or hit.picture_cosine >= MIN_PICTURE_COSINE
    return near or share >= MIN_SHARE


def _sentence(record: Record) -> str:
    when = spoken(record.start)
    if record.kind is Kind.SPEECH:
        return f"{record.who} said “{shortened(record.text)}” ({when})"
    if record.kind is Kind.FRAME:
        return f"A picture looks like it ({when})"
    return f"{shortened(gist(record))} ({when})"
