"""This module draws and renames the rows of the session list."""

from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem, QWidget

from kxen_desktop.ui import display
from kxen_desktop.ui.sessions.model import (
    ASKING,
    DIRECTORY_ROLE,
    MARK_ROLE,
    RUNNING_ROLE,
    SESSION_ROLE,
    SessionListModel,
)
from kxen_desktop.ui.theme.icons import paint_icon
from kxen_desktop.ui.theme.tokens import Tone, colours, font
from kxen_desktop.ui.widgets.rows import (
    Index,
    RowDelegate,
    paint_aside,
    paint_leading_icon,
    paint_title,
)
from kxen_desktop.ui.widgets.text_input import LineEdit

_BRANCH_INDENT = 14
_DEEPEST_INDENT = 4
_MARK_TONES: dict[str, Tone] = {"circle-alert": "danger", "circle-check": "accent"}


def plus_area(row_area: QRect) -> QRect:
    """Return the area where a workspace's row offers a new session."""
    side = row_area.height()
    return QRect(row_area.right() - side, row_area.top(), side, side)


class SessionDelegate(RowDelegate):
    renamed = Signal(str, str)

    def __init__(self, sessions: SessionListModel, parent: QObject) -> None:
        super().__init__(parent)
        self._sessions = sessions

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self.paint_background(painter, option)
        area = option.rect.adjusted(2, 0, -8, 0)
        if index.data(SESSION_ROLE):
            self._paint_session(painter, area, index)
        else:
            self._paint_workspace(painter, area, option, index)
        painter.restore()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        return LineEdit(self.tr("Session title"), parent=parent)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        # A run that saves meanwhile must not overwrite what is being typed.
        if isinstance(editor, LineEdit) and not editor.isModified():
            editor.setText(index.data())
            editor.selectAll()

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        editor.setGeometry(option.rect.adjusted(20, 1, 0, -1))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        """The row changes only when the store announces that the title is saved."""
        if isinstance(editor, LineEdit) and editor.text().strip() not in ("", index.data()):
            self.renamed.emit(index.data(SESSION_ROLE), editor.text())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and isinstance(watched, LineEdit) and watched.composing:
            return False  # The key belongs to the input method.
        return super().eventFilter(watched, event)

    def _paint_workspace(
        self, painter: QPainter, area: QRect, option: QStyleOptionViewItem, index: Index
    ) -> None:
        is_open = option.state & QStyle.StateFlag.State_Open
        area = paint_leading_icon(
            painter, area, "chevron-down" if is_open else "chevron-right", "muted"
        )
        if option.state & QStyle.StateFlag.State_MouseOver and index.data(DIRECTORY_ROLE):
            paint_icon(painter, plus_area(option.rect), "plus", "muted", 14)
            area.setRight(plus_area(option.rect).left())
        if index.data(RUNNING_ROLE) and not is_open:
            area = _paint_running(painter, area)
        paint_title(painter, area, index.data(), font(0.92, QFont.Weight.DemiBold), "muted")

    def _paint_session(self, painter: QPainter, area: QRect, index: Index) -> None:
        meta = self._sessions.metas.get(index.data(SESSION_ROLE))
        if meta is None:
            area = paint_leading_icon(painter, area, "triangle-alert", "warning")
        elif meta.pinned:
            area = paint_leading_icon(painter, area, "pin", "muted")
        else:
            area.setLeft(area.left() + _BRANCH_INDENT * min(_depth(index), _DEEPEST_INDENT))
            area = paint_leading_icon(
                painter, area, "git-branch" if meta.parent_id else None, "muted"
            )
        if index.data(RUNNING_ROLE) and index.data(MARK_ROLE) != ASKING:
            area = _paint_running(painter, area)
        elif meta and (mark := index.data(MARK_ROLE)):
            cell = QRect(area.right() - 12, area.top(), 14, area.height())
            paint_icon(painter, cell, mark, _MARK_TONES.get(mark, "warning"), 14)
            area.setRight(cell.left() - 6)
        elif meta:
            area = paint_aside(painter, area, display.short_day(meta.updated_at))
        paint_title(painter, area, index.data(), font(), "text")


def _depth(index: Index) -> int:
    depth, above = 0, index.parent()
    while above.data(SESSION_ROLE):
        depth, above = depth + 1, above.parent()
    return depth


def _paint_running(painter: QPainter, area: QRect) -> QRect:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours().accent))
    painter.drawEllipse(QPointF(area.right() - 5, area.center().y() + 1), 4, 4)
    return area.adjusted(0, 0, -18, 0)
