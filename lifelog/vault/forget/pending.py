"""Applies a forgetting to what was still on its way in: an import, a clip or an unread picture.

Until that has come, the vault keeps keyed digests of the words or names, and a person's prints.
"""

from collections.abc import Collection
from datetime import datetime

import numpy as np
from pydantic import BaseModel

from lifelog.domain.ids import EntityId, RecordId, new_id
from lifelog.domain.names import name_key
from lifelog.domain.people import Standing
from lifelog.domain.record import RULE, Filter, Record
from lifelog.text.phrase import Phrase
from lifelog.vault.forget.by_words import RUN_ON_US, TURNS, Turn, across_turns, names_file
from lifelog.vault.forget.erasure import erase
from lifelog.vault.forget.select import Selection, during, linked_to
from lifelog.vault.records.filter_sql import PICTURED
from lifelog.vault.storage.database import ANY_OF, micros
from lifelog.vault.vault import Vault
from lifelog_models.models import Models
from lifelog_models.types import Role

# The clips whose speech was kept as sound alone, while there was no speech model.
UNTRANSCRIBED = f"""SELECT DISTINCT clip_id FROM records JOIN media ON id = record_id
    WHERE kind = 'speech' AND written_by = '{RULE}' AND key NOT NULL AND clip_id NOT NULL"""
# One subject stands for all pictures whose words have not been read, since an old vault has many.
PICTURES = "pictures"
UNREAD = (
    f"SELECT id FROM records WHERE {PICTURED} AND id NOT IN (SELECT record_id FROM frame_words)"
)


class _Request(BaseModel):
    """A selection as the table `pending_forgets` stores it."""

    everything: bool = False
    span: tuple[int, int] | None = None
    words: tuple[tuple[frozenset[str], ...], ...] = ()  # `Phrase.readings`, disguised.
    symbols: bool = False
    names: frozenset[str] = frozenset()
    prints: tuple[tuple[Role, str, list[float]], ...] = ()  # Each with its model.


def still_to_come(vault: Vault, selection: Selection, waiting: Collection[str]) -> set[str]:
    """Return the imports and clips that may yet bring what is selected, `waiting` among them."""
    if selection.ids or selection.excluding:  # The consent filter keeps an excluded person out.
        return set()
    if selection.person is not None:
        person = vault.people.find(selection.person)
        if vault.people.directory.standing(person) is Standing.EXCLUDED:
            return set()
    untranscribed = vault.db.column(UNTRANSCRIBED) if selection.matching else []
    unread = [PICTURES] if selection.matching and vault.db.value(f"{UNREAD} LIMIT 1") else []
    return {*waiting, *untranscribed, *unread, *vault.imports.running}


def defer(vault: Vault, selection: Selection, subjects: Collection[str], now: datetime) -> None:
    """Store the request for these subjects. Call it before the person's names and prints go."""
    if subjects:
        row = {"id": new_id(), "request": _request(vault, selection, now).model_dump_json()}
        files = filter(None, map(vault.imports.running.get, subjects))
        vault.db.insert("pending_forgets", [row | {"subject": s} for s in {*subjects, *files}])


def _request(vault: Vault, selection: Selection, now: datetime) -> _Request:
    if span := selection.span:
        return _Request(span=(span[0], min(span[1], micros(now))))
    if phrase := selection.phrase:
        words = phrase.disguised(vault.imports.digest).readings
        return _Request(words=words, symbols=phrase.symbols)
    if selection.person is None:
        return _Request(everything=True)
    members = vault.people.directory.members(vault.people.find(selection.person))
    prints = tuple(
        (role, model, likeness.mean.tolist())
        for role, model in vault.prints.models_of(members)
        for entity, likeness in vault.prints.likenesses(role, model).items()
        if entity in members
    )
    return _Request(names=_names(vault, members[0]), prints=prints)


def _names(vault: Vault, entity: EntityId) -> frozenset[str]:
    """Return digests of the person's names. A label such as "Speaker 1" counts with its file."""
    directory = vault.people.directory
    sql = f"""SELECT if(written_by LIKE 'file:%', written_by || ' ', '') || alias FROM aliases
        WHERE entity_id IN {ANY_OF}"""
    names = [directory.name(entity), *vault.db.column(sql, directory.members(entity))]
    return frozenset(vault.imports.digest(name_key(name)) for name in names if name)


