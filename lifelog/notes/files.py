"""A page as a file: front matter, Lifelog's lines, a marked line, and what the owner has added."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lifelog.crypto.sealing import write_private
from lifelog.text.markdown import FRONT_MATTER, head_of, signature_of

MARK = "*Lifelog rewrites all that is above this line. What you write below it stays.*"
ENDINGS = (".md", ".md.part")  # The second is left by a write that was cut short.


@dataclass(frozen=True)
class PageFile:
    path: Path
    sort: str  # "day" or "person".
    subject: str
    version: str  # Of the records that it was written from.

    def additions(self) -> str:
        """Return what the owner has written below the marked line, or where that line was."""
        page = self.path.read_text(encoding="utf-8-sig", errors="surrogateescape")
        if marked := re.search(rf"(?m)^{re.escape(MARK)}[ \t]*(\n|\Z)", page):
            return page[marked.end() :]
        written = int(_property(page, "lifelog-lines") or 0)
        return "\n".join(FRONT_MATTER.sub("", page).split("\n")[written:])


def own_pages(folder: Path, vault: str) -> Iterator[PageFile]:
    """Yield the pages that this vault wrote, wherever in the folder the owner has moved them."""
    for parent, _, names in os.walk(folder, onerror=_unless_foreign):
        for path in (Path(parent, name) for name in sorted(names) if name.endswith(ENDINGS)):
            if path.is_file() and not path.is_symlink() and os.access(path, os.R_OK):
                head = head_of(path)
                if (signed := signature_of(head)) and signed[0] == vault:
                    yield PageFile(path, *signed[1:], _property(head, "lifelog-version"))


def write_page(page: PageFile, vault: str, lines: Sequence[str], additions: str) -> None:
    front = [
        *([f"date: {page.subject}"] if page.sort == "day" else []),
        f"tags: [lifelog/{page.sort}]",
        f"lifelog: {vault}/{page.sort}/{page.subject}",
        f"lifelog-version: v{page.version}",
        f"lifelog-lines: {len(lines) + 1}",
    ]
    text = "\n".join(["---", *front, "---", *lines, "", MARK, additions])
    write_private(page.path, text.encode(errors="surrogateescape"))


def _property(page: str, name: str) -> str:
    found = re.search(rf"""(?m)^{name}: ["']?v?([0-9a-f]*)""", page)
    return found[1] if found else ""


def _unless_foreign(error: OSError) -> None:
    """Raise if one of Lifelog's own folders cannot be listed. Others, such as lost+found, pass."""
    if Path(str(error.filename)).name in ("Days", "People"):
        raise error
