"""The few questions that only the owner can answer."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLayout

from lifelog.recall.views.evidence import Evidence
from lifelog.service.service import Service
from lifelog.vault.people.suggestions import Suggestion
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import tr, trn
from lifelog_ui.kit.widgets import Button, Item, column, label, panel, row
from lifelog_ui.parts.cards import Line
from lifelog_ui.parts.naming import words_of

ASKED, SHOWN = 4, 2
Asked = list[tuple[Suggestion, list[Evidence]]]


def with_evidence(service: Service, suggestions: Sequence[Suggestion]) -> Asked:
    return [
        (one, list(map(service.records.evidence, service.records.get(one.evidence[:SHOWN]))))
        for one in suggestions[:ASKED]
    ]


def suggestions_page(context: AppContext, asked: Asked, total: int) -> QLayout:
    cards: list[Item] = []
    for one, evidence in asked:
        yes = partial(
            context.correct, partial(context.service.people.accept, one.id), tr("Confirmed.")
        )
        no = partial(
            context.correct,
            partial(context.service.people.dismiss, one.id),
            tr("It will not be asked again."),
        )
        head = row(
            (label(one.text, "heading"), 1), Button(tr("No"), no), Button(tr("Yes"), yes, "primary")
        )
        lines = (Line(context, cited, words_of(cited.record)) for cited in evidence)
        cards.append(panel(column(head, *lines, gap=12, margins=14), "card"))
    if (more := total - len(asked)) > 0:
        cards.append(label(trn("{n} more follows.", "{n} more follow.", more), "small"))
    lead = label(tr("Lifelog does not decide these by itself."), "muted")
    top = column(label(tr("To confirm"), "title"), lead, gap=0)
    return column(top, *cards, 1, gap=12, margins=(24, 18, 18, 18))
