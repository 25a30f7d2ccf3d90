"""This module draws a row of a list: an optional icon, a title, and a quiet aside."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QAbstractItemModel,
    QEvent,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QPainter,
    QStandardItem,
    QStandardItemModel,
)
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from kxen_desktop.frozen import frozen
from kxen_desktop.ui.theme.icons import paint_icon
from kxen_desktop.ui.theme.tokens import Tone, colours, font
from kxen_desktop.ui.widgets.text_input import is_enter

Index = QModelIndex | QPersistentModelIndex

ICON_ROLE = Qt.ItemDataRole.UserRole + 100
ASIDE_ROLE = Qt.ItemDataRole.UserRole + 101

_TONE_ROLE = Qt.ItemDataRole.UserRole + 102
_ICON_COLUMN = 26
_TONES: dict[str, Tone] = {
    "circle-check": "success",
    "circle-x": "danger",
    "circle-alert": "warning",
    **dict.fromkeys(("circle", "circle-pause", "circle-slash", "log-out", "archive"), "muted"),
}
_ROW_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


@frozen
class Row:
    icon: str
    title: str
    aside: str = ""


def show_rows(model: QStandardItemModel, rows: Sequence[Row]) -> None:
    """Update the rows in place, so that the selection and the scroll position stay."""
    model.setRowCount(len(rows))
    for number, row in enumerate(rows):
        if (item := model.item(number)) is None:
            model.setItem(number, item := QStandardItem())
        item.setText(" ".join(row.title[:400].split()))
        item.setData(row.icon, ICON_ROLE)
        item.setData(row.aside, ASIDE_ROLE)
        item.setData(_TONES.get(row.icon), _TONE_ROLE)


class RowDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, option.fontMetrics.height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self.paint_background(painter, option)
        area = option.rect.adjusted(2, 0, -8, 0)
        area = paint_leading_icon(
            painter, area, index.data(ICON_ROLE), index.data(_TONE_ROLE) or "accent"
        )
        area = paint_aside(painter, area, index.data(ASIDE_ROLE))
        paint_title(painter, area, index.data(), font(), "text")
        painter.restore()

    def paint_background(self, painter: QPainter, option: QStyleOptionViewItem) -> None:
        selected = option.state & QStyle.StateFlag.State_Selected
        hovered = option.state & QStyle.StateFlag.State_MouseOver
        focused = option.state & QStyle.StateFlag.State_HasFocus
        by_keyboard = option.state & QStyle.StateFlag.State_KeyboardFocusChange
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colours().accent) if focused and by_keyboard else Qt.PenStyle.NoPen)
        if selected or hovered:
            painter.setBrush(QColor(colours().selected if selected else colours().hover))
        painter.drawRoundedRect(option.rect.toRectF().adjusted(0.5, 1.5, -0.5, -1.5), 6, 6)


class RowList(QListView):
    picked = Signal(QModelIndex)  # By one click or Enter, and once, whatever the platform's habit.
    confirmed = Signal(QModelIndex)  # By Enter.

    def __init__(self, name: str, model: QAbstractItemModel) -> None:
        super().__init__()
        self.setObjectName("rows")
        self.setAccessibleName(name)
        self.setModel(model)
        self.setItemDelegate(RowDelegate(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self.picked)
        self.confirmed.connect(self.picked)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event) and self.currentIndex().isValid():
            self.confirmed.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def follow_arrows_in(self, field: QLineEdit) -> None:
        """The caret stays in `field` while the arrow keys move through the rows."""
        field.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_arrow = (
            isinstance(watched, QLineEdit)
            and isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in _ROW_KEYS
        )
        if is_arrow:
            QApplication.sendEvent(self, event)
        return is_arrow or super().eventFilter(watched, event)

    def fit_rows(self, most: int) -> None:
        rows = min(self.model().rowCount(), most)
        self.setFixedHeight(self.sizeHintForRow(0) * rows)
        self.setVisible(rows > 0)


def paint_leading_icon(painter: QPainter, area: QRect, name: str | None, tone: Tone) -> QRect:
    """Returns the room that is left. The column is kept even with no icon, so titles align."""
    if name:
        cell = QRect(area.left(), area.top(), _ICON_COLUMN, area.height())
        paint_icon(painter, cell, name, tone, 14)
    return area.adjusted(_ICON_COLUMN, 0, 0, 0)


def paint_aside(painter: QPainter, area: QRect, text: str | None) -> QRect:
    if not text:
        return area
    small = font(0.85)
    metrics = QFontMetrics(small)
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width() // 2)
    painter.setFont(small)
    painter.setPen(QColor(colours().muted))
    painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, shown)
    return area.adjusted(0, 0, -metrics.horizontalAdvance(shown) - 8, 0)


def paint_title(painter: QPainter, area: QRect, text: str, its_font: QFont, tone: Tone) -> None:
    painter.setFont(its_font)
    painter.setPen(QColor(colours().of(tone)))
    shown = QFontMetrics(its_font).elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter, shown)
