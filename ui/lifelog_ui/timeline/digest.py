"""A day's digest, with promises that can be ticked off."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from lifelog.memory.record import Outcome, Record
from lifelog.memory.showing import shortened
from lifelog.upkeep.digest import Digest, Line
from lifelog_ui.desk import Desk
from lifelog_ui.kit.widgets import Button, Item, column, label, panel, row
from lifelog_ui.words import tr, trn

MOST_LINES = 8


def digest_page(desk: Desk, view: QWidget, digest: Digest) -> QLayout:
    def open_first(found: list[Record]) -> None:
        if found:
            desk.record_wanted.emit(found[0])

    def reveal(line: Line) -> None:
        look_up = partial(desk.service.records, line.evidence[:1])
        desk.tasks.run(view, look_up, open_first)

    def tick(line: Line) -> None:
        done = partial(desk.service.close_fact, line.evidence[0], Outcome.DONE)
        desk.correct(done, tr("The promise is kept."))

    def entry(line: Line, promise: bool) -> QLayout:
        box = None
        if promise:
            box = QCheckBox()
            box.setAccessibleName(tr("Done: {promise}", promise=line.text))
            box.clicked.connect(lambda checked: tick(line) if checked else None)
        go = None
        if line not in digest.gaps:
            go = Button(tr("Show the evidence"), partial(reveal, line), "quiet", "next", bare=True)
        return row(box, (label(shortened(line.text, 300)), 1), go, gap=2)

    def section(title: str, lines: Sequence[Line], promises: bool = False) -> list[Item]:
        entries: list[Item] = [entry(line, promises) for line in lines[:MOST_LINES]]
        if (more := len(lines) - MOST_LINES) > 0 and promises:
            everything = partial(desk.view_wanted.emit, "memory", "promises")
            text = trn("{n} older one is in Memory", "{n} older ones are in Memory", more)
            entries.append(row(Button(text, everything, "quiet"), 1))
        elif more > 0:
            entries.append(label(trn("and {n} more", "and {n} more", more), "small"))
        card = partial(panel, column(*entries, gap=6, margins=(12, 8, 6, 8)), "card")
        return [label(title, "section"), card()] if lines else []

    parts = [
        *section(tr("Open promises"), digest.promises[::-1], promises=True),
        *section(tr("Decisions"), digest.decisions),
        *section(tr("Who was there"), digest.people),
        *section(tr("Not recording"), digest.gaps),
    ]
    nothing = tr("Nobody was seen or heard on this day, and no promise is open.")
    body = parts or [label(nothing, "muted")]
    return column(label(tr("Digest"), "heading"), *body, 1, gap=6, margins=(18, 14, 18, 18))
