"""Chooses the records that the owner means by a request to forget."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.kinds import CONTENTLESS, DERIVED, FOUND_IN_FRAMES
from lifelog.domain.record import Record
from lifelog.errors import LifelogError
from lifelog.text.phrase import Phrase
from lifelog.vault.forget.by_name import named_in_text
from lifelog.vault.forget.by_words import having_words
from lifelog.vault.forget.cascade import Choice, with_evidence
from lifelog.vault.records.filter_sql import kind_in
from lifelog.vault.storage.database import ANY_OF, micros
from lifelog.vault.vault import Vault

FRAGMENT_GAP_S = 3  # A turn of nobody's that is this near to theirs may well be theirs.

NEVER = 2**62
CLIP_US = 60_000_000  # Longer than any clip.
# A sighting's picture is from its first clip, so this one's is from before the time $1.
ARRIVED_EARLIER = f"kind = 'sighting' AND start_at < $1 - {CLIP_US}"


@dataclass(frozen=True)
class Selection:
    """A request to forget. It uses exactly one way of choosing."""

    ids: tuple[str, ...] = ()
    person: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    matching: str | None = None
    everything: bool = False
    request: str | None = None  # The message in chat that asked for this, and so names it.
    doubtful: bool = False  # Also take the records that the preview shows apart.
    excluding: bool = False  # Leave the person out from now on.

    def check(self) -> None:
        ways = (self.ids, self.person is not None, self.since, self.matching is not None)
        if sum(map(bool, (*ways, self.everything))) != 1 or (self.until and not self.since):
            raise LifelogError("Choose one: records, a person, a time since, words, or everything.")
        if self.since and self.until and self.until <= self.since:
            raise LifelogError("The end of that time is not after its beginning.")
        if self.phrase and not self.phrase.words:
            raise LifelogError("Give at least one word to forget.")
        if self.excluding and self.person is None:
            raise LifelogError("Only a person can be excluded.")

    @property
    def phrase(self) -> Phrase | None:
        return None if self.matching is None else Phrase.of(self.matching)

    @property
    def span(self) -> tuple[int, int] | None:
        """Return the time in microseconds, as the vault stores it."""
        if not self.since:
            return None
        return micros(self.since), micros(self.until) if self.until else NEVER


def select(vault: Vault, selection: Selection) -> Choice:
    """Return the records themselves. `reach_of` finds what was derived from them."""
    selection.check()
    request = vault.records.get([RecordId(selection.request)] if selection.request else [])
    choice = _chosen(vault, selection) | Choice({message.id for message in request})
    if selection.doubtful:
        choice = Choice(choice.sure | _with_statements(vault, choice.doubtful))
    choice |= Choice(_frames_under(vault, choice.sure))
    return choice if selection.since else choice | _parts_of_photos(vault, choice.sure)


def _chosen(vault: Vault, selection: Selection) -> Choice:
    if selection.everything:
        return Choice(set(vault.db.column("SELECT id FROM records")))
    if selection.person is not None:
        person = vault.people.find(selection.person)
        return _involving(vault, vault.people.directory.members(person))
    if span := selection.span:
        return Choice(during(vault, *span) | _stated_during(vault, *span))
    if phrase := selection.phrase:
        return having_words(vault, phrase)
    return Choice(with_evidence(vault.db, [vault.records.one(one).id for one in selection.ids]))


def during(vault: Vault, since: int, until: int) -> set[RecordId]:
    """Return the evidence that overlaps the time. Gaps stay, to tell why nothing is there."""
    sql = f"""SELECT id FROM records WHERE end_at >= $1 AND start_at < $2
        AND NOT {kind_in((*DERIVED, *CONTENTLESS))} AND NOT ({ARRIVED_EARLIER})"""
    return set(vault.db.column(sql, since, until))


def _stated_during(vault: Vault, since: int, until: int) -> set[RecordId]:
    """Return what the owner wrote in the time and dated to another, as `remember --at` does."""
    sql = f"""SELECT id FROM records WHERE source = 'chat' AND conversation_id IS NULL
        AND NOT {kind_in(DERIVED)} AND added_at >= ? AND added_at < ?"""
    return set(vault.db.column(sql, since, until))


def overlapping_stays(vault: Vault, selection: Selection) -> list[Record]:
    """Return the sightings that reach well beyond the time, on either side."""
    sql = f"""SELECT id FROM records WHERE end_at >= $1 AND start_at < $2 AND kind = 'sighting'
        AND ({ARRIVED_EARLIER} OR end_at > $2 + {CLIP_US})"""
    return vault.records.get(vault.db.column(sql, *selection.span)) if selection.span else []


def of_person(vault: Vault, entities: Collection[EntityId]) -> set[RecordId]:
    """Return the records that are surely theirs, or about them."""
    return _involving(vault, entities).sure


def _involving(vault: Vault, entities: Collection[EntityId]) -> Choice:
    named = named_in_text(vault, entities)
    sure = (linked_to(vault, entities) - named.mislinked) | named.sure
    return Choice(_with_statements(vault, sure), named.doubtful | named.mislinked)


def linked_to(vault: Vault, entities: Collection[EntityId]) -> set[RecordId]:
    """Return their records, each frame of a clip that shows them, and fragments by their turns."""
    return set(
        vault.db.column(
            f"""WITH theirs AS (SELECT * FROM records
                WHERE id IN (SELECT record_id FROM mentions WHERE entity_id IN {ANY_OF}))
            SELECT id FROM theirs
            UNION SELECT frame.id FROM theirs JOIN (
                SELECT records.id, source, clip_id,
                    coalesce(clips.start_at, records.start_at) AS first,
                    coalesce(clips.end_at, records.end_at) AS last
                FROM records LEFT JOIN clips ON clips.id = clip_id WHERE kind = 'frame') frame
            ON theirs.kind = 'sighting' AND frame.source = theirs.source
            AND first <= theirs.end_at AND last >= theirs.start_at
            UNION SELECT other.id FROM theirs JOIN records other
            ON theirs.kind = 'speech' AND other.kind = 'speech' AND other.source = theirs.source
            AND other.start_at <= theirs.end_at + ? AND other.end_at >= theirs.start_at - ?
            WHERE other.id NOT IN (SELECT record_id FROM mentions)""",
            *(list(entities), *[FRAGMENT_GAP_S * 10**6] * 2),
        )
    )


def _with_statements(vault: Vault, ids: set[RecordId]) -> set[RecordId]:
    """Add the messages in which the owner stated the facts among these records."""
    sql = f"""SELECT evidence_id FROM evidence
        WHERE record_id IN (SELECT id FROM records WHERE kind = 'fact' AND id IN {ANY_OF})
        AND evidence_id IN (SELECT id FROM records WHERE source = 'chat')"""
    return ids | set(vault.db.column(sql, ids))


def _frames_under(vault: Vault, ids: set[RecordId]) -> set[RecordId]:
    """Return the frames in which these records were found, since they show the same thing."""
    sql = f"""SELECT evidence_id FROM evidence WHERE position >= 0
        AND record_id IN (SELECT id FROM records
            WHERE {kind_in(FOUND_IN_FRAMES)} AND id IN {ANY_OF})"""
    return set(vault.db.column(sql, ids))


def _parts_of_photos(vault: Vault, ids: set[RecordId]) -> Choice:
    """Return the faces that were cut from these frames, and the photos sent with these messages.

    A face in a video may have been cut from another frame of the clip, so that one is doubtful.
    """
    rows = vault.db.run(
        f"""WITH chosen AS (FROM records WHERE kind IN ('frame', 'message') AND id IN {ANY_OF})
        SELECT face.id, face.start_at = face.end_at FROM chosen JOIN records face USING (clip_id)
        WHERE face.kind = 'sighting' AND chosen.start_at BETWEEN face.start_at AND face.end_at
        UNION ALL SELECT id, true FROM records WHERE clip_id IN (SELECT id FROM chosen)""",
        ids,
    )
    return Choice({part for part, sure in rows if sure}, {part for part, _ in rows})
