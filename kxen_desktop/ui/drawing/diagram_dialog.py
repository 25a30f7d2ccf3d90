"""This dialog shows a diagram at its full size."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QFrame, QScrollArea, QWidget

from kxen_desktop.ui.drawing.diagrams import DrawnDiagram
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column

_MARGIN = 16


class DiagramDialog(QDialog):
    def __init__(self, drawn: DrawnDiagram, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Diagram"))
        pixmap = QPixmap.fromImage(drawn.whole)
        pixmap.setDevicePixelRatio(drawn.whole.width() / drawn.size.width())
        self.picture = Label()
        self.picture.setPixmap(pixmap)
        area = QScrollArea()
        area.setAccessibleName(self.windowTitle())
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setAlignment(Qt.AlignmentFlag.AlignCenter)
        area.setWidget(self.picture)
        column(area, on=self, margins=_MARGIN)
        wanted = drawn.size.toSize().grownBy(self.contentsMargins() + 2 * _MARGIN)
        self.resize(wanted.boundedTo(self.screen().availableSize() * 0.85))
