"""This module lists changed files, with the diff of the one that is picked."""

from collections.abc import Callable

from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QWidget

from kxen_desktop.engine.workspace.files import Difference
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.git import ABSENT
from kxen_desktop.ui import display
from kxen_desktop.ui.tasks import CoalescedRead, Tasks
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.code_view import CodeView
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, RowList

_MOST_LISTED = 2_000
_ROWS_IN_SIGHT = 6


class DiffBrowser(QWidget):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.difference = Difference()
        self.rows = QStandardItemModel(self)
        self.list = RowList(self.tr("Changed files"), self.rows)
        self.diff = CodeView(self.tr("Diff"))
        self._rest = Label("", "muted", small_font())
        column(self.list, self._rest, (self.diff, 1), on=self, gap=6)
        self._read = CoalescedRead(tasks, self, self._prepare_read, self._show_diff)
        self.list.selectionModel().currentChanged.connect(self._read.request)

    @property
    def path(self) -> str | None:
        index = self.list.currentIndex()
        return self.difference.changes[index.row()].path if index.isValid() else None

    def show_difference(self, difference: Difference) -> None:
        if difference == self.difference:
            return
        picked = self.path
        self.rows.setRowCount(0)
        self.difference, listed = difference, difference.changes[:_MOST_LISTED]
        for change in listed:
            if change.old_mode == ABSENT:
                icon, kind = "file-plus", self.tr("added")
            elif change.new_mode == ABSENT:
                icon, kind = "file-minus", self.tr("removed")
            else:
                icon, kind = "file-pen", self.tr("changed")
            item = QStandardItem(well_formed(change.path))
            item.setToolTip(display.tooltip(item.text()))
            item.setData(icon, ICON_ROLE)
            item.setData(kind, ASIDE_ROLE)
            item.setAccessibleDescription(kind)
            self.rows.appendRow(item)
        rest = len(difference.changes) - len(listed)
        self._rest.setText(self.tr("And {count} more files.").format(count=display.count(rest)))
        self._rest.setVisible(rest > 0)
        self.list.fit_rows(_ROWS_IN_SIGHT)
        paths = [change.path for change in listed]
        self.list.setCurrentIndex(self.rows.index(paths.index(picked) if picked in paths else 0, 0))

    def _prepare_read(self) -> Callable[[], str]:
        path, patch = self.path, self.difference.patch
        return lambda: patch(path) if path else ""

    def _show_diff(self, text: str) -> None:
        self.diff.show_text(text, is_diff=True)
