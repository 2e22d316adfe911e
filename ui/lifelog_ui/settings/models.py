"""The pack of models, its installation, and what the language model is trusted with."""

import os

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from lifelog.llm.jobs import Job
from lifelog.service.parts.models import Stock
from lifelog_models.types import Role
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import size, tr
from lifelog_ui.kit.pane import busy_bar
from lifelog_ui.kit.widgets import Button, column, label, panel, row, say
from lifelog_ui.settings.fields import Fields, entry, group
from lifelog_ui.settings.server import ServerChoice

BAR_STEPS = 1000


def _pack_names() -> dict[str, str]:
    return {"tiny": tr("Tiny"), "cpu": tr("CPU"), "standard": tr("Standard"), "large": tr("Large")}


class Installer(View):
    changed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.stock: Stock | None = None
        self._download = download = context.download
        packs = [(name, pack) for pack, name in _pack_names().items()]
        self._pack = Fields(context, self).choice(
            "pack", [(tr("As suits this machine"), None), *packs]
        )
        self._pack.setAccessibleName(tr("Pack"))
        self._title = label(tr("Looking…"), "heading")
        self._about = label("", "muted")
        self.note = label("", "small")
        self._problem = label("", "error")
        self.bar = busy_bar()
        self._install = Button("", download.begin, "primary", "import")
        self._stop = Button(tr("Stop"), download.stop)
        for widget in (self.note, self._problem, self.bar, self._install, self._stop):
            widget.hide()
        inside = column(
            row((self._title, 1), self._pack),
            *(self._about, self.bar, self.note, self._problem),
            row(self._install, self._stop, 1),
            gap=10,
            margins=16,
        )
        self.setLayout(column(panel(inside, "card")))
        context.configured.connect(self.outdate)
        download.begun.connect(self._show_begun)
        download.advanced.connect(self._show_progress)

    def refresh(self) -> None:
        self.context.tasks.run(self, self.service.models.stock, self._show)

    def _show(self, stock: Stock) -> None:
        self.stock = stock
        busy = self._download.running
        whole = not stock.missing
        megabytes = stock.megabytes[stock.pack]
        self._title.setText(tr("The {name} pack", name=stock.pack))
        needs = {
            "tiny": tr("It runs on any machine, and its answers are quotations."),
            "cpu": tr("It notes facts and words answers without a graphics card."),
            "standard": tr("It is made for a graphics card."),
            "large": tr("It is made for a large graphics card."),
        }
        suits = tr("It suits this machine.")
        if stock.pack != stock.suited:
            suits = tr("The {name} pack suits this machine.", name=stock.suited)
        state = (
            tr("All of it is installed.") if whole else tr("Only its download uses the internet.")
        )
        self._about.setText(f"{needs[stock.pack]} {suits} {state}")
        action = tr("Download {size}", size=size(megabytes * 10**6))
        if upgrade := whole and stock.upgrade_megabytes:
            action = tr("Change to it: download {size}", size=size(upgrade * 10**6))
        self._install.show_as(action, "import")
        self._install.setVisible(bool(upgrade or not whole) and not busy)
        self._pack.setEnabled(not busy and not os.environ.get("LIFELOG_PACK"))  # That overrules it.
        self._stop.setVisible(busy)
        self.bar.setVisible(busy)
        self._show_progress()
        self.changed.emit()

    def is_wanting(self) -> bool:
        """True if models are missing, and no download is running."""
        return bool(self.stock and self.stock.missing and not self._download.running)

    def _show_begun(self) -> None:
        if self.stock:
            self._show(self.stock)

    def _show_progress(self) -> None:
        share = self._download.share
        self.bar.setMaximum(0 if share is None else BAR_STEPS)
        self.bar.setValue(int(BAR_STEPS * (share or 0)))
        say(self.note, self._download.note)
        say(self._problem, self._download.problem)


class ModelsPage(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        fields = Fields(context, self)
        self.installer = Installer(context)
        roles = {
            Role.SPEECH: tr("Writes down speech"),
            Role.VOICES: tr("Tells voices apart"),
            Role.TURNS: tr("Hears who speaks when"),
            Role.FACES: tr("Tells faces apart"),
            Role.TEXT: tr("Searches by meaning"),
            Role.PICTURES: tr("Searches pictures"),
            Role.WRITING: tr("Reads what is in view"),
            Role.THINGS: tr("Finds things"),
            Role.RERANKER: tr("Ranks what is found"),
            Role.VISION: tr("Captions pictures"),
            Role.LANGUAGE: tr("The language model"),
        }
        roles |= {role: role.title() for role in Role if role not in roles}
        jobs = {
            Job.DESCRIBE: (tr("Describe pictures"), tr("Otherwise they are found by sight alone.")),
            Job.EXTRACT: (tr("Note facts"), tr("Otherwise only what you state becomes a fact.")),
            Job.JUDGE: (tr("Judge conflicts"), tr("Otherwise you settle them in Memory.")),
            Job.STEER: (tr("Steer the search"), tr("Otherwise fixed rules do.")),
            Job.WORD: (tr("Word answers"), tr("Otherwise answers quote their evidence.")),
        }
        self._names = {role: label("", "muted", wrap=False) for role in roles}
        options = [("", None), (tr("Always"), True), (tr("Never"), False)]
        self._trust = {job: fields.choice(f"trust.{job}", options) for job in jobs}
        gpu: QWidget = entry(tr("Use the graphics card"), "", fields.switch("gpu"))
        trust = (entry(*jobs[job], box) for job, box in self._trust.items())
        names = (entry(roles[role], "", name) for role, name in self._names.items())
        trusted = tr("What the language model may do. A short exam decides, unless you do.")
        groups = group(trusted, *trust), group(tr("Models"), *names, gpu)
        self.setLayout(column(self.installer, ServerChoice(context), *groups, gap=12))
        context.configured.connect(self.outdate)

    def refresh(self) -> None:
        self.context.tasks.run(self, self.service.models.stock, self._show)

    def _show(self, stock: Stock) -> None:
        for role, name in self._names.items():
            name.setText(stock.roles[role] or tr("Not installed"))
        for job, box in self._trust.items():
            verdict = tr("By the exam: not yet sat")
            if score := stock.exam.get(job):
                verdict = tr("By the exam: yes") if score.passed else tr("By the exam: no")
            box.setItemText(0, verdict)
