"""This view of the session list handles picking, folding and dragging."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QDragMoveEvent, QDropEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QTreeView

from kxen_desktop.ui.sessions.delegate import plus_area
from kxen_desktop.ui.sessions.model import DIRECTORY_ROLE, SESSION_ROLE


class SessionTree(QTreeView):
    new_session_requested = Signal(str)
    dropped = Signal(str, str, bool)  # The session, its new neighbour, and whether below that.

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Sessions"))
        self.setHeaderHidden(True)
        self.setIndentation(0)
        self.setUniformRowHeights(True)
        self.setExpandsOnDoubleClick(False)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked)
        self.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        if not index.isValid():
            return  # A click on empty room keeps the open session selected.
        if index.data(SESSION_ROLE):
            super().mousePressEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            if index.data(DIRECTORY_ROLE) and plus_area(self.visualRect(index)).contains(point):
                self.new_session_requested.emit(index.data(DIRECTORY_ROLE))
            else:
                self.setExpanded(index, not self.isExpanded(index))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)
        if not self._drop_target(event).isValid():
            event.ignore()

    def dropEvent(self, event: QDropEvent) -> None:
        """Qt moves no row itself: the order changes when the store has saved it."""
        target = self._drop_target(event)
        if target.isValid():
            below = event.position().y() > self.visualRect(target).center().y()
            dragged = self.currentIndex().data(SESSION_ROLE)
            self.dropped.emit(dragged, target.data(SESSION_ROLE), below)
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.accept()
        self.stopAutoScroll()
        self.setState(QAbstractItemView.State.NoState)
        self.viewport().update()

    def _drop_target(self, event: QDropEvent) -> QModelIndex:
        target = self.indexAt(event.position().toPoint())
        is_sibling = target.data(SESSION_ROLE) and target.parent() == self.currentIndex().parent()
        return target if is_sibling else QModelIndex()
