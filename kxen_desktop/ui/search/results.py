"""This module draws a hit as a row.

It shows where and when, and below that the snippet with its matches marked.
"""

from PySide6.QtCore import QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QTextLayout
from PySide6.QtWidgets import QStyleOptionViewItem

from kxen_desktop.store.search.store import Hit
from kxen_desktop.ui.search.marks import mark_format
from kxen_desktop.ui.theme.tokens import colours, font
from kxen_desktop.ui.widgets.rows import (
    ASIDE_ROLE,
    ICON_ROLE,
    Index,
    RowDelegate,
    paint_aside,
    paint_leading_icon,
    paint_title,
)

HIT_ROLE = Qt.ItemDataRole.UserRole


class HitDelegate(RowDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 2 * option.fontMetrics.height() + 26)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self.paint_background(painter, option)
        area = option.rect.adjusted(4, 8, -10, -8)
        top = QRect(area.topLeft(), QSize(area.width(), area.height() // 2))
        top = paint_leading_icon(painter, top, index.data(ICON_ROLE), "muted")
        below = top.translated(0, top.height())
        top = paint_aside(painter, top, index.data(ASIDE_ROLE))
        paint_title(painter, top, index.data(), font(1, QFont.Weight.Medium), "text")
        _paint_snippet(painter, below, index.data(HIT_ROLE))
        painter.restore()


def _paint_snippet(painter: QPainter, area: QRect, hit: Hit) -> None:
    metrics, text, cut = QFontMetrics(font()), hit.snippet, 0
    # The first match must be in sight, however wide what comes before it.
    while hit.spans and metrics.horizontalAdvance(text[cut : hit.spans[0][0]]) > area.width() // 2:
        cut += 4
    cut = min(cut, hit.spans[0][0]) if cut else 0
    text = "…" * (cut > 0) + text[cut:]
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    marks = []
    for span in hit.spans:
        start, end = (_utf16_length(text[: at - cut + (cut > 0)]) for at in span)
        marks.append(mark := QTextLayout.FormatRange())
        mark.start, mark.length, mark.format = start, end - start, mark_format()
    layout = QTextLayout(shown, font())
    layout.setFormats(marks)
    layout.beginLayout()
    line = layout.createLine()
    line.setNumColumns(len(shown) * 2)
    layout.endLayout()
    painter.setPen(QColor(colours().muted))
    layout.draw(painter, QPointF(area.left(), area.center().y() + 1 - line.height() / 2))


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
