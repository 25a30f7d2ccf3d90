"""This bar stands above every page while the data folder can only be read."""

from PySide6.QtWidgets import QWidget

from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.widgets.layouts import column
from kxen_desktop.ui.widgets.notice import Notice


class ReadOnlyBar(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.notice = Notice()
        column(self.notice, on=self, margins=(12, 10, 12, 6))
        detail = self.tr(
            "You can read, search and export what is in {folder}, but not send or change anything."
        )
        self.notice.show_text(
            "warning",
            self.tr("The data folder is read-only"),
            detail.format(folder=context.root.layout.root),
        )
