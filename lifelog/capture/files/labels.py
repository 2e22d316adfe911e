"""Finds who speaks in a transcript's cues, from voice tags and from labels in the text."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise, zip_longest

from lifelog.capture.clip import Line
from lifelog.capture.files.cues import MARKUP, Cue
from lifelog.domain.speakers import PARTICLES, is_placeholder, speaker_name

IsKnown = Callable[[str], bool]  # Whether a label is the name of someone in the vault.

VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s([^<>]+)>")
CHANGE = re.compile(r">>+ ?|-(?: |$)")  # Marks another speaker, without naming them.
# "(Ana Lima)" as Meet writes it, "[SPEAKER_00]:" as WhisperX does, and "Ana Lima:" as Zoom does.
BRACKETED = re.compile(r"(?:\((?P<a>(?:[^()]|\([^()]*\)){0,80})\)|\[(?P<b>[^\[\]]{1,80})\])(:?) ?")
COLON = re.compile(r"([^\s:?!]{1,40}(?: [^\s:?!]{1,40}){0,7}) ?(?::(?: |$)|： ?)")
# What stands before a colon or in brackets without being anyone.
NO_NAMES = frozenset(
    [
        "note",
        "warning",
        "step",
        "chapter",
        "part",
        "question",
        "answer",
        "example",
        "tip",
        "update",
        "agenda",
        "subject",
        "topic",
        "title",
        "summary",
        "reminder",
        "important",
        "music",
        "applause",
        "laughter",
        "laughs",
        "silence",
        "inaudible",
        "noise",
    ]
)


@dataclass(frozen=True)
class _Row:
    cue: Cue
    text: str  # Whole, with any label.
    voice: str = ""  # From a <v> tag.
    label: str = ""  # What may be a speaker's name, and the words after it.
    words: str = ""
    bracketed: bool = False  # Without a colon, as a sound such as "(door slams)" is too.
    opens: bool = False  # It is the first of its cue, or of its voice.
    changes: bool = False  # Another speaker begins.


def spoken_lines(cues: Sequence[Cue], start: datetime, escaped: bool, known: IsKnown) -> list[Line]:
    """Return a line for each speaker in each cue. `escaped` text has HTML's entities."""
    rows = [row for cue in cues for row in _rows(cue, escaped, known)]
    names = _speaker_labels(rows, known)
    lines: list[Line] = []
    fresh: list[bool] = []  # For each line: a mark says that its speaker is not the last one.
    for row in rows:
        labelled = row.label in names
        speaker = row.label if labelled else row.voice
        text = row.words if labelled else row.text
        if row.opens or labelled or (row.changes and names):
            times = start + row.cue.start, start + row.cue.end
            lines.append(Line(*times, speaker or None, text, row.cue.ref))
            fresh.append(row.changes)
        else:
            lines[-1] = replace(lines[-1], text=f"{lines[-1].text} {text}".strip())
    return [line for line in _carried_on(lines, fresh) if line.text]


def _rows(cue: Cue, escaped: bool, known: IsKnown) -> Iterator[_Row]:
    first, *voiced = VOICE.split("\n".join(cue.rows))
    for voice, part in [("", first), *zip(voiced[::2], voiced[1::2], strict=True)]:
        bare = MARKUP.sub("", part)
        texts = (
            " ".join(row.split()) for row in (html.unescape(bare) if escaped else bare).split("\n")
        )
        for number, text in enumerate(text for text in texts if text not in ("", "-")):
            row = _Row(cue, text, " ".join(html.unescape(voice).split()), opens=number == 0)
            heads = number == 0 and len(cue.rows) > 1 and not voice and _is_heading(text, known)
            if heads:
                yield replace(row, label=text)
            else:
                yield row if voice else _with_label(row)


def _is_heading(text: str, known: IsKnown) -> bool:
    """True for a row that is only a speaker's label, with no colon or brackets to show it."""
    if len(text.split()) not in (1, 2, 3) or not text[0].isalnum() or not text[-1].isalnum():
        return False
    return _is_numbered(text) or (" " in text and text.istitle() and known(text))


