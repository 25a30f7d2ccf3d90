"""This dialog lets the user choose one row of a list."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, frame, row
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, RowList

_VALUE_ROLE = Qt.ItemDataRole.UserRole


class ListDialog(QDialog):
    chosen = Signal(object)

    def __init__(self, parent: QWidget, title: str, note: str, action: str, *more: Button) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.rows = QStandardItemModel(self)
        self.list = RowList(title, self.rows)
        self.list.hide()
        self.hint = Label(self.tr("Loading…"), "muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        card = frame("card")
        column(self.list, self.hint, on=card, margins=6)
        self.footnote = Label(tone="muted", font=small_font(), wrap=True)
        self.choose_button = Button(action, kind="primary")
        self.choose_button.setEnabled(False)
        close = Button(self.tr("Close"))
        self._column = column(
            Label(title, font=font(1.3, QFont.Weight.DemiBold)),
            Label(note, "muted", wrap=True),
            (card, 1),
            self.footnote,
            row(*more, Stretch, close, self.choose_button, gap=8),
            on=self,
            gap=12,
            margins=22,
        )
        self.choose_button.setVisible(bool(action))
        self.resize(600, 420)
        close.clicked.connect(self.reject)
        for signal in (self.choose_button.clicked, self.list.doubleClicked, self.list.confirmed):
            signal.connect(self._choose)

    def add_below(self, widget: QWidget) -> None:
        self._column.insertWidget(self._column.indexOf(self.footnote), widget, 1)

    def add_row(self, icon: str, title: str, aside: str, value: object) -> None:
        item = QStandardItem(title)
        for role, data in ((ICON_ROLE, icon), (ASIDE_ROLE, aside), (_VALUE_ROLE, value)):
            item.setData(data, role)
        self.rows.appendRow(item)

    def show_rows(self, if_none: str) -> None:
        has_rows = self.rows.rowCount() > 0
        self.hint.setText(if_none)
        self.hint.setVisible(not has_rows)
        self.list.setVisible(has_rows)
        self.choose_button.setEnabled(has_rows)
        self.list.setCurrentIndex(self.rows.index(0, 0))
        self.list.setFocus()

    def _choose(self) -> None:
        if self.isVisible() and (value := self.list.currentIndex().data(_VALUE_ROLE)) is not None:
            self.accept()
            self.chosen.emit(value)
