"""Takes back the wordings, names and aliases that the owner gave during a forgotten time."""

import json
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from lifelog.domain.ids import RecordId
from lifelog.domain.record import OWNER
from lifelog.vault.storage.database import ANY_OF
from lifelog.vault.storage.essentials import note_changed
from lifelog.vault.vault import Vault

EDIT, ALIAS = "edit", "alias"
WORDED = (EDIT, "name", ALIAS)  # The actions in the undo history that hold the owner's words.


@dataclass(frozen=True)
class Wording:
    """One edit of the undo history."""

    id: str
    action: str
    opposites: list[list[Any]]
    # Later edits of the same record or name. They stand, but their undo holds these words.
    successors: tuple[str, ...]

    @property
    def record(self) -> RecordId | None:
        return RecordId(self.opposites[0][1]) if self.action == EDIT else None


def wordings_during(vault: Vault, since: int, until: int) -> list[Wording]:
    """Return the edits of that time which hold words, the latest first."""
    rows = vault.db.run(
        f"""SELECT id, action, undo, added_at >= ? FROM edits
        WHERE added_at >= ? AND action IN {ANY_OF} ORDER BY added_at DESC""",
        *(until, since, WORDED),
    )
    later: dict[tuple[str, str], tuple[str, ...]] = {}
    found = []
    for edit, action, undo, afterwards in rows:
        opposites = json.loads(undo)
        key = action, next(step[1] for step in opposites if step[0] != "release")
        if not afterwards:
            found.append(Wording(edit, action, opposites, later.get(key, ())))
        elif action != ALIAS:
            later[key] = (*later.get(key, ()), edit)
    return found


def texts_written_during(vault: Vault, since: int, until: int) -> set[tuple[RecordId, str]]:
    """Return each record with a text that the owner gave it then, also one undone since."""
    rows = vault.db.run(
        """WITH changed AS (SELECT record_id FROM versions WHERE replaced_at >= ?)
        SELECT record_id, text, written_by, replaced_at FROM versions
            WHERE record_id IN (FROM changed)
        UNION ALL SELECT id, text, written_by, NULL FROM records WHERE id IN (FROM changed)
        ORDER BY 1, 4 NULLS LAST""",
        since,
    )
    known, found = set[tuple[RecordId, str]](), set[tuple[RecordId, str]]()
    for (record, old, _, replaced), (same, new, writer, _) in pairwise(rows):
        known.add((record, old))
        given = record == same and writer == OWNER and since <= replaced < until
        if given and (record, new) not in known:
            found.add((record, new))
    return found


def take_back(vault: Vault, wordings: list[Wording], texts: set[tuple[RecordId, str]]) -> None:
    db = vault.db
    edited = {step[1] for wording in wordings for step in wording.opposites}
    note_changed(db, edited.union(record for record, _ in texts))
    with vault.edits.applying() as edit:
        for wording in wordings:
            db.run(f"DELETE FROM edits WHERE id IN {ANY_OF}", [wording.id, *wording.successors])
            for step, *arguments in reversed([] if wording.successors else wording.opposites):
                entities = vault.people.directory.entities
                if step == "mark":  # Only the name goes back. They may have been marked since.
                    edit.mark(arguments[0], arguments[1], entities[arguments[0]].standing)
                else:
                    getattr(edit, step)(*arguments)
    for record, text in texts:
        db.run("DELETE FROM versions WHERE record_id = ? AND text = ?", record, text)
        db.run("DELETE FROM feedback WHERE record_id = ? AND query = ?", record, text)
