"""Lets the owner find a running Ollama, LM Studio or llama-server, and use one of its models."""

from functools import partial
from typing import TYPE_CHECKING

from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import dotted, tr
from lifelog_ui.kit.widgets import Button, choice, column, label, say
from lifelog_ui.settings.fields import CONTROL_PX, entry, group

if TYPE_CHECKING:
    from lifelog_models.server.discovery import Offer


class ServerChoice(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._offers: list[Offer | None] = []
        self._list = choice(tr("Language model"), ())
        self._list.setFixedWidth(CONTROL_PX)
        self._find = Button(tr("Find servers"), self._look)
        self._use = Button(tr("Test and use"), self._choose)
        self._note = label("", "small")
        for widget in (self._list, self._use, self._note):
            widget.hide()
        server = self.service.settings.server
        title = dotted(server.model, server.url) if server else tr("The built-in model is in use")
        hint = tr("Ollama, LM Studio or llama-server on this machine can take its place.")
        line = entry(title, hint, self._list, self._use, self._find)
        self.setLayout(column(group(tr("Your own server"), line), self._note, gap=6))

    def _look(self) -> None:
        self._wait(tr("Looking…"))
        self.context.tasks.run(self, self.service.models.find_servers, self._show, self._tell)

    def _show(self, offers: "list[Offer]") -> None:
        self._offers = [*offers, None]
        self._list.clear()
        self._list.addItems([dotted(offer.model, offer.product) for offer in offers])
        self._list.addItem(tr("The built-in model"))
        self._list.show()
        self._use.show()
        self._tell("" if offers else tr("No server with a local model runs on its usual port."))

    def _choose(self) -> None:
        self._wait(tr("Testing. The server may have to load its model first…"))
        work = partial(self.service.models.choose_server, self._offers[self._list.currentIndex()])
        saved = tr("Saved. Lifelog uses it from its next start.")
        self.context.tasks.run(self, work, lambda _: self._tell(saved), self._tell)

    def _wait(self, note: str) -> None:
        self.setEnabled(False)
        say(self._note, note)

    def _tell(self, note: str) -> None:
        self.setEnabled(True)
        say(self._note, note)
