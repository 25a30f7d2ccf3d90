"""This module lets the mouse select across blocks and messages.

The ends are places in the model, not in widgets, so a selection outlives scrolling.
"""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QMouseEvent, QWindow
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QWidget

from kxen_desktop.ui.transcript.entries import END
from kxen_desktop.ui.transcript.message_widget import MessageWidget
from kxen_desktop.ui.transcript.selected_text import TextPlace, TextSpan

_SCROLL_MS = 16
_EDGE, _FASTEST = 12, 120  # The view scrolls from this near its edge, by at most so much a step.


class MouseSelection(QObject):
    """Within one block, a selection ends up as that block's own, and `span` is None."""

    scroll_wanted = Signal(int)

    def __init__(self, view: QAbstractScrollArea, rows: Callable[[], list[MessageWidget]]) -> None:
        super().__init__(view)
        self.span: TextSpan | None = None
        self._view, self._rows = view, rows
        self._anchor: TextPlace | None = None
        self._window: QWindow | None = None  # While the button is down.
        self._pressed_at = self._pointer = QPoint()
        self._is_dragging = False
        self._scroller = QTimer(self, interval=_SCROLL_MS)
        self._scroller.timeout.connect(self._scroll)

    def press(self, event: QMouseEvent) -> None:
        """Begin a selection, or with Shift extend the last one."""
        if event.button() != Qt.MouseButton.LeftButton or self._window:
            return
        self._pressed_at = self._pointer = event.globalPosition().toPoint()
        extends = Qt.KeyboardModifier.ShiftModifier in event.modifiers() and self._anchor
        if not extends:
            self.clear()
            self._anchor = self._place_at_pointer()
        self._is_dragging = bool(extends)
        # The widget that was pressed may scroll away and be reused, and the window stays.
        self._window = self._view.window().windowHandle()
        self._window.installEventFilter(self)
        self._extend()

    def clear(self) -> None:
        self._let_go()
        self.span = self._anchor = None
        for row in self._rows():
            row.select(None)

    def show_in(self, row: MessageWidget) -> None:
        if self.span:
            row.select(self.span.within(row.row))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        if Qt.MouseButton.LeftButton not in event.buttons():
            self._finish()
            return False
        if event.type() != QEvent.Type.MouseMove:
            return False
        self._pointer = event.globalPosition().toPoint()
        moved = (self._pointer - self._pressed_at).manhattanLength()
        self._is_dragging |= moved >= QApplication.startDragDistance() // 2
        self._extend()
        return True

    def _extend(self) -> None:
        if not (self._is_dragging and self._anchor and (place := self._place_at_pointer())):
            return
        if not self._scroller.isActive():
            self._scroller.start()
        if (span := TextSpan(*sorted((self._anchor, place)))) != self.span:
            self.span = span
            for row in self._rows():
                self.show_in(row)

    def _scroll(self) -> None:
        if Qt.MouseButton.LeftButton not in QGuiApplication.mouseButtons():
            self._finish()
            return
        viewport = self._view.viewport()
        y = viewport.mapFromGlobal(self._pointer).y()
        beyond = min(y - _EDGE, 0) + max(y - viewport.height() + _EDGE, 0)
        if pixels := max(min(beyond // 2, _FASTEST), -_FASTEST):
            self.scroll_wanted.emit(pixels)
        self._extend()  # The wheel, too, moves text under a pointer that rests.

    def _finish(self) -> None:
        self._let_go()
        if not self.span:
            return
        start, end = self.span
        rows = [it for it in self._rows() if it.row == start.row and start[:2] == end[:2]]
        own = rows[0].text_of_block(start.block) if rows else None
        if own or start == end:
            self.span = None
        focused: QWidget = own or self._view
        focused.setFocus(Qt.FocusReason.MouseFocusReason)

    def _let_go(self) -> None:
        self._scroller.stop()
        self._is_dragging = False
        if self._window:
            self._window.removeEventFilter(self)
            self._window = None

    def _place_at_pointer(self) -> TextPlace | None:
        viewport = self._view.viewport()
        point = viewport.mapFromGlobal(self._pointer)
        point.setY(max(min(point.y(), viewport.height()), 0))  # Only what has been seen.
        if not (rows := [it for it in self._rows() if it.blocks]):
            return None
        row = next((it for it in reversed(rows) if it.y() <= point.y()), rows[0])
        point -= row.pos()
        above = [at for at, it in enumerate(row.blocks) if it.y() <= point.y()]
        block = row.blocks[number := max(above, default=0)]
        point -= block.pos()
        return TextPlace(
            row.row, number, END if point.y() > block.height() else block.position_at(point)
        )
