"""The first run, a step at a time. Each step that is passed is kept, so it can be left."""

import os
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QProgressBar, QStackedWidget

from lifelog.service.service import Service
from lifelog_models.types import Role
from lifelog_ui.context import AppContext, View
from lifelog_ui.controls import Controls
from lifelog_ui.i18n import tr
from lifelog_ui.kit.widgets import Button, Scroll, column, label, panel, readable, row
from lifelog_ui.parts.recovery import KEY_STEP
from lifelog_ui.setup import pages

STEPS: dict[str, Callable[[AppContext], pages.Page]] = {
    "welcome": pages.Welcome,
    "consent": pages.Consent,
    "devices": pages.Devices,
    "models": pages.Models,
    KEY_STEP: pages.Key,
    "backups": pages.Backups,
    "enrol": pages.Enrol,
    "ready": pages.Ready,
}
PUT_OFF = "put off"
WIDTH_PX = 720


def setup_state(service: Service) -> str:
    """Return the set-up's state. Only `due` opens it unasked, and never after consent."""
    steps, consented = service.setup.steps(), service.setup.has_consent()
    if "ready" in (steps or ()) or (steps is None and consented):
        return "done"
    return PUT_OFF if consented or PUT_OFF in (steps or ()) else "due"


class SetupView(View):
    def __init__(self, context: AppContext, controls: Controls) -> None:
        super().__init__(context)
        self._controls = controls
        self._passed = set[str]()
        self.step = ""
        self.pages: dict[str, pages.Page] = {}
        self._scrolls: dict[str, Scroll] = {}
        self._stack = QStackedWidget()
        self._count = label("", "small", wrap=False)
        self._bar = QProgressBar(maximum=len(STEPS), textVisible=False)
        self._bar.setAccessibleName(tr("Progress"))
        self._bar.setFixedWidth(110)
        self._back = Button(tr("Back"), partial(self._move, -1))
        self.next = Button("", self._pass, "primary")
        later = Button(tr("Finish later"), self._put_off, "quiet")
        foot = row(
            self._bar, self._count, 1, later, self._back, self.next, margins=(24, 12, 24, 12)
        )
        self.setLayout(
            column(
                self._stack, panel(look="rule"), readable(foot, centred=True, width=WIDTH_PX), gap=0
            )
        )
        self.next.setEnabled(False)

        def begin() -> list[str]:
            self.service.setup.finish_steps()
            return self.service.setup.steps() or []

        context.tasks.run(self, begin, self._resume)

    def _resume(self, passed: list[str]) -> None:
        self._passed = set(passed)
        self._open(next((step for step in STEPS if step not in passed), "ready"))
        # `main.py` asks for this. Once that step is passed, only the owner starts a download.
        if os.environ.get("LIFELOG_DOWNLOAD_MODELS") and "models" not in passed:
            self.context.tasks.run(self, self.service.models.missing, self._download)

    def _download(self, missing: list[Role]) -> None:
        if missing:
            self.context.download.begin()

    def _open(self, step: str) -> None:
        if step not in self.pages:
            page = self.pages[step] = STEPS[step](self.context)
            page.changed.connect(self._show)
            if page.tick:
                page.tick.toggled.connect(lambda ticked: self.next.setFocus() if ticked else None)
                page.tick.setChecked(step in self._passed)
            inside = column(page, margins=(24, 36, 24, 16))
            self._scrolls[step] = Scroll(readable(inside, centred=True, width=WIDTH_PX))
            self._stack.addWidget(self._scrolls[step])
        self.step = step
        self._stack.setCurrentWidget(self._scrolls[step])
        self._show()
        (self.pages[step].tick or self.next).setFocus()

    def _show(self) -> None:
        if page := self.pages.get(self.step):
            number = list(STEPS).index(self.step) + 1
            self._bar.setValue(number)
            self._count.setText(tr("Step {n} of {all}", n=number, all=len(STEPS)))
            self._back.setVisible(number > 1)
            self.next.show_as(page.onward())
            self.next.setEnabled(not page.tick or page.tick.isChecked())

    def _move(self, by: int) -> None:
        self._open(list(STEPS)[list(STEPS).index(self.step) + by])

    def _keep(self, step: str) -> None:
        self._passed.add(step)
        self.context.tasks.run(self, partial(self.service.setup.finish_steps, step))

    def _pass(self) -> None:
        self._keep(self.step)
        if self.step != "ready":
            return self._move(1)
        self.context.recovery_key = None
        self._controls.consent()
        self.context.set_up.emit()
        return self.context.view_wanted.emit("today", "")

    def _put_off(self) -> None:
        self._keep(PUT_OFF)
        self.context.view_wanted.emit("today", "")
