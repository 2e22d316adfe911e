"""The pages of the settings, each built when it is first opened."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget

from lifelog_ui.context import AppContext, View
from lifelog_ui.controls import Controls
from lifelog_ui.i18n import tr
from lifelog_ui.kit.theme import styled
from lifelog_ui.kit.widgets import Scroll, column, label, panel, readable, tabs
from lifelog_ui.settings.folders import FoldersPage
from lifelog_ui.settings.learning import LearningPage
from lifelog_ui.settings.models import ModelsPage
from lifelog_ui.settings.privacy import PrivacyPage
from lifelog_ui.settings.recording import RecordingPage
from lifelog_ui.settings.storage import StoragePage


class SettingsView(View):
    def __init__(self, context: AppContext, controls: Controls) -> None:
        super().__init__(context)
        self._makers: dict[str, tuple[str, Callable[[], View]]] = {
            "recording": (tr("Recording"), partial(RecordingPage, context, controls)),
            "folders": (tr("Folders"), partial(FoldersPage, context)),
            "storage": (tr("Storage"), partial(StoragePage, context)),
            "models": (tr("Models"), partial(ModelsPage, context)),
            "privacy": (tr("Privacy and keys"), partial(PrivacyPage, context)),
            "learning": (tr("Learning"), partial(LearningPage, context)),
        }
        self.pages: dict[str, Scroll] = {}
        self._tabs = tabs(tr("Settings"), (title for title, _ in self._makers.values()))
        self._tabs.currentChanged.connect(self._open)
        self._stack = QStackedWidget()
        head = column(label(tr("Settings"), "title"), self._tabs, margins=(24, 16, 24, 0))
        self.setLayout(
            column(styled(panel(column(head, panel(look="rule"), gap=0))), self._stack, gap=0)
        )

    def go(self, place: str) -> None:
        if place:
            self._tabs.setCurrentIndex(list(self._makers).index(place))
        self._open(self._tabs.currentIndex())

    def _open(self, number: int) -> None:
        name = list(self._makers)[number]
        if name not in self.pages:
            self.pages[name] = scroll = styled(Scroll())
            self._stack.addWidget(scroll)
            self.context.tasks.later(scroll, partial(self._build, name))
        self._stack.setCurrentWidget(self.pages[name])

    def _build(self, name: str) -> None:
        page = self._makers[name][1]()
        scroll = self.pages[name]
        page.setParent(scroll)  # It is shown in a step of its own, which takes as long again.
        inside = partial(column, page, 1, margins=(24, 18, 18, 24))
        self.context.tasks.later(scroll, lambda: scroll.put(readable(inside(), width=820)))
