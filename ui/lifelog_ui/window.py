"""The main window. Each view is built when it is first wanted."""

from collections.abc import Callable
from datetime import date
from functools import cached_property, partial
from typing import cast

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QHideEvent, QKeySequence, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from lifelog.domain.problems import Remedy
from lifelog.domain.record import Kind, Record
from lifelog.service.parts.agenda import Notice
from lifelog_ui.chat.view import ChatView
from lifelog_ui.context import AppContext, View
from lifelog_ui.controls import Controls
from lifelog_ui.facts.view import FactsView
from lifelog_ui.i18n import tr
from lifelog_ui.kit.icons import state_icon
from lifelog_ui.kit.tabbing import tab
from lifelog_ui.kit.theme import styled
from lifelog_ui.kit.toast import Toast
from lifelog_ui.kit.widgets import Button, Symbol, column, label, panel, row
from lifelog_ui.parts.consent import ask_consent
from lifelog_ui.parts.forgetting import forget_last
from lifelog_ui.parts.recovery import key_is_owed, settle_key
from lifelog_ui.parts.reminders import reminder_text
from lifelog_ui.people.view import PeopleView
from lifelog_ui.quick.popup import Popup
from lifelog_ui.remedies import for_the_window
from lifelog_ui.settings.view import SettingsView
from lifelog_ui.setup.view import SetupView, setup_state
from lifelog_ui.sidebar import Sidebar, StateBox
from lifelog_ui.things.view import ThingsView
from lifelog_ui.timeline.view import TimelineView
from lifelog_ui.today.view import TodayView

USUAL, SMALLEST = QSize(1180, 760), QSize(920, 560)


