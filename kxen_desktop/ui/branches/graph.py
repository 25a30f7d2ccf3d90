"""This module draws a family of branches as rows.

Each row has its node, and the edge that leads to it.
"""

from PySide6.QtCore import QObject, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QStyleOptionViewItem

from kxen_desktop.store.sessions.lineage import FamilyMember
from kxen_desktop.ui.theme.tokens import colours, font
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, Index, RowDelegate, paint_title

_LANE = 16
_LEFT = 16
_NODE = 4.5
_MOST_SHARE = 0.45  # Of the width, for the lanes of a deep family.


class GraphDelegate(RowDelegate):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.members: list[FamilyMember] = []
        self.depth = 0
        self.open_session = ""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, option.fontMetrics.height() * 2 + 16)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        member, area = self.members[index.row()], option.rect
        lane = min(_LANE, area.width() * _MOST_SHARE / max(self.depth, 1))
        line = option.fontMetrics.height()
        node = QPointF(area.left() + _LEFT + len(member.rails) * lane, area.top() + 8 + line / 2)
        painter.save()
        self.paint_background(painter, option)
        self._paint_edges(painter, area, member, node, lane)
        self._paint_node(painter, member, node)
        text = QRect(int(node.x()) + 14, area.top() + 8, area.right() - int(node.x()) - 20, line)
        is_open = member.session_id == self.open_session
        weight = QFont.Weight.DemiBold if is_open else QFont.Weight.Normal
        paint_title(
            painter, text, index.data(), font(1, weight), "text" if member.meta else "muted"
        )
        paint_title(painter, text.translated(0, line), index.data(ASIDE_ROLE), font(0.87), "muted")
        painter.restore()

    def _paint_edges(
        self, painter: QPainter, area: QRect, member: FamilyMember, node: QPointF, lane: float
    ) -> None:
        top, bottom = area.top(), area.bottom() + 1
        path = QPainterPath()
        for level, goes_on in enumerate(member.rails):
            if goes_on:
                path.moveTo(area.left() + _LEFT + level * lane, top)
                path.lineTo(area.left() + _LEFT + level * lane, bottom)
        if member.rails:
            path.moveTo(node.x() - lane, top)
            path.quadTo(QPointF(node.x() - lane, node.y()), node)
        if member.has_branches:
            path.moveTo(node)
            path.lineTo(node.x(), bottom)
        painter.strokePath(path, QPen(QColor(colours().strong_border), 1.6))

    def _paint_node(self, painter: QPainter, member: FamilyMember, node: QPointF) -> None:
        theme = colours()
        if member.meta is None:
            painter.setPen(QPen(QColor(theme.muted), 1.4, Qt.PenStyle.DotLine))
            painter.setBrush(QColor(theme.sidebar))
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(
                QColor(theme.accent if member.session_id == self.open_session else theme.muted)
            )
        painter.drawEllipse(node, _NODE, _NODE)