def _with_label(row: _Row) -> _Row:
    mark = CHANGE.match(row.text)
    text = row.text[mark.end() if mark else 0 :]
    row = replace(row, changes=bool(mark))
    if found := BRACKETED.match(text):
        label = (found["a"] or found["b"] or "").strip()
        words = text[found.end() :]
        if not label:  # Meet's "()" is someone whom it does not know.
            return replace(row, text=words, changes=True)
        return replace(row, label=label, words=words, bracketed=not found[3])
    if found := COLON.match(text):
        return replace(row, label=found[1], words=text[found.end() :])
    return row


def _looks_like_name(label: str) -> bool:
    words = speaker_name(label).split()
    capitalised = all(
        (word[0].isalpha() and not word[0].islower()) or word in PARTICLES for word in words
    )
    return capitalised and len(words) <= 4 and words[0].lower() not in NO_NAMES


def _speaker_labels(rows: Sequence[_Row], known: IsKnown) -> set[str]:
    """Return the labels that are speakers. "Note: buy milk" has the same shape as "Ana: hello"."""
    counts = Counter(row.label for row in rows if row.label)
    sure = {label for label in counts if _is_numbered(label) or known(label)}
    opening = [row for row in rows if row.opens and not row.voice]
    with_colon = [row.label for row in opening if row.label and not row.bracketed]
    # Where most cues have one, any label is a name, as "ben's iPhone" is in Zoom.
    if len(with_colon) > 1 and 2 * len(with_colon) > len(opening):
        sure.update(label for label in with_colon if label.lower() not in NO_NAMES)
    # Meet begins most cues with a name in brackets. Subtitles have a few sounds so.
    bracketed = [row for row in opening if row.bracketed and _looks_like_name(row.label)]
    in_meet = 2 * len(bracketed) > len(opening) or (rows and rows[0] in bracketed[:1])
    spoken = {
        row.label
        for row, after in zip_longest(rows, rows[1:])
        if row.label and _has_words(row, after)
    }
    likely = {
        row.label
        for row in rows
        if row.label in spoken and _looks_like_name(row.label) and (in_meet or not row.bracketed)
        # Within a cue, "Paris: it was lovely" may go on from the row above.
        if row.opens or row.changes or row.bracketed or " " in row.label
    }
    tagged = any(row.voice for row in rows)
    if sure or tagged or len(likely) > 1:
        return sure | likely
    # One label alone needs a full name, and must not go on from "We went to" as "New York:" does.
    going_on = {row.label for before, row in pairwise(rows) if before.text[-1].isalnum()}
    return {one for one in likely if counts[one] > 1 or (" " in one and one not in going_on)}


def _is_numbered(label: str) -> bool:
    """True for "Speaker 1" and its like. A lone letter or number may be an item of a list."""
    return len(label) > 2 and is_placeholder(label)


def _has_words(row: _Row, after: _Row | None) -> bool:
    return bool(row.words or (after and not after.opens and not after.label))


def _carried_on(lines: Sequence[Line], fresh: Sequence[bool]) -> Iterator[Line]:
    """Give unlabelled lines the last speaker, where the file names one only at each change.

    Where it names the speaker of every cue, an unlabelled one is somebody's that it does not know.
    """
    repeats = sum(bool(a.speaker) and a.speaker == b.speaker for a, b in pairwise(lines))
    unlabelled = sum(not line.speaker for line in lines)
    at_changes = repeats < unlabelled
    last = None
    for line, changes in zip(lines, fresh, strict=True):
        if line.speaker or changes:
            last = line.speaker
            yield line
        else:
            yield replace(line, speaker=last) if at_changes else replace(line, after=last)


def with_known_label(line: Line, known: IsKnown) -> Line:
    """Take the speaker out of the text of a line that has none, if it is someone in the vault."""
    found = None if line.speaker else COLON.match(line.text)
    if found and known(found[1]):
        return replace(line, speaker=found[1], text=line.text[found.end() :])
    return line
