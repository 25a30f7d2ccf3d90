"""This module lists the folders that may be read.

Until the user agrees, only their existence is looked at.
"""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from kxen_desktop.engine.importing.places import usual_folder
from kxen_desktop.store.usage.imports import TOOL_NAMES, Tool
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.file_dialogs import choose_folder
from kxen_desktop.ui.widgets.labels import ElidedLabel
from kxen_desktop.ui.widgets.layouts import Stretch, column, frame, row, rule


class SourceRow(QWidget):
    def __init__(self, context: AppContext, tool: Tool) -> None:
        super().__init__()
        self.folder = usual_folder(tool)
        self.box = QCheckBox(TOOL_NAMES[tool])
        self.choose_button = Button(self.tr("Another Folder…"))
        self._where = ElidedLabel(" ", "muted", small_font())
        self._where.setContentsMargins(25, 0, 0, 0)
        self.box.setEnabled(False)
        texts = column(self.box, self._where, gap=3)
        row((texts, 1), self.choose_button, on=self, margins=(14, 12, 12, 12))
        title = self.tr("Choose a folder with transcripts")
        self.choose_button.clicked.connect(
            lambda: choose_folder(self, title, Path.home(), self._offer)
        )

        def look() -> Path | None:
            with suppress(OSError):
                return self.folder if context.root.fs.stamp(self.folder) else None
            return None

        context.tasks.read(look, owner=self, done=self._offer)

    def _offer(self, folder: Path | None) -> None:
        self.folder = folder or self.folder
        missing = self.tr("Not found at {path}").format(path=self.folder)
        self._where.setText(str(folder or missing))
        self.box.setEnabled(folder is not None)
        self.box.setChecked(folder is not None)


class Sources(QWidget):
    changed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.rows = {tool: SourceRow(context, tool) for tool in TOOL_NAMES}
        first, second, third = self.rows.values()
        self.follow = QCheckBox(self.tr("Keep following them, and copy new sessions as they come"))
        column(first, rule(), second, rule(), third, on=(card := frame("card")), gap=0)
        column(card, self.follow, Stretch, on=self, gap=12)
        for each in self.rows.values():
            each.box.toggled.connect(self.changed)

    def chosen(self) -> dict[Tool, Path]:
        return {tool: it.folder for tool, it in self.rows.items() if it.box.isChecked()}
