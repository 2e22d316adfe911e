"""The table of what each kind of record is and gets. Lists of kinds elsewhere come from it.

To add a kind, add it to `Kind` and give it a row here.
"""

from enum import Flag, auto

from lifelog.domain.record import Kind


class Trait(Flag):
    DERIVED = auto()  # Written from other records, which it cites and goes with.
    CITING = auto()  # Not derived, but has evidence: if sensed, the frame that it was found in.
    SENSED = auto()  # Seen or heard in a clip.
    SEARCHED = auto()  # Found by a search that names no kind.
    LISTED = auto()  # Listed by a timeline that names no kind.
    EMBEDDED = auto()  # Its text gets a vector.
    HAS_PERSON = auto()  # It is one person's: the speaker's, or that of the one seen.
    STATED = auto()  # Its text is someone's own words, from which facts are noted.
    CONTENTLESS = auto()  # It holds nothing of anyone, so forgetting a time or words leaves it.


_SHOWN = Trait.SEARCHED | Trait.LISTED | Trait.EMBEDDED
TRAITS = {
    Kind.SPEECH: Trait.SENSED | _SHOWN | Trait.HAS_PERSON | Trait.STATED,
    Kind.SIGHTING: Trait.SENSED | _SHOWN | Trait.HAS_PERSON,
    Kind.FRAME: Trait.SENSED | Trait.SEARCHED | Trait.EMBEDDED,
    Kind.WRITING: Trait.SENSED | Trait.CITING | _SHOWN | Trait.STATED,
    # Not searched, since earlier questions would match a question best of all.
    Kind.MESSAGE: Trait.CITING,
    Kind.GAP: Trait.LISTED | Trait.CONTENTLESS,
    Kind.EPISODE: Trait.DERIVED | _SHOWN,
    Kind.FACT: Trait.DERIVED | _SHOWN,
    Kind.SUMMARY: Trait.DERIVED | _SHOWN,
}


def _having(trait: Trait) -> tuple[Kind, ...]:
    return tuple(kind for kind in Kind if trait in TRAITS[kind])


DERIVED = _having(Trait.DERIVED)
CITING = (*DERIVED, *_having(Trait.CITING))
SENSED = _having(Trait.SENSED)
FOUND_IN_FRAMES = _having(Trait.SENSED | Trait.CITING)
SEARCHED = _having(Trait.SEARCHED)
LISTED = _having(Trait.LISTED)
EMBEDDED = _having(Trait.EMBEDDED)
HAS_PERSON = _having(Trait.HAS_PERSON)
STATED = _having(Trait.STATED)
CONTENTLESS = _having(Trait.CONTENTLESS)
