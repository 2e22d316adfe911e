"""Forgetting, which always shows first what would go."""

from dataclasses import replace
from datetime import timedelta
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from lifelog.domain.problems import Problem
from lifelog.domain.record import Kind
from lifelog.vault.forget.plan import Preview, Receipt
from lifelog.vault.forget.select import Selection
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import dotted, period, tr, trn
from lifelog_ui.kit.dialogs import Dialog
from lifelog_ui.kit.painting import AVATAR, Form
from lifelog_ui.kit.pane import Pane
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import column, label, panel
from lifelog_ui.parts.naming import row_of, when_and_where
from lifelog_ui.remedies import for_the_window


def counted(receipt: Receipt) -> str:
    r = receipt
    others = (
        (r.media, trn("{n} sound or picture", "{n} sounds and pictures", r.media)),
        (r.clips, trn("{n} waiting clip", "{n} waiting clips", r.clips)),
        (r.feedback, trn("{n} piece of feedback", "{n} pieces of feedback", r.feedback)),
        (r.edits, trn("{n} edit is taken back", "{n} edits are taken back", r.edits)),
        (r.shortened, trn("{n} stay is shortened", "{n} stays are shortened", r.shortened)),
        (
            r.rebuilt,
            trn("{n} fact stays on other evidence", "{n} facts stay on other evidence", r.rebuilt),
        ),
        (
            r.unchecked,
            trn(
                "{n} clip or import loses it once it is read",
                "{n} clips and imports lose it once they are read",
                r.unchecked,
            ),
        ),
        (
            r.replaced,
            trn(
                "{n} replaced vault, with all that only it holds",
                "{n} replaced vaults, with all that only they hold",
                r.replaced,
            ),
        ),
        (r.ends_exclusion, tr("Their exclusion ends, and they are recorded again")),
    )
    return dotted(
        period(r.since, r.until) if r.since or r.until else None,
        trn("{n} record", "{n} records", r.records),
        *(words for count, words in others if count),
    )


class ForgetDialog(Dialog):
    def __init__(
        self,
        context: AppContext,
        parent: QWidget,
        selection: Selection,
        title: str,
        excluding: bool = False,
    ) -> None:
        rows = Rows(tr("What would go"), context.pictures, Form(lines=1, picture=AVATAR))
        pane = Pane(rows)
        counts = label(" ", "strong")
        box = panel(column(pane, margins=4), "card")
        box.setFixedHeight(236)
        warning = tr("This cannot be undone. Backups that you made earlier keep it.")
        if excluding:
            kept = tr("Only their name and face and voice samples stay, to leave them out.")
            warning = f"{kept} {warning}"
        yes = tr("Erase and exclude") if excluding else tr("Forget for good")
        self.doubtful = Rows(
            tr("What may be meant too"), context.pictures, Form(lines=1, picture=AVATAR)
        )
        self._doubtful_box = panel(column(self.doubtful, margins=4), "card")
        self._doubtful_box.setFixedHeight(124)
        self.take_doubtful = QCheckBox()
        for widget in (self._doubtful_box, self.take_doubtful):
            widget.hide()
        items = (box, counts, self.take_doubtful, self._doubtful_box, label(warning, "muted"))
        super().__init__(parent.window(), title, *items, yes=yes, grave=True, look="danger")
        self.setFixedWidth(560)
        self.rows = rows
        self._pane = pane
        self._counts = counts
        self._context = context
        self._selection = replace(selection, excluding=excluding)
        self.take_doubtful.toggled.connect(self._choose_doubtful)
        context.player.serve(rows)
        context.erased.connect(self.reject)
        self.ask(self._forget)
        self._load()

    def _choose_doubtful(self, taken: bool) -> None:
        self._selection = replace(self._selection, doubtful=taken)
        self._load()

    def _load(self) -> None:
        self.yes.setEnabled(False)
        self.take_doubtful.setEnabled(False)  # Or an earlier preview might arrive last.
        self._pane.loading(tr("Finding all that would go…"))
        work = partial(self._context.service.forgetting.preview, self._selection)
        self._context.tasks.run(
            self, work, self._show, lambda why: self._pane.failed(why, self._load)
        )

    def _show(self, preview: Preview) -> None:
        receipt = preview.receipt
        today = self._context.today
        shown = sorted(preview.shown, key=lambda record: record.kind is Kind.SUMMARY)
        self.rows.fill([row_of(record, when_and_where(record, today)) for record in shown])
        self._show_doubtful(preview)
        anything = receipt.changes_anything or self._selection.person
        if preview.shown:
            self._pane.ready()
        elif anything:
            self._pane.empty("forget", tr("No record holds it yet"), tr("What is kept of it goes."))
        else:
            self._pane.empty("check", tr("Nothing to forget"), tr("Lifelog holds nothing of that."))
        self._counts.setText(counted(receipt) if anything else " ")
        self.yes.setEnabled(bool(anything))
        self.fit()

    def _show_doubtful(self, preview: Preview) -> None:
        today, count = self._context.today, preview.receipt.doubtful
        self.doubtful.fill([row_of(r, when_and_where(r, today)) for r in preview.shown_doubtful])
        self._doubtful_box.setVisible(bool(count))
        self.take_doubtful.setEnabled(True)
        if count and not self._selection.doubtful:
            self.take_doubtful.setText(
                trn(
                    "Also forget {n} record that may be meant",
                    "Also forget {n} records that may be meant",
                    count,
                )
            )
            self.take_doubtful.show()

    def _forget(self) -> None:
        context = self._context
        selection = self._selection
        service = self._context.service

        def done(receipt: Receipt) -> None:
            context.notice_erasure()
            context.changed.emit()
            context.told.emit(tr("Forgotten: {counts}", counts=counted(receipt)))
            context.tasks.run(context, service.forgetting.finish_erasure, warn)

        def warn(problems: list[Problem]) -> None:
            if problems:
                context.tasks.failed.emit(" ".join(map(for_the_window, problems)))

        context.waiting.emit(tr("Forgetting…"))
        context.tasks.run(context, partial(service.forgetting.forget, selection), done)


def forget_last(context: AppContext, parent: QWidget, minutes: int) -> None:
    selection = Selection(since=context.service.now() - timedelta(minutes=minutes))
    ForgetDialog(context, parent, selection, tr("Forget the last {n} minutes?", n=minutes))
