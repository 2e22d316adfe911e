"""One fact: its status, evidence and history, and the actions on it."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from lifelog.domain.categories import AHEAD, FactType
from lifelog.domain.record import (
    IMPORT,
    LIVE_STATUSES,
    OWNER,
    RULE,
    Kind,
    Outcome,
    Record,
    Status,
    Verdict,
)
from lifelog.recall.views.evidence import Evidence
from lifelog.service.service import Service
from lifelog.text.format import shortened
from lifelog.vault.facts.owner_edits import History
from lifelog.vault.forget.select import Selection
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import dotted, due_words, moment, tr, trn
from lifelog_ui.kit.dialogs import ask_text
from lifelog_ui.kit.widgets import Button, Item, column, label, menu, panel, row
from lifelog_ui.parts.cards import Card
from lifelog_ui.parts.forgetting import ForgetDialog
from lifelog_ui.parts.naming import sort_of, status_word
from lifelog_ui.parts.reminders import ReminderDialog

MOST_PAST = 10


@dataclass(frozen=True)
class FactDetails:
    history: History
    evidence: tuple[Evidence, ...]
    rival: Record | None  # The fact that has overruled it, or puts it in doubt.


def details_of(service: Service, fact: str) -> FactDetails | None:
    if not service.records.get([fact]):
        return None
    history = service.records.history(fact)
    own = service.records.evidence(history.record)
    rivals = service.records.get([history.record.replaced_by or ""])
    return FactDetails(history, own.grounds or (own,), next(iter(rivals), None))


def weight_of(fact: Record) -> str:
    return trn("said once", "said {n} times", round(fact.weight))


def _writer(written_by: str) -> str:
    known = {OWNER: tr("in your words"), RULE: tr("noted by a rule"), IMPORT: tr("imported")}
    return known.get(written_by) or tr("noted by {model}", model=written_by.removeprefix("model:"))


def fact_page(context: AppContext, view: QWidget, found: FactDetails) -> QLayout:
    fact = found.history.record
    standing = dotted(
        sort_of(fact), status_word(fact.status, fact.outcome), tr("Pinned") if fact.pinned else ""
    )
    about = dotted(
        weight_of(fact).capitalize(),
        _writer(fact.written_by),
        moment(fact.start, context.today),
        due_words(fact.due, context.today) if fact.due else "",
    )
    text = label(shortened(fact.text, 2000), "heading")
    parts: list[Item] = [column(label(standing, "small"), text, label(about, "small"), gap=4)]
    parts.append(_tools(context, view, fact))
    if found.rival and fact.status is Status.UNCERTAIN:
        parts.append(_conflict(context, fact, found.rival))
    elif found.rival:
        parts += [label(tr("What holds now"), "section"), _card([_link(context, found.rival)])]
    parts += [label(tr("Evidence"), "section"), *(Card(context, cited) for cited in found.evidence)]
    if (more := len(fact.evidence) - len(found.evidence)) > 0:
        parts.append(label(trn("and {n} more record", "and {n} more records", more), "small"))
    if past := _history(context, found.history):
        parts += [label(tr("History"), "section"), _card(past[:MOST_PAST])]
    return column(*parts, 1, gap=10, margins=(20, 16, 16, 18))


def _tools(context: AppContext, view: QWidget, fact: Record) -> QLayout:
    service = context.service

    def save(text: str) -> None:
        context.correct(partial(service.records.edit, fact.id, text), tr("Corrected."))

    def close(outcome: Outcome, said: str) -> None:
        context.correct(partial(service.facts.close, fact.id, outcome), said)

    hint = tr("No model will change your wording. The earlier one stays in the history.")
    edit = partial(
        ask_text, view.window(), context.erased, tr("The fact"), hint, fact.text, save, True
    )
    pinned = tr("Unpinned.") if fact.pinned else tr("Pinned. It and its evidence will not expire.")
    pin = partial(context.correct, partial(service.records.pin, fact.id, not fact.pinned), pinned)
    forget = partial(ForgetDialog, context, view, Selection(ids=(fact.id,)), tr("Forget this?"))
    is_open = fact.kind is Kind.FACT and not fact.outcome
    buttons: list[Item] = []
    if is_open and fact.category == FactType.PROMISE and fact.status in LIVE_STATUSES:
        done = partial(close, Outcome.DONE, tr("The promise is kept."))
        buttons.append(Button(tr("Done"), done, icon="check"))
    if is_open and fact.category in AHEAD and fact.status is not Status.SUPERSEDED:
        buttons.append(
            Button(tr("Edit…"), partial(ReminderDialog, context, view, fact), icon="edit")
        )
    elif fact.kind in (Kind.FACT, Kind.SPEECH):
        buttons.append(Button(tr("Edit…"), edit, icon="edit"))
    buttons.append(Button(tr("Unpin") if fact.pinned else tr("Pin"), pin, icon="pin"))
    more = Button(tr("More about this"), look="quiet", icon="more", bare=True)
    dismiss = tr("Dismiss as wrong"), partial(close, Outcome.DISMISSED, tr("Dismissed."))
    menu(more, *([dismiss] if is_open else []), (tr("Forget, with its evidence…"), forget))
    return row(*buttons, more, 1, gap=6)


def _conflict(context: AppContext, fact: Record, rival: Record) -> QWidget:
    def offer(text: str, verdict: Verdict) -> Button:
        settle = partial(context.service.facts.settle, fact.id, verdict)
        return Button(text, partial(context.correct, settle, tr("Settled.")))

    inside = column(
        label(tr("This may conflict with another fact"), "strong"),
        _link(context, rival),
        row(
            offer(tr("This one is right"), Verdict.KEEP),
            offer(tr("The other is right"), Verdict.REPLACE),
        ),
        row(offer(tr("Both hold"), Verdict.BOTH), offer(tr("They say the same"), Verdict.SAME)),
        margins=12,
    )
    return panel(inside, "warning")


def _link(context: AppContext, fact: Record) -> QLayout:
    about = dotted(status_word(fact.status, fact.outcome), moment(fact.start, context.today))
    go = Button(
        tr("Open that fact"), partial(context.record_wanted.emit, fact), "quiet", "next", bare=True
    )
    return row((_dated(fact.text, about), 1), go)


def _dated(text: str, about: str) -> QLayout:
    return column(label(shortened(text)), label(about, "small"), gap=0)


def _history(context: AppContext, history: History) -> list[QLayout]:
    fact, today = history.record, context.today
    reworded = {v.text: v for v in history.versions if v.text != fact.text}
    lines = [
        _dated(v.text, tr("Its words until {when}", when=moment(v.until, today)))
        for v in reversed(reworded.values())
    ]
    return lines + [_link(context, earlier) for earlier in history.earlier[:MOST_PAST]]


def _card(lines: list[QLayout]) -> QWidget:
    return panel(column(*lines, gap=10, margins=(12, 10, 8, 10)), "card")
