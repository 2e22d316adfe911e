"""One day: its strip, its stretches, and the digest or the stretch that is open."""

from datetime import date, datetime, timedelta
from functools import cached_property, partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QStackedWidget

from lifelog.dates.periods import day_bounds
from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.record import Kind, Record
from lifelog.recall.views.day import Day, Stretch
from lifelog.upkeep.digest import Digest
from lifelog_ui.context import AppContext, View
from lifelog_ui.i18n import dotted, short_day, tr, trn
from lifelog_ui.kit.painting import Form, Row
from lifelog_ui.kit.pane import Pane
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import Action, Button, column, panel, row
from lifelog_ui.parts.naming import file_name
from lifelog_ui.timeline.digest import DigestPage
from lifelog_ui.timeline.strip import Strip
from lifelog_ui.timeline.sweep import SweepBar
from lifelog_ui.timeline.transcript import Transcript, span_of, title_of

DIGEST = "digest"


def _row(stretch: Stretch) -> Row:
    turns = trn("{n} turn", "{n} turns", stretch.turns) if stretch.turns else ""
    count = len(stretch.pictures)
    pictures = trn("{n} picture", "{n} pictures", count) if count else ""
    return Row(
        stretch.records[0],
        stretch.event or title_of(stretch),
        (title_of(stretch) if stretch.event else stretch.summary.topic) or turns or pictures,
        note=dotted(span_of(stretch), file_name(stretch.source)),
        picture=next(iter(stretch.pictures), None),
        symbol="chat" if stretch.turns else "photo",
    )


class DayView(View):
    day_wanted = Signal(object)

    def __init__(self, context: AppContext, offer_import: Action | None) -> None:
        super().__init__(context)
        self._offer_import = offer_import
        self.day: date | None = None
        self._stretches: dict[str, Stretch] = {}
        self._wanted: Record | None = None
        self.strip = Strip()
        self.sweep = SweepBar(context, self.strip)
        self.stretches = Rows(
            tr("Conversations"),
            context.pictures,
            Form(1, title=True, note=True, picture=QSize(64, 46)),
        )
        self.digest = DigestPage(context)
        self._sides = QStackedWidget()
        self._sides.addWidget(self.digest)
        self._detail = Pane(self._sides)
        listed = panel(column(self.stretches, margins=(12, 8, 4, 4)), "column")
        listed.setMinimumWidth(250)
        listed.setMaximumWidth(360)
        closer = Button(tr("Zoom in"), partial(self.strip.zoom, 2), "quiet", "add", bare=True)
        further = Button(tr("Zoom out"), partial(self.strip.zoom, 0.5), "quiet", "minus", bare=True)
        self._glance = panel(row((self.strip, 1), column(closer, further, 1, gap=0), gap=2))
        top = column(self._glance, self.sweep, margins=(24, 2, 12, 10))
        below = row((listed, 2), (self._detail, 3), gap=0)
        self.pane = Pane(column(panel(look="rule"), (below, 1), gap=0))
        # Outside the pane: a day with nothing to draw may still hold chats and facts to forget.
        self.setLayout(column(top, (self.pane, 1), gap=0))
        self._glance.hide()
        self._days = self.loader(lambda why: self.pane.failed(why, self.refresh))
        self._details = self.loader(lambda why: self._detail.failed(why, self.refresh))
        self.stretches.chosen.connect(self._open)
        self.strip.pointed.connect(self._open_at)

    @cached_property
    def transcript(self) -> Transcript:
        self._sides.addWidget(made := Transcript(self.context))
        return made

    def turn_to(self, day: date, record: Record | None = None) -> None:
        if day != self.day:
            self.sweep.cancel()
            self.stretches.choose(None)
            self._details.cancel()
            self.pane.loading()
        self.day = self.sweep.day = day
        self._wanted = record
        self.outdate()

    def refresh(self) -> None:
        if day := self.day:
            service = self.service
            self._days.load(
                lambda: (service.timeline.day(day), service.timeline.last_busy_day(day)), self._show
            )

    def wipe(self) -> None:
        self._stretches = {}
        self.stretches.fill([])
        self.transcript.wipe()
        self.digest.wipe()
        self.strip.put(None)

    def begin_sweep(self) -> None:
        stretch = self._stretches.get(self.stretches.key or "")
        day = self.day or self.context.today
        since, until = (stretch.start, stretch.end) if stretch else day_bounds(day)
        until = min(until + timedelta(minutes=1), day_bounds(day)[1])
        self.sweep.select(*(when.replace(second=0, microsecond=0) for when in (since, until)))
        self.sweep.edits[0].setFocus()

    def _show(self, found: tuple[Day, date | None]) -> None:
        day, earlier = found
        self._stretches = {stretch.records[0]: stretch for stretch in day.stretches}
        if not (day.stretches or day.gaps or day.presence):
            self.stretches.fill([])
            self._glance.hide()
            return self._show_nothing(earlier)
        self.strip.put(day)
        self._glance.show()
        digest = Row(DIGEST, tr("Digest"), tr("People, decisions, promises"), symbol="digest")
        self.stretches.fill([digest, *map(_row, day.stretches)])
        self.pane.ready()
        key = self._key_of(self._wanted) if self._wanted else self.stretches.key or DIGEST
        if key != self.stretches.key:
            self.stretches.choose(key)
        return self._open(key)

    def _show_nothing(self, earlier: date | None) -> None:
        offers: list[tuple[str, Action]] = []
        if earlier:
            text = tr("Go to {day}", day=short_day(earlier, self.context.today))
            offers.append((text, partial(self.day_wanted.emit, earlier)))
        if self._offer_import:
            offers.append((tr("Import files…"), self._offer_import))
        hint = tr("What is recorded shows up here. You can also drop files here to import them.")
        self.pane.empty("timeline", tr("Nothing was recorded on this day"), hint, *offers)

    def _key_of(self, record: Record) -> str:
        """Return the stretch that holds a record or, for a derived one, its first evidence."""
        ids = {record.id, *record.evidence[:1]} if record.kind is not Kind.GAP else set()
        holding = (key for key, one in self._stretches.items() if not ids.isdisjoint(one.records))
        return next(holding, DIGEST)

    def _open_at(self, when: datetime) -> None:
        def distance(key: str) -> timedelta:
            return max(self._stretches[key].start - when, when - self._stretches[key].end)

        self.sweep.cancel()
        key = min(self._stretches, key=distance, default=DIGEST)
        self.stretches.choose(key)
        self._open(key)

    def _open(self, key: str) -> None:
        service = self.service
        stretch = self._stretches.get(key)
        self.strip.mark((stretch.start, stretch.end) if stretch else None)
        self._detail.loading()
        if stretch:
            self._details.load(
                lambda: (service.records.get(stretch.records), service.people.portraits()),
                partial(self._show_stretch, stretch),
            )
        elif self.day:
            self._details.load(partial(service.timeline.digest, self.day), self._show_digest)

    def _show_stretch(
        self, stretch: Stretch, found: tuple[list[Record], dict[EntityId, RecordId]]
    ) -> None:
        self._sides.setCurrentWidget(self.transcript)
        self._detail.ready()
        self.transcript.put(stretch, *found)
        if wanted := self._wanted:
            rows = self.transcript.rows
            self._wanted = None
            rows.choose(next(filter(rows.has, (wanted.id, *wanted.evidence)), None))

    def _show_digest(self, digest: Digest) -> None:
        self.digest.fill(digest)
        self._wanted = None
        self._sides.setCurrentWidget(self.digest)
        self._detail.ready()
