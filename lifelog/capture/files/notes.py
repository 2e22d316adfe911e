"""Reads Markdown and text notes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from lifelog.capture.clip import Line
from lifelog.dates.times import parse_time
from lifelog.errors import LifelogError, Unreadable
from lifelog.text.grounding import sentences
from lifelog.text.markdown import FRONT_MATTER, head_of, signature_of

NOTES = {".md", ".markdown", ".txt"}
MAX_BYTES = 10_000_000
PIECE_CHARACTERS = 1000
DATE_PROPERTY = re.compile(r"""(?im)^(?:date|created): *["']?([^"'\n]+)""")
# A line break that only wraps a sentence, as in an e-mail.
WRAPPED = re.compile(r"(?<=[^\n]{50})(?<![.!?:])\n(?=[a-z])")


def is_own_page(path: Path) -> bool:
    """True for a page of the notes folder, or of an export."""
    exported = path.parent.name == "days" and is_export(path.parent.parent)
    return path.suffix.lower() in NOTES and (exported or bool(signature_of(head_of(path))))


def is_export(folder: Path) -> bool:
    return (folder / "records.jsonl").exists() and (folder / "people.jsonl").exists()


def noted_at(path: Path) -> datetime | None:
    """Return the date in a note's front matter."""
    front = FRONT_MATTER.match(head_of(path))
    if front and (found := DATE_PROPERTY.search(front[1])):
        with suppress(LifelogError):
            return parse_time(found[1])
    return None


def read_note(path: Path, start: datetime) -> list[Line]:
    """Return each sentence as a line, so that an edited note gives only the new ones.

    The lines of one paragraph or list item share their `ref`.
    """
    if path.stat().st_size > MAX_BYTES:
        raise Unreadable(f"it is over the limit of {MAX_BYTES // 10**6} MB for a note")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Unreadable("it is not UTF-8 text; save it as UTF-8") from None
    if "\0" in text:
        raise Unreadable("it is not UTF-8 text; save it as UTF-8")
    blocks = re.split(r"\n\s*\n", text) if path.suffix.lower() == ".txt" else _blocks(text)
    lines = [
        Line(start, start, None, piece, str(number), written=True)
        for number, block in enumerate(blocks, 1)
        for piece in _pieces(block)
    ]
    if not lines:
        raise Unreadable("it has no words")
    return lines


def _blocks(markdown: str) -> Iterator[str]:
    """Yield the words of each paragraph, item or row. A heading goes with what follows it."""
    from markdown_it import MarkdownIt

    heading, parent = "", ""
    for token in MarkdownIt("commonmark", {"html": False}).parse(FRONT_MATTER.sub("", markdown)):
        parts = ("\n" if t.type.endswith("break") else t.content for t in token.children or ())
        words = "".join(parts) if token.children else token.content
        if words and parent == "heading_open":
            heading += f"{words}\n"
        elif words:
            yield heading + words
            heading = ""
        parent = token.type
    yield heading


def _pieces(block: str) -> Iterator[str]:
    for row in WRAPPED.sub(" ", block).split("\n"):
        for sentence in sentences(" ".join(row.split())):
            if re.search(r"\w", sentence):
                starts = range(0, len(sentence), PIECE_CHARACTERS)
                yield from (sentence[n : n + PIECE_CHARACTERS] for n in starts)
