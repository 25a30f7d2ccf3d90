"""This window shows one diff or one file, as large as the main window allows."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.engine.workspace.patches import Patch
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.diff.sheet import Sheet, sheet_of
from kxen_desktop.ui.diff.view import DiffView
from kxen_desktop.ui.theme.tokens import font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import ElidedLabel
from kxen_desktop.ui.widgets.layouts import column, row


class SheetDialog(QDialog):
    def __init__(self, context: AppContext, title: str, parent: QWidget, *buttons: Button) -> None:
        super().__init__(window := parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title := well_formed(title))
        self._context = context
        self.view = DiffView(context, title)
        close = Button(self.tr("Close"))
        heading = ElidedLabel(title, font=font(1.05, QFont.Weight.DemiBold))
        column(row((heading, 1), *buttons, close, gap=8), (self.view, 1), on=self, margins=14)
        self.resize(min(window.width() - 40, 1100), window.height() - 40)
        close.clicked.connect(self.reject)
        self.view.setFocus()

    def load(self, path: str, read: Callable[[], Patch], line: int | None = None) -> None:
        """Show what `read` gives on a worker. With a line, that is a whole file."""
        step = self._context.root.storage.bulk_gate.step

        def show(sheet: Sheet) -> None:
            self.view.show_sheet(sheet)
            if line:
                self.view.verticalScrollBar().setValue(line - len(self.view.tops) // 3)
                self.view.pick(line - 1)

        self._context.tasks.run(
            lambda: sheet_of(path, read(), step, is_file=line is not None),
            owner=self,
            done=show,
            failed=lambda error: self.view.show_sheet(Sheet(path, Patch(note=str(error)))),
        )
