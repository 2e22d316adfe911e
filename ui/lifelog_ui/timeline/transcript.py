"""One stretch: what was said and seen, to be played, corrected or forgotten."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from lifelog.domain.ids import EntityId, RecordId
from lifelog.domain.kinds import HAS_PERSON
from lifelog.domain.record import Format, Kind, Record
from lifelog.recall.views.day import Stretch
from lifelog.vault.forget.select import Selection
from lifelog_ui.context import AppContext
from lifelog_ui.i18n import dotted, hour, tr, trn
from lifelog_ui.kit.dialogs import ask_text
from lifelog_ui.kit.painting import AVATAR, Form, Row
from lifelog_ui.kit.rows import Rows
from lifelog_ui.kit.widgets import Button, column, label, panel, row
from lifelog_ui.parts.cards import enlarge
from lifelog_ui.parts.forgetting import ForgetDialog
from lifelog_ui.parts.naming import file_name, row_of
from lifelog_ui.people.listing import Choosing, choose_person


def title_of(stretch: Stretch) -> str:
    return ", ".join(stretch.names) or (
        tr("Speech") if stretch.turns else tr("Pictures") if stretch.pictures else tr("Writing")
    )


def span_of(stretch: Stretch) -> str:
    return "–".join(dict.fromkeys((hour(stretch.start), hour(stretch.end))))


def _row(record: Record, portraits: Mapping[EntityId, RecordId]) -> Row:
    plain = row_of(record, hour(record.start), portraits)
    pictured = record.kind is Kind.FRAME and record.media
    return replace(plain, picture=None, wide=record.id) if pictured else plain


class Transcript(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._records: dict[str, Record] = {}
        self._title, self._about = label("", "heading"), label("", "small")
        self.rows = Rows(tr("Transcript"), context.pictures, Form(picture=AVATAR), several=True)
        self._play = Button(tr("Play all"), self._play_all, icon="play")
        self._hint = label(tr("Select a line to correct, pin or forget it."), "small")
        self._edit = Button(tr("Correct…"), self._correct, icon="edit")
        self._pin = Button(tr("Pin"), self._toggle_pin, icon="pin", bare=True)
        self._who = Button(tr("Who is this?"), self._show_person, icon="people", bare=True)
        self._give = Button(tr("Give to…"), self._choose_speaker)
        self._forget = Button(tr("Forget…"), self._forget_chosen, "danger", "forget")
        titles = column(self._title, self._about, gap=0)
        head = row((titles, 1), self._play, margins=(18, 12, 14, 6))
        tools = self._edit, self._give, self._pin, self._who, (self._hint, 1), 0, self._forget
        foot = panel(row(*tools, gap=6, margins=(14, 0, 14, 0)))
        foot.setFixedHeight(self._edit.sizeHint().height() + 20)
        listed = column(self.rows, margins=(8, 0, 4, 0))
        self.setLayout(column(head, listed, panel(look="rule"), foot, gap=0))
        context.player.serve(self.rows)
        context.player.changed.connect(self._show_playing)
        self.rows.marked.connect(self._offer)
        self.rows.opened.connect(self._open)

    def put(
        self, stretch: Stretch, records: Sequence[Record], portraits: Mapping[EntityId, RecordId]
    ) -> None:
        if records and records[0].id not in self._records:
            self.rows.fill([])
        self._records = {record.id: record for record in records}
        self._title.setText(dotted(stretch.event, title_of(stretch))[:120])
        turns = trn("{n} turn", "{n} turns", stretch.turns) if stretch.turns else ""
        self._about.setText(dotted(span_of(stretch), turns, file_name(stretch.source)))
        self._play.setVisible(any(record.media is Format.OPUS for record in records))
        self.rows.fill([_row(record, portraits) for record in records])
        self._offer()

    def wipe(self) -> None:
        self._records = {}
        self._title.clear()
        self._about.clear()
        self.rows.fill([])

    def _chosen(self) -> list[Record]:
        return [self._records[key] for key in self.rows.keys if key in self._records]

    def _offer(self) -> None:
        chosen = self._chosen()
        one = chosen[0] if len(chosen) == 1 else None
        self._hint.setHidden(bool(chosen))
        self._forget.setVisible(bool(chosen))
        self._edit.setVisible(bool(one and one.kind in (Kind.SPEECH, Kind.WRITING)))
        self._who.setVisible(bool(one and one.people))
        self._give.setVisible(bool(chosen) and all(r.kind in HAS_PERSON for r in chosen))
        self._pin.setVisible(bool(one))
        self._pin.show_as(tr("Unpin") if one and one.pinned else tr("Pin"), "pin")

    def _open(self, key: str) -> None:
        record = self._records[key]
        if record.media is Format.JPEG:
            enlarge(self._context, self, key)
        elif record.media:
            self._context.player.toggle(key)

    def _play_all(self) -> None:
        """Play from the selected line on, or stop playing."""
        first = list(self._records).index(self.rows.key) if self.rows.key else 0
        sounds = [r.id for r in list(self._records.values())[first:] if r.media is Format.OPUS]
        self._context.player.play([] if self._context.player.playing in self._records else sounds)

    def _show_playing(self, playing: str) -> None:
        on = playing in self._records
        self._play.show_as(tr("Stop") if on else tr("Play all"), "stop" if on else "play")

    def _correct(self) -> None:
        context = self._context
        record = self._chosen()[0]

        def save(text: str) -> None:
            context.correct(
                partial(context.service.records.edit, record.id, text), tr("Corrected.")
            )

        hint = tr("Facts and new answers follow the correction. Earlier answers keep their words.")
        title = tr("What was said") if record.kind is Kind.SPEECH else tr("What was written")
        ask_text(self.window(), context.erased, title, hint, record.text, save, long=True)

    def _toggle_pin(self) -> None:
        record = self._chosen()[0]
        said = tr("Unpinned.") if record.pinned else tr("Pinned. It will not expire.")
        self._context.correct(
            partial(self._context.service.records.pin, record.id, not record.pinned), said
        )

    def _choose_speaker(self) -> None:
        context = self._context
        records = [record.id for record in self._chosen()]
        words = Choosing(
            title=tr("Whose is this?"),
            name=tr("The right person"),
            hint=tr("Lifelog also learns their voice or face from it. You can undo it."),
            yes=tr("Give it to them"),
        )

        def give(person: str) -> None:
            context.correct(
                partial(context.service.people.give, person, records), tr("It is theirs now.")
            )

        everyone = context.service.people.acquaintances
        context.tasks.run(
            self, everyone, lambda among: choose_person(context, self, words, among, give)
        )

    def _show_person(self) -> None:
        self._context.view_wanted.emit("people", self._chosen()[0].people[0])

    def _forget_chosen(self) -> None:
        ForgetDialog(self._context, self, Selection(ids=tuple(self.rows.keys)), tr("Forget this?"))
