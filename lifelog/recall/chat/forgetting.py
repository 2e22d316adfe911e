"""Turns "forget …" in the chat into a selection, which the owner then has to confirm."""

import re
from collections.abc import Sequence

from lifelog.domain.record import Filter, Kind, Record
from lifelog.recall.answer.confidence import confidence
from lifelog.recall.answer.context import MAX_CITATIONS
from lifelog.recall.search.searcher import Searcher
from lifelog.text.topics import topic_terms
from lifelog.vault.forget.select import Selection
from lifelog.vault.vault import Vault


def unwanted(
    words: str, history: Sequence[Record], vault: Vault, searcher: Searcher
) -> Selection | None:
    if re.fullmatch(r"(?i)(it )?all|everything", words):
        return Selection(everything=True)
    query = searcher.read(re.sub(r"(?i)\b(all|everything)\b", "", words))
    since, until = (query.period.start, query.period.end) if query.period else (None, None)
    if query.bare and len(query.people) == 1 and not since:
        return Selection(person=next(iter(query.people)))
    if query.bare and query.people:
        wheres = (Filter((Kind.SPEECH,), since, until, person) for person in query.people)
        said = tuple(turn for where in wheres for turn in vault.records.ids(where))
        return Selection(ids=said) if said else None
    if query.bare and since:
        return Selection(since=since, until=until)
    if not topic_terms(words):  # "Forget that."
        ids = history[-1].evidence[:1] if history else ()
    else:
        hits = searcher.search(
            words, MAX_CITATIONS, Filter((Kind.SPEECH, Kind.FACT, Kind.FRAME, Kind.WRITING))
        )
        ids = tuple(hit.record.id for hit in hits if confidence([hit]) > 0)
    return Selection(ids=ids) if ids else None
