"""This module shows what an import would bring, by workspace. Each can be left out."""

from PySide6.QtCore import QCoreApplication, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QStandardItem, QStandardItemModel

from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.importing.survey import Found
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import display
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, RowList

translate = QCoreApplication.translate


class Preview(RowList):
    changed = Signal()

    def __init__(self) -> None:
        rows = QStandardItemModel()
        super().__init__(translate("Preview", "Workspaces to import"), rows)
        self.rows = rows
        self._groups: list[list[Found]] = []
        self.picked.connect(self._toggle)

    def show_files(self, files: list[Found]) -> None:
        by_directory: dict[str, list[Found]] = {}
        for file in sorted(files, key=lambda it: -it.started_at):
            by_directory.setdefault(file.directory, []).append(file)
        self._groups = list(by_directory.values())
        for directory, its_files in by_directory.items():
            item = QStandardItem(display_name(directory))
            times = [it.started_at for it in its_files]
            days = dict.fromkeys(display.short_day(it) for it in (min(times), max(times)))
            item.setData(f"{transcripts(len(its_files))}  ·  {' – '.join(days)}", ASIDE_ROLE)
            item.setAccessibleDescription(item.data(ASIDE_ROLE))
            item.setToolTip(display.tooltip(display_path(directory)))
            _check(item, True)
            self.rows.appendRow(item)
        self.setCurrentIndex(self.rows.index(0, 0))

    def chosen(self) -> set[Found]:
        checked = (_is_checked(self.rows.item(row)) for row in range(len(self._groups)))
        return {
            it for group, is_on in zip(self._groups, checked, strict=True) if is_on for it in group
        }

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._toggle(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _toggle(self, index: QModelIndex) -> None:
        item = self.rows.itemFromIndex(index)
        _check(item, not _is_checked(item))
        self.changed.emit()


def transcripts(count: int) -> str:
    many = translate("Preview", "{count} transcripts").format(count=display.count(count))
    return translate("Preview", "1 transcript") if count == 1 else many


def _check(item: QStandardItem, is_on: bool) -> None:
    item.setCheckState(Qt.CheckState.Checked if is_on else Qt.CheckState.Unchecked)
    item.setData("square-check" if is_on else "square", ICON_ROLE)


def _is_checked(item: QStandardItem) -> bool:
    return item.checkState() == Qt.CheckState.Checked
