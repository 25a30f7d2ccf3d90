"""This row becomes a column where it would be too wide."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from kxen_desktop.ui.widgets.layouts import Item, row


class FoldingRow(QWidget):
    def __init__(self, *items: Item, gap: int = 8) -> None:
        super().__init__()
        self.box = row(*items, on=self, gap=gap)
        for widget in (it for it in items if isinstance(it, QWidget)):
            self.box.setAlignment(widget, Qt.AlignmentFlag.AlignLeft)
        self.setMinimumWidth(1)  # Otherwise it is that of the whole row.
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        """The width is that of a row even while it is a column, so that it can unfold."""
        items = filter(None, map(self.box.itemAt, range(self.box.count())))
        widths = [it.sizeHint().width() for it in items if not it.isEmpty()]
        width = sum(widths) + self.box.spacing() * max(len(widths) - 1, 0)
        return QSize(width, self.box.sizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            ways, fits = QBoxLayout.Direction, self.width() >= self.sizeHint().width()
            self.box.setDirection(ways.LeftToRight if fits else ways.TopToBottom)
        return super().event(event)
