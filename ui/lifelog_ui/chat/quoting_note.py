"""Says that answers are only quotations, and offers the better pack where one would run."""

from lifelog.service.parts.models import Stock
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import size, tr
from lifelog_ui.kit.widgets import Button, label, row, say


class QuotingNote(View):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.text = label("", "small")
        self.upgrade = Button("", context.download.begin, "quiet", "import")
        self.text.hide()
        self.upgrade.hide()
        self.setLayout(row((self.text, 1), self.upgrade))
        context.configured.connect(self.outdate)
        context.download.begun.connect(self.upgrade.hide)
        context.download.ended.connect(self.outdate)

    def refresh(self) -> None:
        self.context.tasks.run(self, self.service.models.stock, self._show)

    def _show(self, stock: Stock) -> None:
        note = tr("With these models I can only quote what was said, and I note no facts myself.")
        say(self.text, note if stock.only_quotes else "")
        amount = size(stock.upgrade_megabytes * 10**6)
        self.upgrade.show_as(tr("Get a model that understands ({size})", size=amount), "import")
        offered = stock.only_quotes and stock.upgrade_megabytes > 0
        self.upgrade.setVisible(offered and not self.context.download.running)
