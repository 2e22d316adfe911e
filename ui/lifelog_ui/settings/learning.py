"""What Lifelog has learned from the owner, and how to take it back."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from lifelog.service.parts.learning import Policy
from lifelog.vault.feedback import Fate
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import dotted, moment, tr, trn
from lifelog_ui.kit.dialogs import Dialog
from lifelog_ui.kit.widgets import Button, add, clear, column, label, row
from lifelog_ui.settings.fields import entry, group

LISTED = 12


class LearningPage(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._on = QCheckBox()
        self._signals = label("", "muted", wrap=False)
        self._learned = column(gap=12)
        self._on.clicked.connect(lambda on: self._do(partial(self.service.learning.switch, on)))
        self._back = Button(
            tr("Take back the latest"), partial(self._do, self.service.learning.roll_back)
        )
        how = tr("From answers that you mark, and from what you correct, pin and dismiss.")
        top = group(
            "",
            entry(tr("Learn from me"), how, self._on),
            entry(tr("To learn from so far"), "", self._signals),
        )
        buttons = row(self._back, Button(tr("Reset…"), self._reset, "danger"), 1)
        self.setLayout(column(top, self._learned, buttons, gap=12))

    def refresh(self) -> None:
        self._do(self.service.learning.policy)

    def wipe(self) -> None:
        clear(self._learned)

    def _do(self, work: Callable[[], Policy]) -> None:
        self.context.tasks.run(self, work, self._show)

    def _reset(self) -> None:
        text = label(tr("All marks, and all that was learned from them, go. Your memory stays."))
        title, yes = tr("Reset what was learned?"), tr("Reset")
        dialog = Dialog(self.window(), title, text, yes=yes, grave=True, look="danger")
        dialog.ask(partial(self._do, self.service.learning.reset))

    def _show(self, policy: Policy) -> None:
        self._on.setChecked(policy.learning)
        self._signals.setText(trn("{n} mark", "{n} marks", policy.signals))
        self._back.setEnabled(bool(policy.version))
        fates = {
            Fate.ADOPTED: tr("In use"),
            Fate.REJECTED: tr("Tried, and no better"),
            Fate.ROLLED_BACK: tr("Taken back"),
        }
        changes: list[QWidget] = [
            entry(v.reason, dotted(fates[v.status], moment(v.at, self.context.today)))
            for v in sorted(policy.versions, key=lambda v: -v.version)[:LISTED]
        ]
        nothing = entry(
            tr("Nothing yet"), tr("Mark answers in Chat as right or wrong to teach it.")
        )
        life = tr("A fact heard once and never used fades after {n} days.", n=policy.life_days)
        rules = [entry(rule, "") for rule in (*policy.rules[:LISTED], life)]
        clear(self._learned)
        changed = group(tr("What has been learned"), *(changes or [nothing]))
        add(self._learned, changed, group(tr("Rules in force"), *rules))
