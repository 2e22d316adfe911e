"""Finds the records that have a phrase, also where it runs on from one turn into the next."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from lifelog.domain.ids import RecordId
from lifelog.domain.kinds import CONTENTLESS
from lifelog.domain.record import REFERENCE, Kind
from lifelog.text.phrase import Phrase, squeezed
from lifelog.vault.forget.cascade import Choice, with_evidence
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.vault import Vault

RUN_ON_US = 60_000_000  # A phrase does not run on over a longer pause.
OTHERS_BETWEEN = 2  # Turns of other speakers, such as "mhm", that may break into a phrase.
SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")

# A record's words also stand in its picture, its earlier wordings, its search steps and its edges.
TEXTS = f"""SELECT id, kind, text FROM records WHERE NOT {kind_in(CONTENTLESS)} AND text != ''
    UNION ALL SELECT record_id, 'frame', text FROM frame_words WHERE text != ''
    UNION ALL SELECT id, kind, versions.text FROM versions JOIN records ON id = record_id
    UNION ALL SELECT id, kind, query FROM steps JOIN records ON id = message_id
    UNION ALL SELECT fact_id, 'fact', predicate FROM relations
    UNION ALL SELECT fact_id, 'fact', name FROM relations
        JOIN entities ON kind = 'thing' AND id IN (subject_id, object_id)"""
TURNS = """SELECT id, source, start_at, end_at, entity_id, text FROM records
    LEFT JOIN mentions ON record_id = id AND position = 0
    WHERE kind = 'speech' AND {} ORDER BY source, start_at, added_at"""
IMPORTED = "kind != 'fact' AND clip_id IN (SELECT id FROM clips WHERE import_id NOT NULL)"


class Turn(NamedTuple):
    id: RecordId
    source: str
    start: int
    end: int
    speaker: str | None
    text: str


def having_words(vault: Vault, phrase: Phrase) -> Choice:
    db = vault.db
    root = phrase.roots[0]
    facts = vault.records.get(db.column("SELECT id FROM records WHERE kind = 'fact'"))
    rows = [*db.run(TEXTS), *((fact.id, fact.kind, fact.text) for fact in facts)]
    kinds = dict[RecordId, str]()
    similar = set[RecordId]()
    for record, kind, stored in rows:
        if root not in squeezed(stored):
            continue
        if phrase.is_in(text := REFERENCE.sub("", stored)):
            kinds[record] = kind
        elif kind not in (Kind.EPISODE, Kind.SUMMARY) and phrase.resembles(text):
            similar.add(record)
    choice = Choice(set(kinds), similar) | _in_file_names_and_ids(vault, phrase)
    if phrase.length > 1:
        choice |= across_turns(phrase, [Turn(*row) for row in db.run(TURNS.format("true"))])
    # Where the words came out of evidence that has them too, that evidence is enough. Where they
    # are a model's, what it wrote them from must go, or it would write them again.
    written = vault.records.get([r for r in kinds if kinds[r] in (Kind.FACT, Kind.EPISODE)])
    unexplained = [
        record.id
        for record in written
        if record.kind is Kind.FACT or choice.sure.isdisjoint(record.evidence)
    ]
    return choice | Choice(with_evidence(db, unexplained))


def names_file(phrase: Phrase, name: str) -> bool:
    """True if the file's name has the phrase. Its ending alone, such as "opus", does not count."""
    path = PurePath(name)
    return phrase.is_in(name) and (phrase.is_in(path.stem) or not phrase.is_in(path.suffix))


def _in_file_names_and_ids(vault: Vault, phrase: Phrase) -> Choice:
    """Return all records of the files so named, and the imported lines with such an id.

    A mere number is doubtful, since it may be a part of a date or a cue's number.
    """
    refs = vault.db.run("SELECT id, ref FROM records WHERE kind = 'speech' AND ref NOT NULL")
    root = phrase.roots[0]
    found = {line for line, ref in refs if root in squeezed(ref) and phrase.is_in(ref)}
    for name in vault.db.column(f"SELECT DISTINCT source FROM records WHERE {IMPORTED}"):
        if names_file(phrase, name):
            sql = f"SELECT id FROM records WHERE source = ? AND {IMPORTED}"
            found.update(vault.db.column(sql, name))
    return Choice(doubtful=found) if "".join(phrase.words).isdigit() else Choice(found)


def across_turns(phrase: Phrase, turns: Sequence[Turn]) -> Choice:
    """Return the turns that have a part of the phrase each. They come in order of source and time.

    It is doubtful where one speaker ends a sentence and another begins the next.
    """
    sure, doubtful = set[RecordId](), set[RecordId]()
    for run in _runs(phrase, turns):
        for first, last in phrase.places([turn.text for turn in run]):
            parts = run[first : last + 1]
            broken = any(
                a.speaker != b.speaker and a.text.endswith(SENTENCE_ENDS)
                for a, b in pairwise(parts)
            )
            (doubtful if broken else sure).update(turn.id for turn in parts)
    return Choice(sure, doubtful)


def _runs(phrase: Phrase, turns: Sequence[Turn]) -> Iterator[list[Turn]]:
    """Yield the runs of consecutive turns that may hold it: everyone's, and one speaker's."""
    roots = phrase.roots
    letters = [squeezed(turn.text) for turn in turns]
    reach = phrase.length - 1 + OTHERS_BETWEEN

    def runs_on(place: int) -> bool:
        before = turns[place]
        after = turns[place + 1]
        return before.source == after.source and after.start - before.end <= RUN_ON_US

    for middle in (place for place, text in enumerate(letters) if roots[0] in text):
        first = last = middle
        while first > max(0, middle - reach) and runs_on(first - 1):
            first -= 1
        while last < min(len(turns) - 1, middle + reach) and runs_on(last):
            last += 1
        around = " ".join(letters[first : last + 1])
        if all(root in around for root in roots):
            run = list(turns[first : last + 1])
            yield run
            yield [turn for turn in run if turn.speaker == turns[middle].speaker]