def extend(vault: Vault, subject: str, to: str) -> None:
    """Make the requests that cover an import cover a file or a clip of it too."""
    sql = "SELECT id, ?, request FROM pending_forgets WHERE subject = ?"
    vault.db.run(f"INSERT OR IGNORE INTO pending_forgets {sql}", to, subject)


def apply_pending(vault: Vault, models: Models, clip: str, file: str | None = None) -> None:
    """Erase from a clip what was forgotten before it came. Call it in the clip's transaction."""
    sql = "SELECT DISTINCT request FROM pending_forgets WHERE subject IN (?, ?)"
    if not (requests := vault.db.column(sql, clip, file)):
        return
    for stored in requests:
        records = vault.records.find(Filter(clip=clip))
        request = _Request.model_validate_json(stored)
        if records and (ids := _selected(vault, models, request, records)):
            erase(vault, ids)
            vault.outdate_copies()  # A backup may have the clip as it waited.
    if file:
        extend(vault, file, clip)  # Its speech may not be transcribed yet.
    drop_finished(vault)


def apply_to_frame(vault: Vault, frame: RecordId) -> None:
    """Erase a picture that has just been read, if its words were forgotten after it was taken."""
    sql = "SELECT request FROM pending_forgets WHERE subject = ? AND id > ?"
    text = vault.contents.words_of([frame]).get(frame, "")
    for request in map(_Request.model_validate_json, vault.db.column(sql, PICTURES, frame)):
        if Phrase(request.words, request.symbols, disguise=vault.imports.digest).is_in(text):
            erase(vault, [frame])
            vault.outdate_copies()
            break
    drop_finished(vault)


def _selected(
    vault: Vault, models: Models, request: _Request, records: list[Record]
) -> set[RecordId]:
    ids = {record.id for record in records}
    if request.everything:
        return ids
    if request.span:
        return ids & during(vault, *request.span)
    if request.words:
        phrase = Phrase(request.words, request.symbols, disguise=vault.imports.digest)
        return _having(vault, phrase, records)
    theirs = {p for record in records for p in record.people if _names(vault, p) & request.names}
    for role, model, vector in request.prints:
        if models.name(role) == model:
            same = models.thresholds(role).same
            known = vault.prints.likenesses(role, model)
            theirs |= {e for e in known if known[e].mean @ np.array(vector) >= same}
    members = [member for one in theirs for member in vault.people.directory.members(one)]
    return ids & linked_to(vault, members) if members else set()


def _having(vault: Vault, phrase: Phrase, records: list[Record]) -> set[RecordId]:
    first = records[0]
    if names_file(phrase, first.source) and vault.imports.is_imported(str(first.clip)):
        return {record.id for record in records}
    rows = vault.db.run(
        TURNS.format("source = ? AND end_at >= ? AND start_at <= ?"),
        *(first.source, micros(first.start) - RUN_ON_US, records[-1].start),
    )
    shown = vault.contents.words_of([record.id for record in records])
    pictures = {frame for frame, text in shown.items() if phrase.is_in(text)}
    return pictures | across_turns(phrase, [Turn(*row) for row in rows]).sure


def drop_finished(vault: Vault) -> None:
    """Delete the requests whose clip is stored, or whose import has ended."""
    db = vault.db
    running = vault.imports.running
    if db.value("SELECT count(*) FROM pending_forgets") and db.value(
        f"""DELETE FROM pending_forgets WHERE subject NOT IN {ANY_OF}
        AND subject NOT IN (SELECT id FROM imports WHERE NOT complete)
        AND subject NOT IN ({UNTRANSCRIBED})
        AND NOT (subject = '{PICTURES}' AND id > coalesce((SELECT min(id) FROM ({UNREAD})), id))
        AND (subject IN (SELECT id FROM clips) OR NOT contains(subject, '-'))""",  # No clip's id.
        [*running, *filter(None, running.values())],
    ):
        vault.state.erasure_pending.set(True)
