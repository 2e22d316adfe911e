"""The folder of the scheduled backups, and how they stand."""

from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFileDialog

from lifelog.service.status import Workload
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import moment, tr
from lifelog_ui.kit.dialogs import choose_files
from lifelog_ui.kit.widgets import Button, column, label, say
from lifelog_ui.settings.fields import entry

POLL_MS = 2000


class BackupSchedule(View):
    changed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._state, self._load = label("", "small"), self.loader(context.tasks.failed.emit)
        self._off = Button(tr("Turn off"), lambda: context.configure({"backup.folder": None}))
        line = entry(
            tr("Scheduled backup"),
            tr("Encrypted, and replaced when you forget something."),
            self._off,
            Button(tr("Choose a folder…"), self._choose),
        )
        self.setLayout(column(line, column(self._state, margins=(14, 0, 14, 10)), gap=0))
        self._off.setHidden(not self.service.settings.backup.folder)
        context.configured.connect(self.outdate)
        timer = QTimer(self, interval=POLL_MS)
        timer.timeout.connect(self.outdate)
        timer.start()

    def refresh(self) -> None:
        self._load.load(self.service.status.workload, self._show)

    def _show(self, work: Workload) -> None:
        folder = self.service.settings.backup.folder
        lines = [tr("To {folder}.", folder=folder) if folder else tr("None is scheduled.")]
        if folder and work.backed_up_at:
            when = moment(work.backed_up_at, self.context.today)
            lines.append(tr("The last one: {when}.", when=when))
        lines += (tr("A replaced memory is in {folder}.", folder=one) for one in work.replaced)
        say(self._state, " ".join(lines))
        self._off.setHidden(not folder)
        self.changed.emit()

    def _choose(self) -> None:
        def keep(chosen: list[Path]) -> None:
            self.context.configure({"backup.folder": str(chosen[0])})

        choose_files(self, tr("Keep backups in"), keep, QFileDialog.FileMode.Directory)