class Window(QWidget):
    closed = Signal()

    def __init__(self, context: AppContext, controls: Controls | None) -> None:
        """The sample day has no `controls`: nothing is recorded into it."""
        super().__init__()
        self.context, self._controls = context, controls
        self._makers: dict[str, Callable[[], View]] = {
            "today": partial(TodayView, context),
            "chat": partial(ChatView, context),
            "timeline": partial(TimelineView, context),
            "people": partial(PeopleView, context),
            "memory": partial(FactsView, context),
            "things": partial(ThingsView, context),
        }
        if controls:
            self._makers = {"setup": partial(SetupView, context, controls)} | self._makers
            self._makers["settings"] = partial(SettingsView, context, controls)
        self.views: dict[str, View] = {}
        self.state = StateBox(controls) if controls else None
        self.sidebar = Sidebar(list(self._makers), self.state)
        self._stack = QStackedWidget()
        self.problem, self._remedy = label(), Button("", self._mend)
        banner = row(Symbol("warning", 18), (self.problem, 1), self._remedy, margins=(16, 7, 12, 7))
        self._banner = styled(panel(banner, "banner"))
        main = panel(
            column(self._banner, None if controls else styled(self._notice()), self._stack, gap=0)
        )
        self.setLayout(row(styled(self.sidebar), (main, 1), gap=0))
        self.toast = styled(Toast(main))
        self._banner.hide()
        self.setWindowTitle("Lifelog" if controls else tr("Lifelog: a sample day"))
        self.setMinimumSize(SMALLEST)
        self.resize(USUAL.boundedTo(self.screen().availableSize() * 0.94))
        self._connect()
        self.go("today")
        if controls:
            self._follow(controls)

    def present(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def go(self, name: str, place: str = "") -> View:
        if name not in self._makers:
            return self.go("today")
        if name not in self.views:
            made = self._makers[name]()  # Settings styles each of its pages by itself.
            self.views[name] = made if name == "settings" else styled(made)
            self._stack.addWidget(self.views[name])
        view = self.views[name]
        self.sidebar.entries[name].setChecked(True)
        if not self.sidebar.isAncestorOf(self.focusWidget() or self) and not view.isVisible():
            self._stack.setFocus()  # Or Qt would pass it to whatever comes first in the view.
        self._stack.setCurrentWidget(view)
        view.go(place)
        self._show_problems()
        return view

    @cached_property
    def popup(self) -> Popup:
        def open_chat(conversation: str) -> None:
            self.present()
            self.go("chat", conversation)

        made = Popup(self.context, open_chat)
        self.destroyed.connect(made.deleteLater)  # As its child, it would raise this window too.
        return made

    def quick_ask(self) -> None:
        self.popup.present()

    def focusNextPrevChild(self, onward: bool) -> bool:
        return tab(self, onward, self.toast)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.context.player.stop()
        self.closed.emit()
        super().closeEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        if self._controls:
            self._controls.watched = True
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._controls:
            self._controls.watched = False
        super().hideEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.toast.place()

    def _notice(self) -> QWidget:
        text = label(tr("An invented day to try things on. It is thrown away when you close it."))
        leave = Button(tr("Close the sample"), self.close)
        return panel(row((text, 1), leave, margins=(16, 7, 12, 7)), "notice")

    def _connect(self) -> None:
        context = self.context
        self.sidebar.chosen.connect(self.go)
        self.sidebar.chosen.connect(self.toast.drop_warning)
        context.view_wanted.connect(self.go)
        context.asked.connect(self._ask)
        context.popup_wanted.connect(self.quick_ask)
        context.record_wanted.connect(self._open)
        context.told.connect(self.toast.tell)
        context.corrected.connect(self._offer_undo)
        context.waiting.connect(self.toast.wait)
        context.erased.connect(self.toast.dismiss)
        context.tasks.failed.connect(self._warn)
        keys = QKeySequence.StandardKey
        for key, act in (
            (keys.Find, partial(self.go, "timeline", "search")),
            (keys.New, partial(self.go, "chat", "new")),
            (keys.Undo, partial(context.undo, None)),
            (keys.Close, self.close),
        ):
            QShortcut(key, self, act).setAutoRepeat(False)  # There is no redo.

    def _follow(self, controls: Controls) -> None:
        service = self.context.service
        self.addActions([controls.lock, controls.quit])
        self.sidebar.entries["setup"].hide()
        self.context.set_up.connect(self.sidebar.entries["setup"].hide)
        controls.changed.connect(self._show_problems)
        controls.reminders_due.connect(self._offer_reminders)
        controls.imports_failed.connect(self.toast.warn)
        controls.digest_due.connect(self._offer_digest)
        controls.consent_wanted.connect(self._ask_consent)
        controls.forgetting_wanted.connect(self._forget_last)
        self.context.tasks.run(self, partial(setup_state, service), self._offer_setup)
        self.context.tasks.run(
            self, lambda: service.setup.has_consent() and key_is_owed(service), self._offer_key
        )

    def _offer_key(self, owed: bool) -> None:
        """Offer the recovery key, if a command started recording before set-up showed it."""
        if owed:
            self.present()
            settle_key(self.context, self, lambda: None)

    def _offer_setup(self, state: str) -> None:
        self.sidebar.entries["setup"].setVisible(state != "done")
        if state == "due":
            self.go("setup")
            self.present()

    def _offer_digest(self, day: date) -> None:
        """Offer the digest in the window, since without a tray there is no notification."""
        if self.isVisible():
            read = tr("Read it"), partial(self.go, "timeline", day.isoformat())
            self.toast.tell(tr("Today's digest is ready"), read)

    def _ask(self, text: str) -> None:
        composer = cast(ChatView, self.go("chat", "new")).composer
        composer.entry.setText(text)
        composer.submit()

    def _offer_reminders(self, notice: Notice) -> None:
        self.context.changed.emit()
        if self.isVisible():
            show = tr("Show"), partial(self.go, "today")
            self.toast.remind(reminder_text(notice), show)

    def _open(self, record: Record) -> None:
        if not self.isVisible():  # It was asked for in the quick ask.
            self.present()
        if record.kind is Kind.FACT:
            self.go("memory", record.id)
        elif record.conversation:
            self.go("chat", record.conversation)
        else:
            cast(TimelineView, self.go("timeline")).reveal(record)

    def _offer_undo(self, text: str, edit: str) -> None:
        self.toast.tell(text, (tr("Undo"), partial(self.context.undo, edit)))

    def _warn(self, problem: str) -> None:
        if not self.isVisible():
            self.present()
        self.toast.warn(problem)

    def _ask_consent(self) -> None:
        self.present()
        ask_consent(self.context, self, cast(Controls, self._controls).consent)

    def _forget_last(self, minutes: int) -> None:
        self.present()
        forget_last(self.context, self, minutes)

    def _problems(self) -> tuple[list[str], bool]:
        """Return the problems other than missing models, and whether that is the only one."""
        status = cast(Controls, self._controls).status
        others = [
            for_the_window(problem)
            for problem in status.problems
            if problem.remedy is not Remedy.INSTALL_MODELS
        ]
        others = [] if status.starting else others
        return others, not others and cast(Controls, self._controls).lacks_models

    def _show_problems(self) -> None:
        if not self._controls:
            return
        self.setWindowIcon(state_icon(self._controls.status.state))
        problems, models = self._problems()
        if models:
            problems = [tr("Some models are not installed, so Lifelog understands less.")]
        self.problem.setText("\n".join(problems[:3]))
        self._remedy.show_as(tr("Install them…") if models else tr("Open settings"))
        self._banner.setVisible(bool(problems) and not self.sidebar.entries["setup"].isChecked())

    def _mend(self) -> None:
        self.go("settings", "models" if self._problems()[1] else "recording")
