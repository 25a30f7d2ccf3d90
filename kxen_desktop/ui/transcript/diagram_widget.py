"""This widget shows a Mermaid diagram, and its source until it is drawn or if it cannot be."""

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFontInfo, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from kxen_desktop.ui.display import tooltip
from kxen_desktop.ui.drawing.diagram_dialog import DiagramDialog
from kxen_desktop.ui.drawing.diagram_look import TEXT_PIXELS
from kxen_desktop.ui.drawing.diagrams import DiagramOrder, DrawnDiagram
from kxen_desktop.ui.drawing.drawer import DiagramDrawer
from kxen_desktop.ui.theme.tokens import RADIUS, colours, font, small_font
from kxen_desktop.ui.theme.zoom import zoomed
from kxen_desktop.ui.transcript import entries
from kxen_desktop.ui.transcript.block_widgets import PADDING, CodeWidget, FocusableArea
from kxen_desktop.ui.widgets.buttons import Button

_TALLEST = 1600
_LOOK_EVENTS = (QEvent.Type.StyleChange, QEvent.Type.DevicePixelRatioChange)


class _Canvas(FocusableArea):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.drawn: DrawnDiagram | None = None
        self.is_selected = False

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.drawn:
            is_shrunk = self.width() < self.drawn.size.width() - 1
            is_small = self.width() * self.devicePixelRatioF() <= self.drawn.fitted.width()
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, is_shrunk)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                image = self.drawn.fitted if is_small else self.drawn.whole
                painter.drawImage(QRectF(self.rect()), image)
                if self.is_selected:
                    painter.setOpacity(0.3)
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(colours().accent_fill))
                    painter.drawRoundedRect(self.rect(), RADIUS, RADIUS)
        super().paintEvent(event)


class DiagramWidget(CodeWidget):
    resized = Signal()
    turned = Signal()  # The user chose the other side.

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._drawer: DiagramDrawer | None = None
        self._settled: DiagramOrder | None = None  # What the canvas holds the answer to.
        self._wants_source = False
        self.canvas = _Canvas(self._frame)
        self.canvas.setAccessibleName(self.tr("Open the diagram"))
        self.canvas.setToolTip(tooltip(self.canvas.accessibleName()))
        self.canvas.clicked.connect(self._open)
        self.source_button = Button("", kind="quiet")
        self.source_button.setFont(small_font())
        self.source_button.clicked.connect(self._turn_over)
        self._header_row.insertWidget(1, self.source_button)

    def show_block(self, block: entries.Code) -> None:
        if block.text != self._block.text:
            self.canvas.drawn, self._settled, self._wants_source = None, None, False
        super().show_block(block)
        self.canvas.setAccessibleDescription(block.text[:1000])
        self._take_drawing()
        self._show_side()

    def fit(self, width: int) -> int:
        if self.canvas.isHidden() or not self.canvas.drawn:
            return super().fit(width)
        indent, top = self._fit_header(width)
        size, room = self.canvas.drawn.size, QSizeF(width - indent - 2 * PADDING, _TALLEST)
        if size.width() > room.width() or size.height() > room.height():
            size = size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        shown = size.toSize().expandedTo(QSize(1, 1))
        corner = QPoint((width - indent - shown.width()) // 2, top + 2)
        self.canvas.setGeometry(QRect(corner, shown))
        height = top + shown.height() + PADDING + 2
        self._frame.setGeometry(indent, 0, width - indent, height)
        return height + 2

    def select(self, stretch: tuple[int, int] | None) -> None:
        super().select(stretch)
        if (is_selected := stretch is not None) != self.canvas.is_selected:
            self.canvas.is_selected = is_selected
            self.canvas.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def event(self, event: QEvent) -> bool:
        if event.type() in _LOOK_EVENTS and self.isVisible():
            self._refresh()
        return super().event(event)

    def _refresh(self) -> None:
        if self.isVisible() and isinstance(self._block, entries.Diagram) and self._take_drawing():
            self._show_side()
            self.resized.emit()

    def _take_drawing(self) -> bool:
        """Say whether there is a new one. The old one stays meanwhile, so nothing jumps."""
        if self._drawer is None and (drawer := DiagramDrawer.above(self)):
            self._drawer = drawer
            drawer.freed.connect(self._refresh)
        scale = QFontInfo(zoomed(font())).pixelSize() / TEXT_PIXELS
        order = DiagramOrder(self._block.text, colours(), scale, self.devicePixelRatioF())
        if order == self._settled or not (self._drawer and self._drawer.ask(order)):
            return False
        self._settled, self.canvas.drawn = order, self._drawer.known[order]
        self.canvas.update()
        return True

    def _show_side(self) -> None:
        is_drawn = self.canvas.drawn is not None
        self.canvas.setVisible(is_drawn and not self._wants_source)
        self.text.setVisible(self.canvas.isHidden())
        self.source_button.setVisible(is_drawn)
        if self._wants_source:
            self.source_button.set_face(self.tr("Diagram"), "workflow")
        else:
            self.source_button.set_face(self.tr("Source"), "code")
        state = self.tr("could not be drawn") if self._settled else self.tr("drawing…")
        self.caption.setText(self._block.language + f"  ·  {state}" * (not is_drawn))

    def _turn_over(self) -> None:
        self._wants_source = not self._wants_source
        self._show_side()
        self.turned.emit()

    def _open(self) -> None:
        if self.canvas.drawn:
            DiagramDialog(self.canvas.drawn, self.window()).open()
