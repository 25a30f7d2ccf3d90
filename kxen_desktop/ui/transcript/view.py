"""This view is a scrolling list of real widgets, of which only those in sight exist.

The position is a row and a pixel offset into it, not a pixel count from the top, so nothing
depends on the heights of rows out of sight, and a row that grows below never moves the view.
"""

import time
from dataclasses import replace

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QMenu, QWidget

from kxen_desktop.ui.theme.tokens import PAGE_MARGIN, READING_WIDTH
from kxen_desktop.ui.theme.zoom import text_zoom
from kxen_desktop.ui.transcript.controls import Offers
from kxen_desktop.ui.transcript.entries import TranscriptEntry
from kxen_desktop.ui.transcript.entry_model import EntryModel
from kxen_desktop.ui.transcript.heights import RowHeights
from kxen_desktop.ui.transcript.message_widget import MessageWidget
from kxen_desktop.ui.transcript.selected_text import SpanCopier
from kxen_desktop.ui.transcript.selection import MouseSelection
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import restyle
from kxen_desktop.ui.widgets.layouts import chain_tabs

_TOP_MARGIN = 20
_LINE_STEP = 32
_NOTCH = 120
_READ_AHEAD_ROWS = 6
_SPARE_WIDGETS = 12
_BUILDING_SECONDS = 0.007  # Rows that are not built by then wait for the next pass.


