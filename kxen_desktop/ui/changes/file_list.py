"""This list shows changed files: how much each changed, and who changed it."""

from PySide6.QtCore import QCoreApplication, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QStandardItem,
    QStandardItemModel,
)
from PySide6.QtWidgets import QStyleOptionViewItem

from kxen_desktop.engine.workspace.authorship import Authorship
from kxen_desktop.engine.workspace.files import Difference
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.git import ABSENT, FileChange
from kxen_desktop.ui import display
from kxen_desktop.ui.theme.tokens import colours, font
from kxen_desktop.ui.widgets.rows import (
    ASIDE_ROLE,
    ICON_ROLE,
    Index,
    RowDelegate,
    RowList,
    paint_aside,
    paint_leading_icon,
)

translate = QCoreApplication.translate

MOST_LISTED = 2_000
_COUNTS_ROLE = Qt.ItemDataRole.UserRole + 110
_BOX_WIDTH = 28


def author_in_words(it: Authorship) -> str:
    """Name who changed a file. One that this session alone changed needs no word."""
    if it.is_only_ours:
        return ""
    names = [translate("Changes", "this session")] * it.is_ours
    names += [f"“{display.one_line(display.session_title(other), 40)}”" for other in it.others]
    if it.or_by_deleted:
        names.append(translate("Changes", "you or a deleted session"))
    elif it.is_by_hand:
        names.append(translate("Changes", "you"))
    names += ["UNKNOWN"] * it.is_unknown
    return translate("Changes", "by {names}").format(names=" + ".join(names))


class _FileDelegate(RowDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self.paint_background(painter, option)
        area = option.rect.adjusted(2, 0, -8, 0)
        if (tick := index.data(Qt.ItemDataRole.CheckStateRole)) is not None:
            is_ticked = Qt.CheckState(tick) is Qt.CheckState.Checked
            icon = "square-check-big" if is_ticked else "square"
            area = paint_leading_icon(painter, area, icon, "accent" if is_ticked else "muted")
        else:
            area = paint_leading_icon(painter, area, index.data(ICON_ROLE), "muted")
        area = _paint_counts(painter, area, index.data(_COUNTS_ROLE) or ())
        area = paint_aside(painter, area, index.data(ASIDE_ROLE))
        painter.setFont(font())
        painter.setPen(QColor(colours().text))
        name = QFontMetrics(font()).elidedText(
            index.data(), Qt.TextElideMode.ElideLeft, area.width()
        )
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, name)
        painter.restore()

    def editorEvent(self, *_: object) -> bool:
        return False  # The list toggles its boxes itself, since they are not where Qt's would be.


class FileList(RowList):
    def __init__(self, *, has_ticks: bool) -> None:
        self.rows = QStandardItemModel()
        super().__init__(translate("Changes", "Changed files"), self.rows)
        self.rows.setParent(self)
        self.setItemDelegate(_FileDelegate(self))
        self._has_ticks = has_ticks

    def show_files(self, difference: Difference) -> None:
        self.rows.setRowCount(0)
        for change in difference.changes[:MOST_LISTED]:
            icon, kind = _look_of(change)
            by = difference.authors.get(change.path)
            author = author_in_words(by) if by else ""
            item = QStandardItem(well_formed(change.path))
            item.setToolTip(display.tooltip(f"{item.text()}\n{kind} {author}"))
            item.setAccessibleDescription(f"{kind} {author}".strip())
            item.setData(icon, ICON_ROLE)
            item.setData(author, ASIDE_ROLE)
            item.setData(difference.counts.get(change.path), _COUNTS_ROLE)
            if self._has_ticks:
                item.setCheckState(_state(bool(by and by.is_only_ours)))
            self.rows.appendRow(item)

    def is_ticked(self, row: int) -> bool:
        return self.rows.item(row).checkState() is Qt.CheckState.Checked

    def tick(self, row: int, is_ticked: bool) -> None:
        self.rows.item(row).setCheckState(_state(is_ticked))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.position().x() < _BOX_WIDTH:
            self._toggle(self.indexAt(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _toggle(self, index: Index) -> None:
        if self._has_ticks and index.isValid():
            self.tick(index.row(), not self.is_ticked(index.row()))


def _state(is_ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked


def _look_of(change: FileChange) -> tuple[str, str]:
    if change.old_mode == ABSENT:
        return "file-plus", translate("Changes", "added")
    if change.new_mode == ABSENT:
        return "file-minus", translate("Changes", "removed")
    return "file-pen", translate("Changes", "changed")


def _paint_counts(painter: QPainter, area: QRect, counts: tuple[int, ...]) -> QRect:
    painter.setFont(small := font(0.85))
    looks = ("+", colours().success), ("−", colours().danger)
    for count, (sign, colour) in reversed([*zip(counts, looks, strict=False)]):
        if count:
            painter.setPen(QColor(colour))
            text = sign + display.count(count)
            painter.drawText(
                area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text
            )
            area = area.adjusted(0, 0, -QFontMetrics(small).horizontalAdvance(text) - 6, 0)
    return area
