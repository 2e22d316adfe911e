"""Writes remembered text into Markdown, and knows Lifelog's own pages."""

import re
from pathlib import Path

from lifelog.text.format import UNSAFE

MARKUP = re.compile(r"[\\`*_\[\]<>&|~#!$=^%{}]|:(?=[/:])|(?<=www)\.|@")
# At the start of a list item, these would open another list or a rule.
OPENER = re.compile(r"^[-+]|(?<=\d)[.)](?= )")
# In a page's front matter: the vault that wrote it, and what the page is of.
SIGNATURE = re.compile(r"""(?m)^lifelog: ["']?(\w+)/(day|person)/([\w-]+)["']?\s*$""")
FRONT_MATTER = re.compile(r"\A---\s*\n(.*?\n)---[ \t\r]*\n", re.DOTALL)
HEAD_CHARACTERS = 4096


def escaped(text: str) -> str:
    """Return one line that makes no link, embed, tag, formula or HTML."""
    text = MARKUP.sub(r"\\\g<0>", UNSAFE.sub(" ", text).strip())
    return OPENER.sub(r"\\\g<0>", text[:12], count=1) + text[12:]


def head_of(page: Path) -> str:
    """Return a page's beginning, which has its front matter."""
    with page.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(HEAD_CHARACTERS)


def signature_of(page: str) -> tuple[str, str, str] | None:
    """Return the vault, the sort and the subject of a page that Lifelog wrote."""
    front = FRONT_MATTER.match(page)
    found = front and SIGNATURE.search(front[1])
    return (found[1], found[2], found[3]) if found else None