class TranscriptView(QAbstractScrollArea):
    acted = Signal(int, object)
    picture_opened = Signal(str)
    steps_opened = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.following = True  # Whether the view stays at the end as it grows.
        self._model: EntryModel | None = None
        self._anchor = (0, -_TOP_MARGIN)  # The top edge is this many pixels into this row.
        self._widgets: dict[int, MessageWidget] = {}
        self._unready: dict[int, MessageWidget] = {}
        self._deadline, self._has_built, self._is_unfinished = 0.0, False, False
        self._spare: list[MessageWidget] = []
        self._heights = RowHeights()
        self._open_folds: set[tuple[str, int]] = set()
        self._offers = Offers()
        self._places: dict[str, tuple[int, int]] = {}  # Where other sessions were left.
        self._marked, self._seeks_mark = "", False
        self._marked_row: int | None = None
        self._placing = False
        self._tab_timer = QTimer(self, singleShot=True, interval=150)
        self._tab_timer.timeout.connect(self._order_tabs)
        self._zoom_turn = 0  # A touchpad turns by less than a notch at a time.
        text_zoom().changed.connect(self._zoom)
        self.selection = MouseSelection(self, self.visible_widgets)
        self.selection.scroll_wanted.connect(self.scroll_by)

        self.setObjectName("conversation")
        self.setAccessibleName(self.tr("Conversation"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(_LINE_STEP)
        self.verticalScrollBar().sliderReleased.connect(self._place)
        self.latest_button = Button(self.tr("Jump to the latest"), "arrow-down", icon_only=True)
        self.latest_button.setParent(self)
        self.latest_button.hide()
        self.latest_button.clicked.connect(self.scroll_to_end)

    def model(self) -> EntryModel | None:
        return self._model

    def set_model(self, model: EntryModel) -> None:
        if self._model is not None:
            self._model.disconnect(self)
            if not (self.following or self._model.is_preview):
                self._places[self._model.session_id] = self._anchor
        self._model = model
        self._open_folds.clear()
        model.modelReset.connect(self._start_over)
        model.renumbered.connect(self._renumber)
        for signal in (model.rowsInserted, model.rowsRemoved, model.dataChanged, model.came_back):
            signal.connect(self._place)
        self.following = model.session_id not in self._places
        self._anchor = self._places.pop(model.session_id, self._anchor)
        self._start_over()

    def keep_place_in(self, session_id: str) -> None:
        """A branch has the same messages so far, so it opens with them where they are now."""
        self._places[session_id] = self._anchor

    def offer(self, offers: Offers) -> None:
        if offers != self._offers:
            self._offers = offers
            self._place()

    def visible_widgets(self) -> list[MessageWidget]:
        return [self._widgets[row] for row in sorted(self._widgets)]

    def scroll_to_end(self) -> None:
        self.following = True
        self._place()

    def scroll_to_row(self, row: int) -> None:
        self._move_to(row, -_TOP_MARGIN)

    def mark(self, text: str, row: int | None) -> None:
        """Highlight `text` wherever it shows, and bring its first place in `row` into sight."""
        self._marked, self._marked_row = text, row
        self._seeks_mark = row is not None
        if row is None:
            self._place()
        else:
            self.scroll_to_row(row)

    def scroll_by(self, pixels: int) -> None:
        if pixels < 0 or not self.following:
            self._move_to(self._anchor[0], self._anchor[1] + pixels)

    def copy_selection(self) -> None:
        if self._model and self.selection.span:
            SpanCopier(self._model, self.selection.span, self._open_folds)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.selection.press(event)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if self._placing:
            return
        bar = self.verticalScrollBar()
        if bar.value() == bar.maximum():
            self.scroll_to_end()
        elif bar.value() == 0:
            self.scroll_to_row(0)
        elif abs(dy) <= bar.pageStep():
            self.scroll_by(-dy)
        else:
            self._move_to(*self._heights.row_at(bar.value() - _TOP_MARGIN))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if Qt.KeyboardModifier.ControlModifier in event.modifiers():
            self._zoom_turn += event.angleDelta().y()
            if abs(self._zoom_turn) >= _NOTCH:
                (text_zoom().zoom_in if self._zoom_turn > 0 else text_zoom().zoom_out)()
                self._zoom_turn = 0
            return
        by_notches = event.angleDelta().y() / _NOTCH * QApplication.wheelScrollLines() * _LINE_STEP
        self.scroll_by(-(event.pixelDelta().y() or round(by_notches)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Home:
            self.scroll_to_row(0)
        elif event.key() == Qt.Key.Key_End:
            self.scroll_to_end()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy_selection()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        self._order_tabs()
        return super().focusNextPrevChild(next)

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_tab = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        restyle(self, "focused", event.reason() in by_tab)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        restyle(self, "focused", False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def showEvent(self, event: QShowEvent) -> None:
        self._place()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._place()
        super().changeEvent(event)

    def _move_to(self, row: int, offset: int) -> None:
        self.following = False
        self._anchor = (row, offset)
        self._place()

    def _renumber(self, rows: int) -> None:
        self._anchor = (max(self._anchor[0] + rows, 0), self._anchor[1])

    def _zoom(self, factor: float) -> None:
        """Make the rows anew, since their fonts and sizes are set as they are made."""
        self._recycle(keep=range(0))
        while self._spare:
            self._spare.pop().deleteLater()
        row, offset = self._anchor
        self._anchor = (row, round(offset * factor) if offset > 0 else offset)
        self._heights = RowHeights()
        self._place()

    def _offer_copy(self, menu: QMenu) -> None:
        if self.selection.span:
            menu.addAction(self.tr("Copy selection"), self.copy_selection)

    def _start_over(self) -> None:
        self.selection.clear()
        self._heights = RowHeights()
        self._recycle(keep=range(0))
        self._place()

    def hold_still(self) -> None:
        """Keep the position, so that a fold opens downwards from the click, even at the end."""
        self._move_to(*self._anchor)

    def _place(self) -> None:
        if self._model is None or self._placing or not self.isVisible():
            return
        self._model.go_first()
        self._placing, self._is_unfinished = True, False
        if (
            time.monotonic() > self._deadline + _BUILDING_SECONDS
        ):  # Or this frame has had its share.
            self._deadline, self._has_built = time.monotonic() + _BUILDING_SECONDS, False
        try:
            self._lay_out(self._model)
        finally:
            self._placing = False
        if self._is_unfinished:
            self._model.come_back()

    def _lay_out(self, model: EntryModel) -> None:
        count, room = model.rowCount(), self.viewport().height()
        if not count:  # Not read yet: the place to return to must not be lost.
            self._recycle(keep=range(0))
            return
        self._seek_mark(model, room)
        if not self.following:
            self._anchor = self._settled(*self._steady_anchor(count), count)
            self.following = self._end_of_rows(count, room)[1] <= room and not self._is_unfinished
        if self.following:
            self._anchor = self._settled(count, -room, count)

        first, top = self._anchor[0], -self._anchor[1]
        last = self._end_of_rows(count, room)[0]
        left = (self.width() - self._column_width()) // 2
        for row in range(first, last):
            if widget := self._widgets.get(row):
                widget.move(left, top)
            top += self._heights[row]
        self._recycle(keep=range(first, last))
        for row in (max(first - _READ_AHEAD_ROWS, 0), min(last + _READ_AHEAD_ROWS, count - 1)):
            model.entry(row)
        self._update_controls(count, room)
        self._tab_timer.start()

    def _order_tabs(self) -> None:
        """Set the tab order. Widgets are reused, so Qt's own order is that of their making."""
        chain_tabs(self, *(it for widget in self.visible_widgets() for it in widget.controls()))

    def _seek_mark(self, model: EntryModel, room: int) -> None:
        row = self._marked_row
        if self._seeks_mark and row is not None and row < model.rowCount() and model.entry(row):
            if model.reveal(row):
                return
            self._measure(row)
            self._seeks_mark = not model.is_hidden(row)
            if row not in self._widgets:
                return
            self._seeks_mark = False
            self._widgets[row].open_folds_with(self._marked)
            self._measure(row)
            self._anchor = (row, self._widgets[row].top_of_mark() - room // 3)
            self.following = False
            self._recycle(keep=range(row, row + 1))

    def _steady_anchor(self, count: int) -> tuple[int, int]:
        """Rows not read yet have guessed heights, so hold on to the first one that is shown."""
        row, offset = min(self._anchor[0], count), self._anchor[1]
        shown = min(self._widgets, default=row)
        if row < shown < min(row + _READ_AHEAD_ROWS * 4, count) and offset >= 0:
            return shown, offset - sum(self._heights[between] for between in range(row, shown))
        return row, offset

    def _settled(self, row: int, offset: int, count: int) -> tuple[int, int]:
        """Return the same position, told from the row that it really falls in."""
        while offset < 0 and row > 0:
            row -= 1
            offset += self._measure(row)
        while row < count - 1 and offset >= (height := self._measure(row)):
            row, offset = row + 1, offset - height
        return row, max(offset, -_TOP_MARGIN)

    def _end_of_rows(self, count: int, room: int) -> tuple[int, int]:
        """Return the row after the last one in sight, and where that one ends."""
        row, bottom = self._anchor[0], -self._anchor[1]
        while row < count and bottom <= room:
            bottom += self._measure(row)
            row += 1
        return row, bottom

    def _measure(self, row: int) -> int:
        assert self._model is not None
        if self._model.is_hidden(row):
            self._put_away(row)
            self._heights[row] = 0
            return 0
        entry, widget = self._model.entry(row), self._widgets.get(row) or self._unready.get(row)
        if entry is None:  # A row that was hidden must take room, or a whole run is read at once.
            self._heights[row] = self._heights[row] or _LINE_STEP
            return self._heights[row]
        if row not in self._widgets and self._has_built and time.monotonic() > self._deadline:
            self._is_unfinished = True
            return self._heights[row] or _LINE_STEP
        if row not in self._widgets:
            self._has_built = True
            widget = self._unready[row] = widget or self._spare_for(entry)
            widget.resize(self._column_width(), widget.height())
        assert widget is not None
        is_last = row == self._model.rowCount() - 1
        offers = self._offers if is_last else replace(self._offers, retry=False)
        if row + 1 in (versions := offers.alternatives) and self._model.is_hidden(row + 1):
            offers = replace(offers, alternatives={row: versions[row + 1]} | versions)
        if widget.show_entry(row, entry, offers, self._deadline):
            self._widgets[row] = self._unready.pop(row, widget)
            widget.show()
            self._heights[row] = widget.fit(self._column_width())
            widget.mark(self._marked, is_current=row == self._marked_row)
            self.selection.show_in(widget)
        else:
            self._is_unfinished = True
        return self._heights[row]

    def _column_width(self) -> int:
        # From the whole width, so that text does not reflow when the scroll bar appears.
        return max(min(self.width() - 2 * PAGE_MARGIN, READING_WIDTH), 160)

    def _spare_for(self, entry: TranscriptEntry) -> MessageWidget:
        """Return the spare widget that needs the least changing."""
        if not self._spare:
            return self._new_widget()
        widget = max(
            self._spare,
            key=lambda it: (
                it.entry.message_id == entry.message_id,
                it.entry.role == entry.role,
                -abs(len(it.blocks) - len(entry.blocks)),
            ),
        )
        self._spare.remove(widget)
        return widget

    def _new_widget(self) -> MessageWidget:
        widget = MessageWidget(self.viewport(), self._open_folds)
        widget.hide()
        widget.acted.connect(self.acted)
        widget.picture_opened.connect(self.picture_opened)
        widget.steps_opened.connect(self.steps_opened)
        widget.fold_toggled.connect(self.hold_still)
        widget.resized.connect(self._place, Qt.ConnectionType.QueuedConnection)
        widget.text_pressed.connect(self.selection.press)
        widget.menu_opening.connect(self._offer_copy)
        return widget

    def _recycle(self, keep: range) -> None:
        # One that is half built may lie above the anchor, which its height is yet to move.
        held = {row for row in self._unready if keep and self._is_unfinished}
        for row in {*self._widgets, *self._unready} - held - set(keep):
            self._put_away(row)

    def _put_away(self, row: int) -> None:
        if widget := self._widgets.pop(row, None) or self._unready.pop(row, None):
            focused: QWidget | None = QApplication.focusWidget()
            if focused and widget.isAncestorOf(focused):
                self.setFocus()
            widget.hide()
            if self.selection.span:  # It is shown afresh when the row comes back.
                widget.select(None)
            if len(self._spare) < _SPARE_WIDGETS:
                self._spare.append(widget)
            else:
                widget.deleteLater()

    def _update_controls(self, count: int, room: int) -> None:
        bar = self.verticalScrollBar()
        if not bar.isSliderDown():  # A range that changed under the pointer would jump.
            here = self._heights.top_of(self._anchor[0]) + self._anchor[1] + _TOP_MARGIN
            end = self._heights.top_of(count) + _TOP_MARGIN - room
            bar.setRange(0, here if self.following else max(end, here + 1))
            bar.setPageStep(room - _LINE_STEP)
            bar.setValue(here)
        button = self.latest_button
        button.resize(button.sizeHint())
        button.move((self.width() - button.width()) // 2, room - button.height() - 10)
        button.setVisible(not self.following)
