"""This table shows the chart's figures."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QTableView

from kxen_desktop.ui import display
from kxen_desktop.ui.usage.series import Stacks

_TEXT_COLUMNS = 2


class UsageTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.rows = QStandardItemModel(self)
        self.setModel(self.rows)
        self.setAccessibleName(self.tr("Tokens by day"))
        self.setFixedHeight(300)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)

    def show_stacks(self, stacks: Stacks, grouping: str) -> None:
        self.rows.setRowCount(0)
        headings = [
            self.tr("Day"),
            grouping,
            self.tr("Input"),
            self.tr("Cached"),
            self.tr("Output"),
            self.tr("UNKNOWN calls"),
            self.tr("Cost"),
        ]
        for place, heading in enumerate(headings):
            self.rows.setHorizontalHeaderItem(place, _cell(place, heading))
        for (day, name), it in sorted(
            stacks.values.items(), key=lambda pair: (pair[0][0], pair[1].tokens), reverse=True
        ):
            spent_in, spent_out = (
                display.at_least(count, it.is_lower_bound) for count in (it.input, it.output)
            )
            cached, unknown = (
                display.count(count) if count else "" for count in (it.cached, it.unknown_calls)
            )
            texts = display.date(day), name, spent_in, cached, spent_out, unknown, display.cost(it)
            self.rows.appendRow([_cell(place, text) for place, text in enumerate(texts)])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)


def _cell(column: int, text: str) -> QStandardItem:
    item, flags = QStandardItem(text), Qt.AlignmentFlag
    item.setTextAlignment(
        (flags.AlignLeft if column < _TEXT_COLUMNS else flags.AlignRight) | flags.AlignVCenter
    )
    return item
