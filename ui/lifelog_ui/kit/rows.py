"""A list that paints only what is in view, so that its length costs nothing."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from lifelog_ui.kit.painting import Form, Row, RowPainter
from lifelog_ui.kit.pictures import Pictures

Index = QModelIndex | QPersistentModelIndex
Select = QItemSelectionModel.SelectionFlag
SCROLLBAR_PX = 10
TABBED = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: "Rows", painter: RowPainter) -> None:
        super().__init__(view)
        self._view, self._painter = view, painter

    def sizeHint(self, _: QStyleOptionViewItem, index: Index) -> QSize:
        view = self._view
        return self._painter.size(view.rows[index.row()], view.width() - SCROLLBAR_PX)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row = self._view.rows[index.row()]
        state = option.state
        self._painter.paint(
            painter,
            option.rect,
            row,
            selected=bool(state & QStyle.StateFlag.State_Selected),
            hovered=bool(state & QStyle.StateFlag.State_MouseOver),
            focused=bool(state & QStyle.StateFlag.State_HasFocus) and self._view.by_keyboard,
            playing=row.key == self._view.playing,
        )


class Rows(QListView):
    chosen = Signal(str)  # By the owner, and not by `choose` or `fill`.
    opened = Signal(str)
    played = Signal(str)
    marked = Signal()  # The selection has changed.
    ran_out = Signal()  # The end has come into view.

    def __init__(self, name: str, pictures: Pictures, form: Form, several: bool = False) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self.playing: str | None = None
        self.by_keyboard = self.opens_on_click = self._quiet = False
        self._places: dict[str, int] = {}
        self._painter, self._texts = RowPainter(pictures, form, self.font()), QStringListModel(self)
        self.setModel(self._texts)
        self.setItemDelegate(_Delegate(self, self._painter))
        self.setAccessibleName(name)
        self.setProperty("look", "rows")
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setUniformItemSizes(form.lines is not None)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        if form.tiles:
            self.setFlow(self.Flow.LeftToRight)
            self.setWrapping(True)
        if several:
            self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.verticalScrollBar().setSingleStep(24)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.selectionModel().selectionChanged.connect(self._selected)
        self.clicked.connect(self._clicked)
        self.doubleClicked.connect(self._double_clicked)
        pictures.arrived.connect(self.viewport().update)

    @property
    def keys(self) -> list[str]:
        """The keys of the selected rows."""
        return [self.rows[n].key for n in sorted(i.row() for i in self.selectedIndexes())]

    @property
    def key(self) -> str | None:
        return next(iter(self.keys), None)

    def fill(self, rows: Sequence[Row]) -> None:
        """Replace the rows, and keep the selection and the scroll position where possible."""
        if rows == self.rows:
            return
        keys = self.keys
        place = self.verticalScrollBar().value()
        self._quiet = True
        self._texts.setStringList([])
        self.rows = rows
        self._places = {row.key: n for n, row in enumerate(rows)}
        self._painter.reset()
        self._texts.setStringList([row.spoken for row in rows])
        for key in filter(self.has, keys):
            self.selectionModel().setCurrentIndex(self._index(key), Select.Select)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(place)
        self._quiet = False
        self.marked.emit()

    def has(self, key: str | None) -> bool:
        return key in self._places

    def choose(self, key: str | None) -> None:
        self._quiet = True
        if key is not None and self.has(key):
            self.selectionModel().setCurrentIndex(self._index(key), Select.ClearAndSelect)
            self.scrollTo(self._index(key))
        else:
            self.selectionModel().clear()
        self._quiet = False

    def show_playing(self, key: str) -> None:
        self.playing = key
        if self.has(key):
            self.scrollTo(self._index(key))
        self.viewport().update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.by_keyboard = event.reason() in TABBED
        super().focusInEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.by_keyboard = False
        if key := self._sound_at(event.position().toPoint()):
            self.played.emit(key)
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.by_keyboard, index = True, self.currentIndex()
        row = self.rows[index.row()] if index.isValid() else None
        if row and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.setCurrentIndex(index)
            self.opened.emit(row.key)
        elif row and row.sound and event.key() == Qt.Key.Key_Space and not event.modifiers():
            self.played.emit(row.key)
        else:
            super().keyPressEvent(event)

    def _index(self, key: str) -> QModelIndex:
        return self._texts.index(self._places[key])

    def _sound_at(self, point: QPoint) -> str | None:
        index = self.indexAt(point)
        row = self.rows[index.row()] if index.isValid() else None
        hit = row and row.sound and self._painter.button(self.visualRect(index)).contains(point)
        return row.key if row and hit else None

    def _clicked(self, index: QModelIndex) -> None:
        if self.opens_on_click:
            self.opened.emit(self.rows[index.row()].key)

    def _double_clicked(self, index: QModelIndex) -> None:
        self.opened.emit(self.rows[index.row()].key)

    def _selected(self) -> None:
        self.marked.emit()
        if not self._quiet and (key := self.key) is not None:
            self.chosen.emit(key)

    def _scrolled(self, place: int) -> None:
        if not self._quiet and place >= self.verticalScrollBar().maximum() - self.height() // 2:
            self.ran_out.emit()
