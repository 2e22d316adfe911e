"""A day's digest, with promises that can be ticked off."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLayout

from lifelog.domain.record import Outcome
from lifelog.text.format import shortened
from lifelog.upkeep.digest import Digest, Line
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr, trn
from lifelog_ui.kit.widgets import Button, Item, Scroll, add, clear, column, label, panel, row

MOST_LINES = 8
PARTS = ("promises", "decisions", "people", "gaps")


class DigestPage(Scroll):
    """Shows a digest. It rebuilds only the parts that changed, one at a time."""

    def __init__(self, context: AppContext) -> None:
        self._boxes = {part: column(gap=6) for part in PARTS}
        self._nothing = label(
            tr("Nobody was seen or heard on this day, and no promise is open."), "muted"
        )
        top = label(tr("Digest"), "heading"), self._nothing
        super().__init__(column(*top, *self._boxes.values(), 1, gap=6, margins=(18, 14, 18, 18)))
        self._context = context
        self._digest: Digest | None = None
        self._shown: dict[str, Sequence[Line]] = {}

    def fill(self, digest: Digest) -> None:
        if self._digest and self._digest.day != digest.day:
            self.wipe()
        self._digest = digest
        self._nothing.setHidden(any(getattr(digest, part) for part in PARTS))
        self._context.tasks.later(self, self._build)

    def wipe(self) -> None:
        self._digest = None
        self._shown = {}
        for box in self._boxes.values():
            clear(box)

    def _build(self) -> None:
        for part, box in self._boxes.items():
            if self._digest and (lines := getattr(self._digest, part)) != self._shown.get(part):
                self._shown[part] = lines
                clear(box)
                add(box, *self._section(part, lines))
                return self._context.tasks.later(self, self._build)
        return None

    def _section(self, part: str, lines: Sequence[Line]) -> list[Item]:
        if not lines:
            return []
        title = {
            "promises": tr("Open promises"),
            "decisions": tr("Decisions"),
            "people": tr("Who was there"),
            "gaps": tr("Not recording"),
        }[part]
        lines = lines[::-1] if part == "promises" else lines
        entries: list[Item] = [self._entry(part, line) for line in lines[:MOST_LINES]]
        if (more := len(lines) - MOST_LINES) > 0 and part == "promises":
            everything = partial(self._context.view_wanted.emit, "memory", "promises")
            text = trn("{n} older one is in Memory", "{n} older ones are in Memory", more)
            entries.append(row(Button(text, everything, "quiet"), 1))
        elif more > 0:
            entries.append(label("\n".join(shortened(x.text, 300) for x in lines[MOST_LINES:200])))
        card = panel(column(*entries, gap=6, margins=(12, 8, 6, 8)), "card")
        return [label(title, "section"), card]

    def _entry(self, part: str, line: Line) -> QLayout:
        box = go = None
        if part == "promises":
            box = QCheckBox()
            box.setAccessibleName(tr("Done: {promise}", promise=line.text))
            box.clicked.connect(lambda checked: self._tick(line) if checked else None)
        if part != "gaps":
            reveal = partial(self._context.reveal, line.evidence[0])
            go = Button(tr("Show the evidence"), reveal, "quiet", "next", bare=True)
        return row(box, (label(shortened(line.text, 300)), 1), go, gap=2)

    def _tick(self, line: Line) -> None:
        done = partial(self._context.service.facts.close, line.evidence[0], Outcome.DONE)
        self._context.correct(done, tr("The promise is kept."))
